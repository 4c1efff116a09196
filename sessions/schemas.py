"""What the API and the socket take and give."""

from datetime import datetime
from typing import Annotated, Any, Self
from uuid import UUID

from ninja import Schema
from pydantic import BaseModel, Field, model_validator

from sessions import posting
from sessions.access import Visit
from sessions.models import Entry

Id = Annotated[int, Field(ge=0, lt=2**63)]


class NewSession(BaseModel):
    persona_id: UUID | None = None
    group_id: UUID | None = None
    scene: dict[str, Any] | None = None

    @model_validator(mode="after")
    def names_one_subject(self) -> Self:
        if bool(self.persona_id) == bool(self.group_id):
            raise ValueError("give either persona_id or group_id")
        return self


class SessionChange(BaseModel):
    title: str | None = Field(None, max_length=200)
    scene: dict[str, Any] | None = None


class NewMessage(BaseModel):
    text: str
    client_id: str = Field("", max_length=100, description="The same one again stores nothing.")
    quote_id: Id | None = None
    as_system: bool = False
    attachment_ids: list[UUID] = Field([], max_length=100)

    def post(self, chat: Visit) -> Entry:
        return posting.post_message(chat, **self.model_dump())


class MessageChange(BaseModel):
    text: str | None = None
    hidden: bool | None = None
    pinned: bool | None = None


class Steering(BaseModel):
    """For one reply alone."""

    instruction: str = Field("", max_length=2000)
    model: str = Field("", max_length=200)
    profile_id: Id | None = None


class VariantChoice(BaseModel):
    index: int


class StateEdit(BaseModel):
    values: dict[str, Any]


class Hint(BaseModel):
    hint: str = Field("", max_length=posting.MESSAGE_LIMIT)


class Text(Schema):
    text: str


class Link(Schema):
    id: UUID
    title: str
    url: str = Field(alias="get_absolute_url")


class Silenced(Schema):
    persona: str
    until: datetime


class SessionDetail(Schema):
    id: UUID
    title: str
    busy: bool
    state: dict[str, Any]
    status: dict[str, dict[str, Any]]
    mutes: list[Silenced]
    scene: dict[str, Any]
    #: Why the reply that was owed did not come.
    error: str | None


class Message(Schema):
    id: int
    source: str
    sender: str
    text: str


class Messages(Schema):
    items: list[Message]
