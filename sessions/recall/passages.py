"""Old messages, written out for a character's prompt."""

from collections.abc import Collection, Iterable, Mapping

from rpstudio.fulltext.core.excerpts import excerpt
from rpstudio.fulltext.core.ranking import rank, telling
from rpstudio.fulltext.core.terms import query_terms
from sessions.context.transcript import Viewpoint
from sessions.ledger.reading import Reader
from sessions.models import Seat
from sessions.recall.indexing import INDEXED_IN_A_TURN, backlog, catch_up, fullest_shelf, shelf_for
from sessions.recall.models import IndexedMessage, Shelf
from sessions.recall.search import MAX_QUERY, NEIGHBOURS, Found, read_hits, search
from sessions.stage import Stage

#: The most messages that are read for one term, however long the chat.
POSTINGS_IN_A_TURN = 80
#: Fewer changes than this are indexed too quickly for anybody to notice.
WORTH_BORROWING = 200

SHORTEST_EXCERPT = 80
LONGEST_EXCERPT = 700


def recall(
    stage: Stage, seat: Seat, query: str, *, characters: int, before: int | None = None
) -> str:
    """What the character asked to remember. Empty if nothing matches."""
    found = search(stage, Reader.character(seat), query, within=_reach(stage, seat, before))
    return _written(stage, found, query_terms(query[:MAX_QUERY]), characters)


def recall_unasked(
    stage: Stage,
    seat: Seat,
    weights: Mapping[str, float],
    *,
    characters: int,
    before: int,
    skip: Collection[int] = (),
) -> str:
    """What clearly bears on these terms, if it can be had without keeping anybody waiting."""
    reader = Reader.character(seat)
    shelf, is_borrowed = _ready_shelf(stage, reader, before)
    within = _reach(stage, seat, before)
    # To share a common word with an old message is chance.
    rare = min(max(8, shelf.size // 20), POSTINGS_IN_A_TURN)
    postings = IndexedMessage.postings(
        [shelf.pk], weights, limit=rare + 1, within=within, newest=False
    )
    postings = {term: holders for term, holders in postings.items() if len(holders) <= rare}
    hits = telling(rank(weights, postings, shelf.size, neighbours=NEIGHBOURS))
    found = read_hits(stage, shelf, reader, hits, weights, within, is_borrowed=is_borrowed)
    return _written(stage, (f for f in found if f.entry.seq not in skip), weights, characters)


def _ready_shelf(stage: Stage, reader: Reader, before: int) -> tuple[Shelf, bool]:
    """While the reader's is built anew, as after a change of rules, another stands in for it."""
    shelf = shelf_for(stage, reader)
    behind = backlog(stage, shelf)
    if len(behind) > WORTH_BORROWING and (other := fullest_shelf(stage)).revision > shelf.revision:
        return other, True
    if len(behind) < INDEXED_IN_A_TURN and any(seq < before for seq in behind):
        catch_up(stage, shelf, reader)
    return shelf, False


def _reach(stage: Stage, seat: Seat, before: int | None) -> range:
    """A reset starts the character afresh, so it recalls nothing from before one."""
    last = Viewpoint.of(stage, seat).last_reset()
    return range(last + 1, before or stage.session.last_seq + 1)


def _written(
    stage: Stage, found: Iterable[Found], weights: Mapping[str, float], characters: int
) -> str:
    """The best that fit, in the order in which they were said."""
    lines, room, zone = {}, characters, stage.host.user.zone
    longest = min(LONGEST_EXCERPT, max(characters // 3, 3 * SHORTEST_EXCERPT))
    for each in found:
        entry = each.entry
        label = f"[{entry.created_at.astimezone(zone):%Y-%m-%d}] {entry.sender}: "
        limit = min(longest, room - len(label))
        if limit < min(SHORTEST_EXCERPT, len(each.text)):
            break
        lines[entry.seq] = label + excerpt(each.text, weights, limit)
        room -= len(lines[entry.seq]) + 1
    return "\n".join(line for _, line in sorted(lines.items()))
