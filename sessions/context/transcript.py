"""The recent ledger as one reader gets it.

It is cached in each process and catches up by revision, as a page does. So a turn reads from the
database, and runs rules on, only what has changed since the last one.
"""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from threading import Lock
from typing import Any, NamedTuple, Self
from uuid import UUID

from cachetools import LRUCache
from django.db.models import Q, QuerySet

from rpstudio.compiled import compiled
from sessions.attachments import projection
from sessions.ledger.reading import Reader, view, view_key
from sessions.models import Entry, Seat
from sessions.stage import Stage

#: All cached transcripts together hold about this many characters.
CACHE_CHARACTERS = 40_000_000

SAID = (Entry.Kind.MESSAGE, Entry.Kind.ACTION)
STEPS = (Entry.Kind.TOOL_CALL, Entry.Kind.TOOL_RESULT)

_PAGE = 250
_LINE_OVERHEAD = 400


@dataclass(frozen=True, slots=True)
class Line:
    seq: int
    kind: str
    source: str
    sender: str
    #: A message's view with its attachments, or what a model reads of any other kind.
    text: str
    seat_id: int | None
    author_id: int | None
    variant: int | None
    created_at: datetime
    data: dict[str, Any]
    #: Those that this reader may see.
    attachments: tuple[projection.Attached, ...] = ()
    pinned: bool = False


class Recent(NamedTuple):
    lines: list[Line]
    #: The position of the seat's last reset, if it was met.
    reset: int
    #: Whether older lines were left unread.
    is_partial: bool


@dataclass(frozen=True, slots=True)
class _Known:
    revision: int
    #: Every line after this position is in `lines`, oldest first.
    floor: int
    lines: tuple[Line, ...]
    characters: int
    messages: int


_cache: LRUCache[object, _Known] = LRUCache(
    CACHE_CHARACTERS,
    getsizeof=lambda known: known.characters + _LINE_OVERHEAD * (len(known.lines) + 1),
)
_cache_lock = Lock()


def transcript(stage: Stage, reader: Reader, seat_id: int | None, *, characters: int) -> list[Line]:
    """The newest messages and actions, oldest first."""
    return Viewpoint(stage, reader, seat_id).recent(characters=characters).lines


def line(stage: Stage, entry: Entry, reader: Reader, depth: int | None = None) -> Line:
    attachments: tuple[projection.Attached, ...] = ()
    if entry.kind == Entry.Kind.MESSAGE:
        text = view(stage, entry, reader, depth).safe_text
        attachments = projection.attached_for(stage, entry, reader, text)
        text = projection.with_attachments(text, attachments)
    elif entry.kind == Entry.Kind.ACTION:
        text = f"({entry.data['action']}: {entry.data['value']})"
    elif entry.kind == Entry.Kind.TOOL_RESULT:
        text = projection.SPENT if entry.data.get("fleeting") else projection.of_result(entry)
    else:
        text = entry.text
    return Line(
        entry.seq,
        entry.kind,
        entry.source,
        entry.sender,
        text,
        entry.seat_id,
        entry.author_id,
        entry.variant,
        entry.created_at,
        entry.data,
        attachments,
        entry.pinned,
    )


