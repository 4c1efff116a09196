from typing import Annotated, Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Schema
from pydantic import Field

from characters.models import Persona
from characters.models.attachments import ATTACHMENTS
from characters.pages import search
from chatsettings.models import ChatSetting
from rpstudio.accounts.auth import UserRequest

router = Router(tags=["Personas"])


class Card(Schema):
    id: UUID
    name: str
    tagline: str
    tags: list[str] = Field(alias="tag_list")


class Mounts(Schema):
    chat_setting_ids: list[UUID] = Field(max_length=200, description="In the order they run.")


@router.get("/personas", response=list[Card])
def list_personas(
    request: UserRequest, q: str = "", limit: Annotated[int, Query(ge=1, le=1000)] = 50
) -> QuerySet[Persona]:
    """The gallery, newest first."""
    return search(Persona, request.user, q)[:limit]


@router.put("/personas/{uuid:persona_id}/chat-settings")
@transaction.atomic
def mount_settings(request: UserRequest, persona_id: UUID, body: Mounts) -> dict[str, Any]:
    persona = get_object_or_404(Persona.objects.owned_by(request.user), pk=persona_id)
    wanted = list(dict.fromkeys(body.chat_setting_ids))
    if ChatSetting.objects.reusable_by(request.user).filter(pk__in=wanted).count() < len(wanted):
        raise Http404
    ATTACHMENTS[Persona]["settings"].write(persona, list(map(str, wanted)))
    return {"chat_setting_ids": wanted}
