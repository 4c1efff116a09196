"""A chat's views are made by its settings' rules, so deleting one would show all that it hid.

Before a setting leaves other people's chats that way, each of them gets a frozen copy of its
fields and rules. The copy has no owner, and none of the setting's injections.
"""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any
from uuid import uuid5

from django.db.models import F, Q, QuerySet
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.utils import timezone

from characters.models import ChatGroup, Persona
from chatsettings.core.documents import FIELDS, RULES
from chatsettings.models import ChatSetting
from rpstudio.celery import every
from rpstudio.studio.models import Visibility
from sessions.models import Session


@receiver(pre_delete, sender=ChatSetting)
def _setting_goes(instance: ChatSetting, **signal: Any) -> None:
    in_groups = Q(group__mounts__setting=instance)
    alone = Q(speaker_mode="", seats__has_left=False, seats__persona__mounts__setting=instance)
    # In their own private chats, a creator who deletes a setting wants it gone.
    theirs = Q(host=instance.owner_id, is_room=False)
    _keep([instance], Session.objects.filter(in_groups | alone).exclude(theirs))


@receiver(pre_delete, sender=Persona)
def _persona_goes(instance: Persona, **signal: Any) -> None:
    chats = Session.objects.filter(speaker_mode="", seats__has_left=False, seats__persona=instance)
    _keep((mount.setting for mount in instance.mounts.all()), chats)


@receiver(pre_delete, sender=ChatGroup)
def _group_goes(instance: ChatGroup, **signal: Any) -> None:
    _keep((mount.setting for mount in instance.mounts.all()), instance.sessions.all())


def _keep(settings: Iterable[ChatSetting], chats: QuerySet[Session]) -> None:
    rows = Session.objects.filter(pk__in=chats.values("pk")).order_by("pk").select_for_update()
    if not (affected := list(rows.values_list("pk", "kept_rules"))):
        return
    frozen = [_freeze(setting) for setting in settings]
    for pk, kept in affected if frozen else ():
        # In mount order, also when a creator's settings were deleted ahead of their personas.
        in_order = [*(each for each in kept if each not in frozen), *frozen]
        Session.objects.filter(pk=pk).update(kept_rules=in_order, revision=F("revision") + 1)


def _freeze(setting: ChatSetting) -> str:
    kept = ("version", "name", FIELDS, RULES)
    document = {key: value for key, value in setting.document.items() if key in kept}
    pk = uuid5(setting.pk, str(setting.revision))
    if not ChatSetting.objects.filter(pk=pk).update(updated_at=timezone.now()):
        ChatSetting.objects.create(pk=pk, document=document)
    return str(pk)


@every(24 * 3600)
def drop_unused_copies() -> None:
    lists = Session.objects.exclude(kept_rules=[]).values_list("kept_rules", flat=True)
    needed = {pk for kept in lists.iterator() for pk in kept}
    # A newer one may belong to a deletion that has not been committed yet.
    yesterday = timezone.now() - timedelta(days=1)
    copies = ChatSetting.objects.filter(
        owner=None, visibility=Visibility.PRIVATE, updated_at__lt=yesterday
    )
    for pk in copies.filter(personamounts=None, groupmounts=None).values_list("pk", flat=True):
        if str(pk) not in needed:
            copies.filter(pk=pk).delete()
