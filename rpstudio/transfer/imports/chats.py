"""Stores a transcript as a chat. No model is asked, and no rule's statement runs."""

from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.utils.translation import gettext_noop

from chatsettings.core.state import Effect, State
from rpstudio.accounts.models import Identity
from rpstudio.accounts.storage import charge_storage
from rpstudio.problems import Problem, Refused
from rpstudio.transfer.core.contents import Outcome, Said, Transcript
from rpstudio.transfer.core.names import file_name
from rpstudio.transfer.core.notes import APPROXIMATED, LEFT_OUT, Notes
from rpstudio.transfer.core.text import from_base64
from rpstudio.transfer.imports.casting import Cast, note_absent
from rpstudio.transfer.imports.creations import Workshop, mount
from rpstudio.transfer.imports.inserting import insert_like
from sessions import dice
from sessions.access import Visit
from sessions.attachments import sending, uploading
from sessions.ledger.writing import append, new_message
from sessions.models import Entry, Seat, Session
from sessions.options import change_scene
from sessions.recall.tasks import index_later
from sessions.rewritten import marks
from sessions.starting import seat_everyone
from sessions.status.restoring import restore_status
from sessions.status.reviewing import memory_reach

#: Entries stored in one transaction. On SQLite everyone else waits for that long.
CHUNK = 2_000
#: What a row takes in the database beside its text.
ROW_BYTES = 200
EARLIEST = datetime(1971, 1, 1, tzinfo=UTC)
#: What SillyTavern calls a person who has not chosen a name.
ANYBODY = ("", "?", "User", "You", "unused")

Row = dict[str, Any]


