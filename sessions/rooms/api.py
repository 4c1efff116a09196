from typing import Annotated, TypeVar
from uuid import UUID

from django.db import transaction
from django.http import Http404
from ninja import Field, Router, Schema
from pydantic import StringConstraints

from characters.models import Casting, ChatGroup, GroupMount, Persona, SpeakerMode
from chatsettings.models import ChatSetting
from rpstudio.accounts.auth import UserRequest
from rpstudio.studio.models import Creation, CreationQuerySet
from sessions.ledger.writing import storable
from sessions.rooms.cast import MOST_CHARACTERS

C = TypeVar("C", bound=Creation)

router = Router(tags=["groups"])


class NewGroup(Schema):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
    persona_ids: list[UUID] = Field(min_length=1, max_length=MOST_CHARACTERS)
    chat_setting_ids: list[UUID] = Field([], max_length=100)
    speaker_mode: SpeakerMode = SpeakerMode.FREE


class Created(Schema):
    id: UUID


@router.post("/groups")
def create_group(request: UserRequest, wanted: NewGroup) -> Created:
    """A private group, of personas and chat settings that the caller may build on."""
    user = request.user
    personas = _in_order(Persona.objects.reusable_by(user), wanted.persona_ids)
    settings = _in_order(ChatSetting.objects.reusable_by(user), wanted.chat_setting_ids)
    with transaction.atomic():
        group = ChatGroup.objects.create(
            owner=user, name=storable(wanted.name), speaker_mode=wanted.speaker_mode
        )
        Casting.objects.bulk_create(
            Casting(group=group, persona=each, position=at) for at, each in enumerate(personas)
        )
        GroupMount.objects.bulk_create(
            GroupMount(group=group, setting=each, position=at) for at, each in enumerate(settings)
        )
    return Created(id=group.pk)


def _in_order(allowed: CreationQuerySet[C], ids: list[UUID]) -> list[C]:
    found = allowed.in_bulk(ids)
    if found.keys() != set(ids):
        raise Http404
    return [found[each] for each in dict.fromkeys(ids)]