@dataclass(frozen=True)
class Viewpoint:
    """One reader of one chat. Of what only turns write, it gets its own seat's alone."""

    stage: Stage
    reader: Reader
    seat_id: int | None
    kinds: tuple[str, ...] = SAID

    @classmethod
    def of(cls, stage: Stage, seat: Seat, kinds: tuple[str, ...] = SAID) -> Self:
        return cls(stage, Reader.character(seat), seat.pk, kinds)

    @property
    def rules(self) -> str:
        """Coarser than `view_key`, since what is kept under it is paid for again if it changes."""
        return self.stage.book.rules_key(self.reader.channel, self.reader.name)

    @property
    def entries(self) -> QuerySet[Entry]:
        """The database's side of `_reaches`."""
        return self.stage.session.entries.filter(
            Q(kind__in=SAID) | Q(kind__in=(*self.kinds, Entry.Kind.RESET), seat=self.seat_id),
            active=True,
            erased=False,
            reveal_at=None,
            hidden_from_model=False,
        )

    def last_reset(self) -> int:
        return next((each.seq for each in _resets(self.stage.session.pk) if self._reaches(each)), 0)

    def pins(self, before: int) -> list[Entry]:
        """Newest first."""
        return list(filter(self._reaches, _pins(self.stage.session.pk, before)))

    def lines(self, entries: Iterable[Entry]) -> Iterator[Line]:
        """Without the messages that are empty for this reader."""
        read = (line(self.stage, entry, self.reader) for entry in entries)
        return (each for each in read if each.text or each.kind != Entry.Kind.MESSAGE)

    def recent(self, *, after: int = 0, characters: int, messages: int = sys.maxsize) -> Recent:
        """Reading backwards stops one line past `characters` or `messages`, or at a reset."""
        stage = self.stage
        rules = view_key(stage, self.reader)
        key = (stage.session.pk, rules, self.reader, self.seat_id, self.kinds)
        with _cache_lock:
            known = _cache.get(key)
        if known and (lines := self._caught_up(known, after)) is not None:
            known = self._trimmed(lines, max(known.floor, after), characters, messages)
        else:
            known = None
        if known is None or (known.floor > after and _has_room(known, characters, messages)):
            known = self._trimmed(self.lines(self._backwards(after)), after, characters, messages)
        if _cache.getsizeof(known) < CACHE_CHARACTERS:
            with _cache_lock:
                _cache[key] = known
        found = self._at_their_depth(known)
        if found and found[0].kind == Entry.Kind.RESET:
            return Recent(found[1:], found[0].seq, False)
        return Recent(found, 0, known.floor > after)

    def _reaches(self, entry: Entry) -> bool:
        if not entry.active or entry.erased or entry.reveal_at or entry.hidden_from_model:
            return False
        own = entry.seat_id == self.seat_id and entry.kind in (*self.kinds, Entry.Kind.RESET)
        return own or entry.kind in SAID

    def _backwards(self, after: int) -> Iterator[Entry]:
        story = self.entries.filter(seq__gt=after).order_by("-seq")
        page = list(story[:_PAGE])
        while len(page) == _PAGE:
            yield from page
            page = list(story.filter(seq__lt=page[-1].seq)[:_PAGE])
        yield from page

    def _caught_up(self, known: _Known, after: int) -> list[Line] | None:
        """Newest first, or None if so much has changed that reading afresh is quicker."""
        changed = _changed(self.stage.session.pk, known.revision)
        if len(changed) > _PAGE:
            return None
        floor, stale = max(known.floor, after), {entry.seq for entry in changed}
        lines = [each for each in known.lines if each.seq > floor and each.seq not in stale]
        lines += self.lines(e for e in changed if e.seq > floor and self._reaches(e))
        return sorted(lines, key=lambda each: each.seq, reverse=True)

    def _trimmed(
        self, newest_first: Iterable[Line], floor: int, characters: int, messages: int
    ) -> _Known:
        kept, size, count = [], 0, 0
        message, reset = Entry.Kind.MESSAGE.value, Entry.Kind.RESET.value
        for each in newest_first:
            kept.append(each)
            size += len(each.text)
            count += each.kind == message
            if size > characters or count > messages or each.kind == reset:
                floor = each.seq - 1
                break
        return _Known(self.stage.session.revision, floor, tuple(reversed(kept)), size, count)

    def _at_their_depth(self, known: _Known) -> list[Line]:
        """The cache holds messages as they read when old. Some rules treat the newest otherwise."""
        stage, deepest = self.stage, self.stage.book.deepest(self.reader.channel)
        if not deepest:
            return list(known.lines)
        messages = self.entries.filter(kind=Entry.Kind.MESSAGE, seq__gt=known.floor)
        by_position = {each.seq: each for each in known.lines}
        for depth, entry in enumerate(messages.order_by("-seq")[:deepest]):
            by_position[entry.seq] = line(stage, entry, self.reader, depth)
        ordered = (by_position[seq] for seq in sorted(by_position))
        return [each for each in ordered if each.text or each.kind != Entry.Kind.MESSAGE]


@compiled
def _changed(session_id: UUID, since: int) -> QuerySet[Entry]:
    return Entry.objects.filter(session=session_id, revision__gt=since)[: _PAGE + 1]


@compiled
def _pins(session_id: UUID, before: int) -> QuerySet[Entry]:
    return Entry.objects.filter(session=session_id, pinned=True, seq__lt=before).order_by("-seq")


@compiled
def _resets(session_id: UUID) -> QuerySet[Entry]:
    return Entry.objects.filter(session=session_id, kind=Entry.Kind.RESET).order_by("-seq")


def _has_room(known: _Known, characters: int, messages: int) -> bool:
    """Whether reading further back would add anything."""
    at_reset = bool(known.lines) and known.lines[0].kind == Entry.Kind.RESET
    return not at_reset and known.characters <= characters and known.messages <= messages
