from itertools import islice
from typing import Annotated, Any
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status

from characters.models import ChatGroup, Persona
from rpstudio.accounts.auth import UserRequest
from sessions import editing, options, replies, schemas
from sessions.access import visit
from sessions.branching import branch_from
from sessions.display import feed
from sessions.display.markup import to_plain_text
from sessions.ghostwriting import suggest_reply
from sessions.ledger.reading import Reader, view
from sessions.ledger.writing import storable
from sessions.models import Session
from sessions.starting import start_session
from sessions.status.showing import status_for
from sessions.turns.endings import describe_failure

router = Router(tags=["Chats"])

CHAT = "/sessions/{uuid:session_id}"
MESSAGE = f"{CHAT}/messages/{{int:message_id}}"

_UNSTEERED = schemas.Steering()


@router.get("/sessions", response=list[schemas.Link])
def list_sessions(
    request: UserRequest, limit: Annotated[int, Query(ge=1, le=100_000)] = 50
) -> QuerySet[Session]:
    return Session.objects.filter(members__user=request.user).order_by("-last_message_at")[:limit]


@router.post("/sessions", response=schemas.Link)
def create_session(request: UserRequest, body: schemas.NewSession) -> Session:
    kind = Persona if body.persona_id else ChatGroup
    subject: Any = get_object_or_404(
        kind.objects.open_to(request.user), pk=body.persona_id or body.group_id
    )
    return start_session(request.user, subject, body.scene).session


@router.get(CHAT, response=schemas.SessionDetail)
def read_session(request: UserRequest, session_id: UUID) -> dict[str, Any]:
    chat = visit(request.user, session_id)
    session, busy = chat.session, chat.is_busy
    # Read after `busy`, so that a chat that is not busy shows what its last turn left.
    session.refresh_from_db()
    return {
        "id": session.pk,
        "title": session.title,
        "busy": busy,
        "state": chat.visible_state,
        "status": status_for(chat),
        "mutes": [
            {"persona": str(seat), "until": until}
            for seat in chat.cast
            if (until := chat.muted_until(seat))
        ],
        "scene": session.scene,
        "error": describe_failure(session.failure)["message"] if session.failure else None,
    }


@router.patch(CHAT, response=schemas.SessionDetail)
def change_session(
    request: UserRequest, session_id: UUID, body: schemas.SessionChange
) -> dict[str, Any]:
    chat = visit(request.user, session_id)
    with chat.changing():
        if body.title is not None:
            options.rename(chat, body.title)
        if body.scene is not None:
            options.change_scene(chat, body.scene)
    return read_session(request, session_id)


@router.delete(CHAT, response={204: None})
def delete_session(
    request: UserRequest, session_id: UUID, keep_memories: bool = False
) -> Status[None]:
    options.delete_session(visit(request.user, session_id), keep_memories=keep_memories)
    return Status(204, None)


@router.patch(f"{CHAT}/state")
def edit_state(request: UserRequest, session_id: UUID, body: schemas.StateEdit) -> dict[str, Any]:
    chat = visit(request.user, session_id)
    editing.edit_state(chat, body.values)
    return {"state": chat.visible_state}


# Messages


@router.get(f"{CHAT}/messages", response=schemas.Messages)
def list_messages(
    request: UserRequest, session_id: UUID, limit: Annotated[int, Query(ge=1, le=100_000)] = 50
) -> dict[str, Any]:
    """The newest messages, oldest first, as Markdown in the caller's own view."""
    chat = visit(request.user, session_id)
    reader = Reader.person(chat.member)
    newest = feed.in_batches(chat.session.entries.messages().order_by("-seq"), limit)
    found = (
        {"id": entry.pk, "source": entry.source, "sender": entry.sender, "text": text}
        for depth, entry in enumerate(newest)
        if (text := view(chat, entry, reader, depth).safe_text)
    )
    return {"items": list(islice(found, limit))[::-1]}


@router.post(f"{CHAT}/messages")
def post_message(
    request: UserRequest, session_id: UUID, body: schemas.NewMessage
) -> dict[str, int]:
    """Returns once the message is stored. The chat is then `busy` until the reply has appeared."""
    return {"id": body.post(visit(request.user, session_id)).pk}