class ChatImport:
    def __init__(self, workshop: Workshop, transcript: Transcript, notes: Notes) -> None:
        self.workshop, self.transcript, self.notes = workshop, transcript, notes
        self.user = workshop.owner
        self.state = State()

    def store(self, cast: Cast, report_progress: Callable[[float], None]) -> Session:
        texts = [text for said in self.transcript.messages for text in said.variants]
        with transaction.atomic():
            self.chat = self._open(cast, len(texts))
            size = sum(len(text.encode()) + ROW_BYTES for text in texts)
            charge_storage(self.user, self.chat.session, size)
            rows = self._rows(self._seats(cast))
        usual = new_message(self.user, session=self.chat.session, revision=1)
        try:
            while chunk := list(islice(rows, CHUNK)):
                insert_like(usual, chunk)
                report_progress(chunk[-1]["seq"] / (len(texts) + 1))
            self._finish()
        except BaseException:
            self.chat.session.delete()
            raise
        return self.chat.session

    def _open(self, cast: Cast, entries: int) -> Visit:
        if cast.subject:
            chat = seat_everyone(self.user, cast.subject)
        else:
            chat = Visit(Session.objects.create(host=self.user), self.user)
            chat.session.members.create(user=self.user)
        session, transcript = chat.session, self.transcript
        # The positions are taken now, so that whatever is said meanwhile comes after them.
        session.last_seq = entries
        session.title = transcript.title or session.title
        session.note = transcript.note
        session.profile = self.user.sampling_profiles.filter(name=transcript.profile).first()
        session.save()
        mount(session, map(self.workshop.setting, transcript.settings))
        return chat

    def _seats(self, cast: Cast) -> dict[str, Seat]:
        """A speaker with no persona gets a seat that is empty."""
        seated, seats = {seat.persona: seat for seat in self.chat.seats}, {}
        for name in self.transcript.cards:
            if name in cast.speakers and cast.speakers[name] in seated:
                seats[name] = seated[cast.speakers[name]]
            else:
                note_absent(name, self.notes)
                seats[name] = self.chat.session.seats.create(name=name, has_left=True)
        self.chat.forget()
        return seats

    def _rows(self, seats: Mapping[str, Seat]) -> Iterator[Row]:
        messages, seq = self.transcript.messages, 0
        moment = next(filter(None, map(self._dated, messages)), self.chat.now)
        for said in messages:
            moment, before = self._dated(said) or moment, self.state
            seat = seats[said.sender] if said.source == "character" else None
            slot = seq + 1 if seat or len(said.variants) > 1 else None
            for index, text in enumerate(said.variants):
                seq += 1
                row: Row = {
                    "seq": seq,
                    "created_at": moment,
                    "source": said.source,
                    "sender": said.sender,
                    "author_id": self.user.pk if said.source == "user" else None,
                    "seat_id": seat and seat.pk,
                    "text": text,
                    "slot": slot,
                    "variant": slot and seq,
                    "active": index == said.chosen,
                    "hidden_from_model": said.hidden_from_model,
                    "pinned": said.pinned and index == said.chosen,
                    "random": dice.random(),
                }
                if said.outcomes or before.values:
                    row |= self._outcome(said, index, before)
                if said.attachments and row["active"]:
                    row["data"] = self._attached(said)
                length = said.rewritten[index] if said.rewritten else len(text)
                if mark := marks(length, is_whole=length >= len(text), as_shown=said.as_shown):
                    row["data"] = row.get("data", {}) | mark
                yield row

    def _dated(self, said: Said) -> datetime | None:
        """A time with no zone was written by the person's own clock."""
        moment = said.sent_at
        if moment is None or not EARLIEST.year <= moment.year <= self.chat.now.year + 1:
            return None
        return moment if moment.tzinfo else moment.replace(tzinfo=self.user.zone)

    def _outcome(self, said: Said, index: int, before: State) -> Row:
        outcome = said.outcomes[index] if said.outcomes else Outcome()
        after = before.after(effect := self._effect(outcome.changes, before))
        if index == said.chosen:
            self.state = after
        drawn = {} if outcome.random is None else {"random": outcome.random}
        return {"effect": effect.as_json(), "state_after": after.as_json(), **drawn}

    def _attached(self, said: Said) -> dict[str, Any]:
        ids, entry = [], Entry()
        for one in said.attachments[: sending.MOST]:
            try:
                file = SimpleUploadedFile(file_name(one.name), from_base64(one.data))
                ids.append(uploading.upload(self.user, file).pk)
            except Refused as refusal:
                self.notes.warn(refusal.problems, LEFT_OUT)
        sending.carry(entry, sending.uploads_of(self.user, ids))
        return entry.data

    def _effect(self, values: Mapping[str, object], state: State) -> Effect:
        """A file can say anything, so it sets only the fields that the person could read."""
        book, changes = self.chat.book, {}
        for name, value in values.items():
            field = book.fields.get(name)
            if not (field and (field.visibility == "visible" or self.chat.shows_traces)):
                wording = gettext_noop("No state field of this chat takes these values: %(names)s.")
                self.notes.left_out("state", wording, name)
            elif (fitted := field.fit_or(value, field.default)) != state.values.get(
                name, field.default
            ):
                changes[name] = fitted
        # Whatever `when` had to say about these changes was said at the time.
        return book.changing(changes) + Effect(used=frozenset(changes))

    def _finish(self) -> None:
        chat = self.chat
        if any(said.attachments for said in self.transcript.messages):
            for entry in chat.session.entries.filter(data__has_key="attachments"):
                sending.hold(entry)
        with chat.changing():
            chat.note_rules(1)
            session = chat.session
            session.state = self.state.as_json()
            if newest := session.entries.messages().order_by("-seq").first():
                session.last_message_seq = newest.seq
                session.last_message_at = min(newest.created_at, chat.now)
            if effect := self._effect(self.transcript.state, self.state):
                append(chat, Entry(kind=Entry.Kind.EDIT, author=self.user), effect)
            self._play_the_same_part()
            try:
                change_scene(chat, self.transcript.scene)
            except (Refused, PermissionDenied):
                wording = gettext_noop("The chat's own behaviour options cannot be used here.")
                self.notes.left_out("scene", wording)
        restore_status(chat, self.transcript.status)
        self._note_memory_reach()
        chat.mark_read()
        index_later(chat.session.pk)

    def _note_memory_reach(self) -> None:
        wording = gettext_noop(
            "To spare model calls, %(name)s's memory will be written from about the newest "
            "%(count)s messages. The older ones are all kept, and can still be recalled."
        )
        for seat in self.chat.cast:
            if reach := memory_reach(self.chat, seat):
                blanks = {"name": str(seat), "count": reach}
                self.notes.warn([Problem("memory", wording, blanks)], APPROXIMATED)

    def _play_the_same_part(self) -> None:
        """The story goes on with the name that it knows the person by."""
        names = [said.sender for said in self.transcript.messages if said.source == "user"]
        name = (
            self.transcript.user_name if self.transcript.user_name in names else "".join(names[-1:])
        )
        name, member = name[: Identity._meta.get_field("name").max_length], self.chat.member
        if name in (*ANYBODY, member.name):
            return
        member.identity = self.user.identities.filter(name=name).first()
        if not member.identity and name != self.user.username:
            member.identity = self.user.identities.create(name=name)
            wording = gettext_noop("You play %(names)s in this chat, as a new identity.")
            self.notes.remark("import.identity", wording, name)
        member.save(update_fields=["identity"])
