"""Stores a transcript as a chat. No model is asked, and no rule's statement runs."""

from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from itertools import islice

from django.core.exceptions import PermissionDenied
from django.db import transaction

from characters.models import ChatGroup, Persona
from chatsettings.core.state import Effect
from rpstudio.accounts.models import Identity, User
from rpstudio.accounts.storage import charge_storage
from rpstudio.problems import Refused, gettext_noop
from rpstudio.transfer.core.contents import Transcript
from rpstudio.transfer.core.notes import Notes
from sessions.access import Visit
from sessions.ledger.writing import append, new_message
from sessions.models import Entry, Seat, Session
from sessions.options import change_scene
from sessions.starting import seat_everyone

#: Entries stored in one transaction. On SQLite everyone else waits for that long.
CHUNK = 1_000
#: What a row takes in the database beside its text.
ROW_BYTES = 200
EARLIEST = datetime(1971, 1, 1, tzinfo=UTC)
#: What SillyTavern calls a person who has not chosen a name.
ANYBODY = ("", "User", "You", "unused")


def create_chat(
    user: User,
    subject: Persona | ChatGroup,
    speakers: Mapping[str, Persona],
    transcript: Transcript,
    notes: Notes,
    report_progress: Callable[[float], None],
) -> Session:
    """`speakers` are the personas behind the names. Any other name gets a seat that is empty."""
    texts = [text for said in transcript.messages for text in said.variants]
    with transaction.atomic():
        chat = seat_everyone(user, subject)
        charge_storage(user, chat.session, sum(len(text.encode()) + ROW_BYTES for text in texts))
        seats = _seats(chat, speakers, transcript, notes)
        # The positions are taken now, so that whatever is said meanwhile comes after them.
        chat.session.last_seq = len(texts)
        chat.session.save()
    try:
        entries = _entries(chat, seats, transcript)
        while chunk := list(islice(entries, CHUNK)):
            Entry.objects.bulk_create(chunk)
            report_progress(chunk[-1].seq / (len(texts) + 1))
        _finish(chat, transcript, notes)
    except BaseException:
        chat.session.delete()
        raise
    return chat.session


def _seats(
    chat: Visit, speakers: Mapping[str, Persona], transcript: Transcript, notes: Notes
) -> dict[str, Seat]:
    seated = {seat.persona_id: seat for seat in chat.seats}
    seats = {}
    for name in {said.sender: None for said in transcript.messages if said.source == "character"}:
        if name in speakers and speakers[name].pk in seated:
            seats[name] = seated[speakers[name].pk]
        else:
            wording = gettext_noop("These have no persona here, and will not speak: %(names)s.")
            notes.approximated("speaker", wording, name)
            seats[name] = chat.session.seats.create(name=name, has_left=True)
    chat.forget()
    return seats


def _entries(chat: Visit, seats: Mapping[str, Seat], transcript: Transcript) -> Iterator[Entry]:
    user, seq = chat.user, 0
    moment = next(
        filter(None, (_dated(chat, said.sent_at) for said in transcript.messages)), chat.now
    )
    for said in transcript.messages:
        moment, slot = _dated(chat, said.sent_at) or moment, seq + 1
        seat = seats[said.sender] if said.source == "character" else None
        for index, text in enumerate(said.variants):
            seq += 1
            has_slot = seat or len(said.variants) > 1
            yield new_message(
                user,
                session_id=chat.session.pk,
                seq=seq,
                revision=1,
                created_at=moment,
                source=said.source,
                sender=said.sender or (seat.name if seat else ""),
                author_id=user.pk if said.source == "user" else None,
                seat_id=seat.pk if seat else None,
                text=text,
                slot=slot if has_slot else None,
                variant=seq if has_slot else None,
                active=index == said.chosen,
                hidden_from_model=said.hidden_from_model,
                pinned=said.pinned and index == said.chosen,
            )


def _dated(chat: Visit, moment: datetime | None) -> datetime | None:
    """A time with no zone was written by the person's own clock."""
    if moment is None or not EARLIEST.year <= moment.year <= chat.now.year + 1:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=chat.user.zone)


def _finish(chat: Visit, transcript: Transcript, notes: Notes) -> None:
    with chat.changing():
        session = chat.session
        session.title = transcript.title or session.title
        session.note = transcript.note[: Session._meta.get_field("note").max_length]
        if newest := session.entries.messages().order_by("-seq").first():
            session.last_message_seq = newest.seq
            session.last_message_at = min(newest.created_at, chat.now)
        _play_the_same_part(chat, transcript, notes)
        _restore_state(chat, transcript.state, notes)
        try:
            change_scene(chat, transcript.scene)
        except (Refused, PermissionDenied):
            wording = gettext_noop("The chat's own behaviour options cannot be used here.")
            notes.left_out("scene", wording)
    chat.mark_read()


def _play_the_same_part(chat: Visit, transcript: Transcript, notes: Notes) -> None:
    """The story goes on with the name that it knows the person by."""
    said = (one.sender for one in reversed(transcript.messages) if one.source == "user")
    name = next(said, "")[: Identity._meta.get_field("name").max_length]
    if name in (*ANYBODY, chat.member.name):
        return
    if not (identity := chat.user.identities.filter(name=name).first()):
        identity = chat.user.identities.create(name=name)
        wording = gettext_noop("You play %(names)s in this chat, as a new identity.")
        notes.remark("import.identity", wording, name)
    chat.member.identity = identity
    chat.member.save(update_fields=["identity"])


def _restore_state(chat: Visit, values: Mapping[str, object], notes: Notes) -> None:
    """As a person's own edit, which is what it is: a file can say anything."""
    changes = {}
    for name, value in values.items():
        field = chat.book.fields.get(name)
        if field and (field.visibility == "visible" or chat.shows_traces):
            changes[name] = field.fit_or(value, field.default)
        else:
            wording = gettext_noop("No state field of this chat takes these values: %(names)s.")
            notes.left_out("state", wording, name)
    if changes:
        effect = chat.book.changing(changes) + Effect(used=frozenset(changes))
        append(chat, Entry(kind=Entry.Kind.EDIT, author=chat.user), effect)
