"""The recent ledger as one reader gets it.

It is cached in each process and catches up by revision, as a page does. So a turn reads from the
database, and runs rules on, only what has changed since the last one.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from threading import Lock
from typing import Any

from cachetools import LRUCache

from sessions.ledger.reading import Reader, view
from sessions.models import Entry
from sessions.stage import Stage

#: All cached transcripts together hold about this many characters.
CACHE_CHARACTERS = 40_000_000

_PAGE = 250
_LINE_OVERHEAD = 200
_NEVER_READ = (Entry.Kind.NOTICE, Entry.Kind.EDIT, Entry.Kind.PATCH)


@dataclass(frozen=True, slots=True)
class Line:
    seq: int
    kind: str
    source: str
    sender: str
    #: A message's view, or the plain text of any other kind.
    text: str
    seat_id: int | None
    author_id: int | None
    variant: int | None
    created_at: datetime
    data: dict[str, Any]


@dataclass(frozen=True, slots=True)
class _Known:
    revision: int
    #: Every line after this position is in `lines`, oldest first.
    floor: int
    lines: tuple[Line, ...]
    characters: int


_cache: LRUCache[object, _Known] = LRUCache(
    CACHE_CHARACTERS,
    getsizeof=lambda known: known.characters + _LINE_OVERHEAD * (len(known.lines) + 1),
)
_cache_lock = Lock()


def transcript(
    stage: Stage, reader: Reader, seat_id: int | None, *, after: int = 0, characters: int
) -> list[Line]:
    """The lines after a position and after this seat's last reset, oldest first.

    Reading backwards stops once it has more than `characters`. Other seats' thoughts and tool
    steps, and messages that are empty for this reader, are left out.
    """
    key = (stage.session.pk, stage.book.fingerprint, reader, seat_id)
    with _cache_lock:
        known = _cache.get(key)
    known = known and _caught_up(stage, reader, seat_id, known, after, characters)
    if not known or (known.floor > after and known.characters <= characters):
        lines = walk_back(stage, reader, seat_id, after=after)
        known = _trimmed(stage, lines, after, characters)
    if _cache.getsizeof(known) < CACHE_CHARACTERS:
        with _cache_lock:
            _cache[key] = known
    return list(_since_reset(_at_their_depth(stage, reader, known.lines)))


def walk_back(
    stage: Stage, reader: Reader, seat_id: int | None, *, after: int = 0, before: int | None = None
) -> Iterator[Line]:
    """Newest first, straight from the database. A message may be empty for this reader."""
    story = stage.session.entries.filter(active=True, seq__gt=after).order_by("-seq")
    while page := list((story.filter(seq__lt=before) if before else story)[:_PAGE]):
        yield from (line(stage, entry, reader) for entry in page if _reaches(entry, seat_id))
        if len(page) < _PAGE:
            return
        before = page[-1].seq


def line(stage: Stage, entry: Entry, reader: Reader, depth: int | None = None) -> Line:
    is_message = entry.kind == Entry.Kind.MESSAGE
    return Line(
        entry.seq,
        entry.kind,
        entry.source,
        entry.sender,
        view(stage, entry, reader, depth).safe_text if is_message else entry.text,
        entry.seat_id,
        entry.author_id,
        entry.variant,
        entry.created_at,
        entry.data,
    )


def _reaches(entry: Entry, seat_id: int | None) -> bool:
    if not entry.active or entry.erased or entry.reveal_at or entry.hidden_from_model:
        return False
    if entry.kind in (Entry.Kind.MESSAGE, Entry.Kind.ACTION):
        return True
    return entry.kind not in _NEVER_READ and entry.seat_id == seat_id


def _caught_up(
    stage: Stage, reader: Reader, seat_id: int | None, known: _Known, after: int, characters: int
) -> _Known | None:
    changed = list(stage.session.entries.filter(revision__gt=known.revision)[: _PAGE + 1])
    if len(changed) > _PAGE:
        return None
    floor = max(known.floor, after)
    lines = {each.seq: each for each in known.lines if each.seq > floor}
    for entry in changed:
        lines.pop(entry.seq, None)
        if entry.seq > floor and _reaches(entry, seat_id):
            lines[entry.seq] = line(stage, entry, reader)
    return _trimmed(stage, (lines[seq] for seq in sorted(lines, reverse=True)), floor, characters)


def _trimmed(stage: Stage, newest_first: Iterable[Line], floor: int, characters: int) -> _Known:
    kept, total = [], 0
    for each in newest_first:
        kept.append(each)
        total += len(each.text)
        if total > characters:
            floor = each.seq - 1
            break
    return _Known(stage.session.revision, floor, tuple(reversed(kept)), total)


def _at_their_depth(stage: Stage, reader: Reader, lines: tuple[Line, ...]) -> Iterable[Line]:
    """The cache holds messages as they read when old. Some rules treat the newest differently."""
    deepest = stage.book.deepest(reader.channel)
    if not deepest:
        return lines
    newest = [each.seq for each in lines if each.kind == Entry.Kind.MESSAGE][: -deepest - 1 : -1]
    texts = {
        entry.seq: view(stage, entry, reader, newest.index(entry.seq)).safe_text
        for entry in stage.session.entries.filter(seq__in=newest)
    }
    return (replace(each, text=texts[each.seq]) if each.seq in texts else each for each in lines)


def _since_reset(lines: Iterable[Line]) -> list[Line]:
    kept: list[Line] = []
    for each in lines:
        if each.kind == Entry.Kind.RESET:
            kept.clear()
        elif each.text or each.kind != Entry.Kind.MESSAGE:
            kept.append(each)
    return kept
