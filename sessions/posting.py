"""A person writes."""

from collections.abc import Sequence
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from rpstudio.accounts.rates import throttle
from rpstudio.compiled import compiled
from rpstudio.problems import Problem, Refused, gettext_noop
from sessions.access import Visit
from sessions.attachments import sending
from sessions.ledger.notices import tell_room
from sessions.ledger.writing import commit, new_message, plan, storable
from sessions.models import Entry, Turn
from sessions.speaking import waking
from sessions.turns.handoff import start_at_once
from sessions.turns.queue import cancel
from sessions.turns.revealing import reveal_all

MESSAGE_LIMIT = 20_000


def checked_text(text: str) -> str:
    if len(text) > MESSAGE_LIMIT:
        wording = gettext_noop("This message has %(length)s characters. The limit is %(limit)s.")
        blanks = {"length": len(text), "limit": MESSAGE_LIMIT}
        raise Refused(Problem("message.too-long", wording, blanks, path="text"))
    if not text.strip():
        raise Refused(Problem("message.empty", gettext_noop("Write something first."), path="text"))
    return storable(text)


def post_message(
    chat: Visit,
    text: str,
    client_id: str = "",
    *,
    quote_id: int | None = None,
    as_system: bool = False,
    attachment_ids: Sequence[UUID] = (),
) -> Entry:
    """Store a message once, however often it is sent, and wake whoever should answer it.

    The turn that answers may take `chat` over, so do not use it afterwards.
    """
    throttle(chat.user, "message")
    files = sending.uploads_of(chat.user, attachment_ids)
    text = checked_text(text if text.strip() else sending.caption(files))
    message = new_message(chat.user, text=text, author=chat.user)
    sending.carry(message, files)
    message.client_id = storable(client_id)
    message.source = Entry.Source.SYSTEM if as_system else Entry.Source.USER
    message.sender = "system" if as_system else chat.member.name
    if quote_id and (quoted := chat.session.entries.messages().filter(pk=quote_id).first()):
        message.data["quote"] = {"seq": quoted.seq, "seat": quoted.seat_id}
    planned = plan(chat, [message], chat.state)

    with chat.changing():
        if client_id and (stored := _sent(chat.session.pk, chat.user.pk, message.client_id)):
            return stored[0]
        chat.require_voice()
        _require_company(chat)
        waking.cut_off(chat, message)
        reveal_all(chat)
        cancel(chat, (turn for turn in chat.turns if turn.replaces is not None))
        if as_system:
            chat.require_director()
            tell_room(chat, "narrated", chat.member.name)
        planned = commit(chat, planned)
        sending.hold(message)
        chat.session.failure, chat.session.last_opened_at = None, chat.now
        if message.erased or planned.stops:
            waking.wake_nobody(chat)
        else:
            waking.person_spoke(chat, message, may_reset=chat.can_direct)
        start_at_once(chat)
    return message


def note_typing(chat: Visit) -> None:
    gathering = any(t.state == Turn.State.QUEUED and t.keeps_busy for t in chat.turns)
    if gathering:
        with chat.changing(quietly=True):
            waking.person_typing(chat)


@compiled
def _sent(session_id: UUID, author_id: int, client_id: str) -> QuerySet[Entry]:
    # The exclusion repeats the constraint's condition, without which SQLite ignores its index.
    sent = Entry.objects.filter(session=session_id, author=author_id, client_id=client_id)
    return sent.exclude(client_id="")


def _require_company(chat: Visit) -> None:
    if not (chat.cast or chat.session.is_room):
        raise PermissionDenied(
            _("This character is no longer available. You can still read and export the chat.")
        )
