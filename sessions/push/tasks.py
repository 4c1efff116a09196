"""Tells a person of a character's message that they have not seen."""

from uuid import UUID

from celery import shared_task
from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from django.http import Http404
from django.utils import translation
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from rpstudio.accounts.models import User
from rpstudio.compiled import compiled
from sessions.access import visit
from sessions.display.markup import to_plain_text
from sessions.ledger.reading import Reader, view
from sessions.ledger.signals import turn_spoken
from sessions.models import Entry, Turn
from sessions.push.devices import devices_of
from sessions.push.models import Device
from sessions.push.sending import push
from sessions.stage import Stage

#: Long enough for a page that is being watched to mark the message as read.
GRACE_SECONDS = 4.0
PREVIEW_LENGTH = 200


@receiver(turn_spoken)
def offer_news(*, stage: Stage, turn: Turn, entries: list[Entry], **_: object) -> None:
    """An answer concerns the person who asked. What a character starts concerns everyone."""
    said = [entry.pk for entry in entries if entry.kind == Entry.Kind.MESSAGE]
    if not said:
        return
    people = {person for (person,) in _people_with_devices(stage.session.pk)}
    for person in people & {turn.asked_by_id} if turn.asked_by_id else people:
        _notify_soon(person, said)


@compiled
def _people_with_devices(session_id: UUID) -> QuerySet[Device, tuple[int]]:
    return Device.objects.filter(user__memberships__session=session_id).values_list("user")


def _notify_soon(user_id: int, entry_ids: list[int]) -> None:
    task = notify.s(user_id, entry_ids).set(countdown=GRACE_SECONDS)
    transaction.on_commit(lambda: task.delay(), robust=True)


@shared_task
def notify(user_id: int, entry_ids: list[int]) -> None:
    entries = list(Entry.objects.messages().filter(pk__in=entry_ids).order_by("seq"))
    user = User.objects.filter(pk=user_id).first()
    if not (entries and user):
        return
    try:
        chat = visit(user, entries[0].session_id)
    except Http404:
        return
    unread = (entry for entry in entries if entry.seq > chat.member.read_seq)
    texts = [view(chat, entry, Reader.person(chat.member), 0).safe_text for entry in unread]
    if not any(texts):
        return
    link = {"url": chat.session.get_absolute_url()}
    with translation.override(user.language):
        discreet = {"title": "RP Studio", "body": _("You have a new message.")}
    preview = Truncator(to_plain_text("\n\n".join(texts))).chars(PREVIEW_LENGTH)
    full = {"title": entries[0].sender, "body": preview}
    for device in devices_of(user):
        push(device, link | (full if device.shows_text else discreet))
