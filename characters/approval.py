"""Staff approve what they have read, so approval ends with a change to any part of it.

It follows the rows and not the editors, since imports and the API write them too.
"""

from typing import Any
from uuid import UUID

from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from characters.models import (
    Casting,
    ChatGroup,
    GroupMount,
    MemoryBlock,
    Persona,
    PersonaMount,
    Picture,
    Preset,
)
from chatsettings.models import ChatSetting
from rpstudio.studio.models import Creation


def withdraw_approval(kind: type[Creation], pk: UUID) -> None:
    """From this creation, and from all that is built from it."""
    # Unapproved rows are written too: the lock makes a reviewer wait, and then see the change.
    for rows in (kind.objects.filter(pk=pk), *kind.uses_of(pk)):
        rows.update(is_approved=False)


@receiver(post_save, sender=ChatSetting)
@receiver(post_save, sender=Preset)
@receiver(post_save, sender=Persona)
@receiver(post_save, sender=ChatGroup)
def _creation_saved(instance: Creation, created: bool, update_fields: Any, **signal: Any) -> None:
    content = {*instance.content_columns(), "avatar", "preset"}
    if not created and (update_fields is None or content & update_fields):
        withdraw_approval(type(instance), instance.pk)


@receiver(post_save, sender=Picture)
@receiver(post_save, sender=MemoryBlock)
@receiver([post_save, post_delete], sender=PersonaMount)
@receiver([post_save, post_delete], sender="knowledge.KnowledgeMount")
def _part_of_persona_changed(instance: Any, **signal: Any) -> None:
    withdraw_approval(Persona, instance.persona_id)


@receiver([post_save, post_delete], sender=Casting)
@receiver([post_save, post_delete], sender=GroupMount)
def _part_of_group_changed(instance: Any, **signal: Any) -> None:
    withdraw_approval(ChatGroup, instance.group_id)