@router.get(f"{CHAT}/page", include_in_schema=False)
def read_page(
    request: UserRequest,
    session_id: UUID,
    before: int | None = None,
    after: int | None = None,
) -> dict[str, Any]:
    return feed.page(visit(request.user, session_id), before=before, after=after)


@router.patch(MESSAGE)
def change_message(
    request: UserRequest, session_id: UUID, message_id: int, body: schemas.MessageChange
) -> dict[str, Any]:
    chat = visit(request.user, session_id)
    with chat.changing():
        if body.hidden is not None:
            editing.hide_message(chat, message_id, body.hidden)
        if body.pinned is not None:
            editing.pin_message(chat, message_id, body.pinned)
        if body.text is not None:
            editing.edit_message(chat, message_id, body.text)
    return {}


@router.delete(MESSAGE, response={204: None})
def delete_message(request: UserRequest, session_id: UUID, message_id: int) -> Status[None]:
    editing.delete_message(visit(request.user, session_id), message_id)
    return Status(204, None)


@router.get(f"{MESSAGE}/source", response=schemas.Text)
def read_source(request: UserRequest, session_id: UUID, message_id: int) -> dict[str, str]:
    """The message as it was written, for editing."""
    chat = visit(request.user, session_id)
    return {"text": editing.source_of(chat, message_id)}


@router.get(f"{MESSAGE}/speech", response=schemas.Text)
def read_speech(request: UserRequest, session_id: UUID, message_id: int) -> dict[str, str]:
    """The message as a voice should read it."""
    chat = visit(request.user, session_id)
    reading = view(chat, chat.message(message_id), Reader.voice(chat.member), 0)
    return {"text": to_plain_text(reading.safe_text)}


@router.post(f"{MESSAGE}/rewind")
def rewind(request: UserRequest, session_id: UUID, message_id: int) -> dict[str, Any]:
    """Take back everything after this message."""
    editing.rewind_to(visit(request.user, session_id), message_id)
    return {}


@router.post(f"{MESSAGE}/branch", response=schemas.Link)
def branch(request: UserRequest, session_id: UUID, message_id: int) -> Session:
    return branch_from(visit(request.user, session_id), message_id).session


@router.post(f"{MESSAGE}/retry-rules")
def retry_rules(request: UserRequest, session_id: UUID, message_id: int) -> dict[str, Any]:
    editing.retry_rules(visit(request.user, session_id), message_id)
    return {}


# Replies


@router.post(f"{CHAT}/regenerate")
def regenerate(
    request: UserRequest, session_id: UUID, body: schemas.Steering = _UNSTEERED
) -> dict[str, Any]:
    """Another version of the newest reply, or another try at one that failed."""
    chat = visit(request.user, session_id)
    profiles = request.user.sampling_profiles
    profile = body.profile_id and get_object_or_404(profiles, pk=body.profile_id).pk
    instruction, model = storable(body.instruction), storable(body.model)
    replies.regenerate(chat, instruction=instruction, model=model, profile=profile)
    return {}


@router.post(f"{CHAT}/continue")
def continue_reply(request: UserRequest, session_id: UUID) -> dict[str, Any]:
    replies.continue_reply(visit(request.user, session_id))
    return {}


@router.post(f"{CHAT}/stop")
def stop(request: UserRequest, session_id: UUID) -> dict[str, Any]:
    replies.stop(visit(request.user, session_id))
    return {}


@router.put(f"{CHAT}/variant")
def choose_variant(
    request: UserRequest, session_id: UUID, body: schemas.VariantChoice
) -> dict[str, Any]:
    """Show another version of the newest reply or of the greeting, counted from 0."""
    replies.choose_variant(visit(request.user, session_id), body.index)
    return {}


@router.post(f"{CHAT}/suggestion", response=schemas.Text)
def suggest(request: UserRequest, session_id: UUID, body: schemas.Hint) -> dict[str, str]:
    """A draft of the caller's next message. Nothing is stored."""
    return {"text": suggest_reply(visit(request.user, session_id), body.hint)}
