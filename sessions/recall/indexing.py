"""Keeps a shelf true to the ledger. It catches up by revision, so sending costs it nothing."""

from typing import get_args
from uuid import UUID

from django.db import transaction
from django.db.models import Max, QuerySet

from chatsettings.core.schema import Channel
from rpstudio.compiled import compiled
from sessions.ledger.reading import Reader, view, view_key
from sessions.models import Entry
from sessions.recall.models import IndexedMessage, Shelf
from sessions.stage import Stage

#: Written in one transaction, during which SQLite stores nobody's reply.
BATCH = 100
MOST_SHELVES = 32
#: The most changes that a turn waits to have indexed.
INDEXED_IN_A_TURN = 5000
#: The changes that gather before a worker is asked to index them.
INDEX_AHEAD_AT = 100


def shelf_for(stage: Stage, reader: Reader) -> Shelf:
    key = view_key(stage, reader)
    for shelf in _shelves(stage.session.pk, key):
        return shelf
    return Shelf.objects.get_or_create(session=stage.session, view=key)[0]


def fullest_shelf(stage: Stage) -> Shelf:
    """Of any view, and perhaps under rules that have gone."""
    return Shelf.objects.filter(session=stage.session).latest("revision")


@compiled
def _shelves(session_id: UUID, key: str) -> QuerySet[Shelf]:
    return Shelf.objects.filter(session=session_id, view=key)


def backlog(stage: Stage, shelf: Shelf) -> list[int]:
    """The positions of what has changed since it caught up, up to `INDEXED_IN_A_TURN` of them."""
    return [seq for (seq,) in _changed(stage.session.pk, shelf.revision)]


def is_worth_indexing(stage: Stage, shelf: Shelf) -> bool:
    return bool(_change_that_tips(stage.session.pk, shelf.revision))


def _changes(session_id: UUID, since: int) -> QuerySet[Entry, tuple[int]]:
    return Entry.objects.filter(session=session_id, revision__gt=since).values_list("seq")


@compiled
def _changed(session_id: UUID, since: int) -> QuerySet[Entry, tuple[int]]:
    return _changes(session_id, since)[:INDEXED_IN_A_TURN]


@compiled
def _change_that_tips(session_id: UUID, since: int) -> QuerySet[Entry, tuple[int]]:
    return _changes(session_id, since)[INDEX_AHEAD_AT - 1 : INDEX_AHEAD_AT]


def catch_up(stage: Stage, shelf: Shelf, reader: Reader) -> None:
    revision = stage.session.revision
    if shelf.revision >= revision:
        return
    entries = stage.session.entries.filter(revision__gt=shelf.revision, kind=Entry.Kind.MESSAGE)
    changed = sorted(entries.values_list("seq", flat=True))
    # Others share the shelf, so it holds nothing that only a sender or an owner may read.
    anyone = Reader(reader.channel, reader.name)
    for start in range(0, len(changed), BATCH):
        if not _index(stage, shelf, anyone, changed[start : start + BATCH]):
            return
    if shelf.revision < 0:
        _let_go_of_outdated(stage)
    shelf.revision = revision
    shelf.size = shelf.messages.aggregate(last=Max("place", default=0))["last"]
    Shelf.objects.filter(pk=shelf.pk, revision__lt=revision).update(
        revision=revision, size=shelf.size
    )


def _let_go_of_outdated(stage: Stage) -> None:
    current = tuple(map(stage.book.view_key, get_args(Channel)))
    shelves = Shelf.objects.filter(session=stage.session).order_by("-pk")
    kept = [each.pk for each in shelves if not each.view or each.view.startswith(current)]
    shelves.exclude(pk__in=kept[:MOST_SHELVES]).update(session=None)


def _index(stage: Stage, shelf: Shelf, reader: Reader, positions: list[int]) -> bool:
    """False if the shelf has gone. The rules run first, outside the transaction."""
    entries, stored = stage.session.entries, shelf.messages
    done = dict(stored.filter(seq__in=positions).values_list("seq", "revision"))
    read = {
        (entry.seq, entry.revision): _indexed(stage, shelf, reader, entry)
        for entry in entries.filter(seq__in=positions)
        if done.get(entry.seq) != entry.revision
    }
    with transaction.atomic():
        if not Shelf.objects.select_for_update().filter(pk=shelf.pk).exclude(session=None):
            return False
        # What has changed again meanwhile is left to the next catching up, which may have run.
        current = entries.filter(seq__in=positions).values_list("seq", "revision")
        rows = {version[0]: read[version] for version in current if version in read}
        stored.filter(seq__in=rows).delete()
        added = [row for _, row in sorted(rows.items()) if row]
        if added:
            _place(shelf, added)
            IndexedMessage.objects.bulk_create(added)
    return True


def _indexed(stage: Stage, shelf: Shelf, reader: Reader, entry: Entry) -> IndexedMessage | None:
    if not (entry.is_shown and (text := view(stage, entry, reader).safe_text)):
        return None
    row = IndexedMessage(shelf=shelf, entry_id=entry.pk, seq=entry.seq, revision=entry.revision)
    row.set_terms(shelf.pk, f"{entry.sender}\n{text}")
    return row


def _place(shelf: Shelf, added: list[IndexedMessage]) -> None:
    """Each takes the place after the message before it. A deleted message leaves a gap."""
    first, last = added[0].seq, added[-1].seq
    stored = shelf.messages.values_list("seq", "place")
    known = dict(stored.filter(seq__lt=first).order_by("-seq")[:1])
    known |= dict(stored.filter(seq__range=(first, last)))
    rows, place = {row.seq: row for row in added}, 0
    for seq in sorted([*known, *rows]):
        place = known.get(seq, place + 1)
        if seq in rows:
            rows[seq].place = place
