"""The one search of a chat, for people and characters alike."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from rpstudio.fulltext.core.ranking import Hit, rank
from rpstudio.fulltext.core.terms import query_terms, terms_in
from rpstudio.fulltext.index import EVERYWHERE, MAX_TERMS
from sessions.ledger.reading import Reader, view
from sessions.models import Entry
from sessions.recall.indexing import catch_up, shelf_for
from sessions.recall.models import IndexedMessage, Shelf
from sessions.stage import Stage

#: What a term counts for in the messages before and after its own.
NEIGHBOURS = 1 / 3
#: A word in more messages than this is looked for in the newest of them alone. The terms of a long
#: query share it, down to the fewest.
MOST_POSTINGS, FEWEST_POSTINGS = 5000, 1000
MAX_QUERY = 1000


@dataclass(frozen=True, slots=True)
class Found:
    entry: Entry
    #: The reader's view.
    text: str
    hit: Hit


def search(
    stage: Stage, reader: Reader, query: str, *, within: range = EVERYWHERE, alone: bool = False
) -> Iterator[Found]:
    """Best first. With `alone`, without the messages that are merely next to a match."""
    shelf, weights = shelf_for(stage, reader), query_terms(query[:MAX_QUERY])
    catch_up(stage, shelf, reader)
    limit = max(MOST_POSTINGS // max(len(weights), 1), FEWEST_POSTINGS)
    postings = IndexedMessage.postings([shelf.pk], weights, limit=limit, within=within)
    hits = rank(weights, postings, shelf.size, neighbours=NEIGHBOURS, limit=limit)
    return read_hits(
        stage, shelf, reader, [h for h in hits if h.evidence or not alone], weights, within
    )


def terms_said(stage: Stage, reader: Reader, terms: Sequence[str], within: range) -> set[str]:
    """Those that some message holds, as a character reads it."""
    shelf, said = shelf_for(stage, reader), set[str]()
    catch_up(stage, shelf, reader)
    readable = shelf.messages.filter(entry__hidden_from_model=False)
    for start in range(0, len(terms), MAX_TERMS):
        found = IndexedMessage.postings(
            [shelf.pk], terms[start:], limit=20, within=within, newest=False
        )
        places = {term: {place for place, _ in holders} for term, holders in found.items()}
        wanted = set[int]().union(*places.values())
        known = set(readable.filter(place__in=wanted).values_list("place", flat=True))
        said |= {term for term in places if places[term] & known}
    return said


def read_hits(
    stage: Stage,
    shelf: Shelf,
    reader: Reader,
    hits: Sequence[Hit],
    weights: Mapping[str, float],
    within: range,
    *,
    is_borrowed: bool = False,
) -> Iterator[Found]:
    """The index only suggests. Whether a message may be read, and how, is the ledger's to say."""
    depths = _depths(stage, reader) if hits else {}
    start, size = 0, 20
    while batch := {hit.place: hit for hit in hits[start : start + size]}:
        rows = shelf.messages.filter(place__in=batch).select_related("entry").defer("terms")
        for row in sorted(rows, key=lambda row: (-batch[row.place].score, -row.seq)):
            entry, hit = row.entry, batch[row.place]
            if not _reaches(entry, reader) or entry.seq not in within:
                continue
            text = view(stage, entry, reader, depths.get(entry.seq)).safe_text
            # The shelf holds another reader's view, or an old message's. This may lack the words.
            differs = is_borrowed or entry.seq in depths
            veiled = differs and weights.keys().isdisjoint(terms_in(text))
            if text and not veiled:
                yield Found(entry, text, hit)
        start, size = start + size, min(size * 2, 500)


def _reaches(entry: Entry, reader: Reader) -> bool:
    return entry.is_shown and (reader.channel == "user" or not entry.hidden_from_model)


def _depths(stage: Stage, reader: Reader) -> dict[int, int]:
    """The newest messages, if any rule reads them otherwise than old ones."""
    if not (deepest := stage.book.deepest(reader.channel)):
        return {}
    newest = stage.session.entries.messages().order_by("-seq").values_list("seq", flat=True)
    return {seq: depth for depth, seq in enumerate(newest[:deepest])}
