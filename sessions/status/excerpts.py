"""The messages that one step of a review reads."""

from dataclasses import dataclass
from functools import partial, reduce
from itertools import groupby

from django.db.models import QuerySet
from django.db.models.functions import Length

from sessions.context.core.secrets import common_text
from sessions.ledger.reading import MEMORY, Reader, view
from sessions.models import Entry, Member
from sessions.stage import Stage
from sessions.status.board import Board, Place
from sessions.status.models import Cell, Review

#: Of a longer backlog, such as an imported chat, only the newest part is read.
MOST_STEPS = 6
MOST_MESSAGES = {Review.Kind.MEMORY: 600, Review.Kind.JUDGE: 12}


@dataclass(frozen=True)
class Excerpt:
    #: Each message's sender and text.
    said: list[tuple[str, str]]
    #: The people who wrote any of them.
    authors: set[int]
    #: What these messages may change.
    writable: set[Place]
    last_seq: int
    is_last: bool
    #: So much follows it that reading it must not use up the allowance that replies need.
    is_far_back: bool


def readable(stage: Stage) -> QuerySet[Entry]:
    """Bubbles still being typed belong to their reply."""
    return stage.session.entries.filter(
        kind=Entry.Kind.MESSAGE, active=True, erased=False, hidden_from_model=False
    )


def backlog_of(unread: QuerySet[Entry], kind: str, characters: int) -> list[tuple[int, int]]:
    """The positions and lengths of those that are worth reading, oldest first."""
    return _within(_lengths(unread.order_by("-seq"), kind), MOST_STEPS * characters)[::-1]


def next_excerpt(board: Board, review: Review, characters: int) -> Excerpt | None:
    """The oldest unread messages that fit."""
    unread = readable(board.stage).filter(seq__range=(review.read_to + 1, review.wanted_to))
    backlog = backlog_of(unread, review.kind, characters)
    skips_nothing = review.read_to < review.reread_to
    oldest = _lengths(unread.order_by("seq"), review.kind) if skips_nothing else backlog
    step = [seq for seq, _ in _within(oldest, characters)]
    runs = groupby(unread.filter(seq__in=step).order_by("seq"), partial(_writable, board, review))
    writable, run = next(runs, (set(), iter(())))
    if not (entries := list(run)):
        return None
    texts = ((entry, _text(board, review, entry)[:characters]) for entry in entries)
    return Excerpt(
        [(_sender(board, entry), text) for entry, text in texts if text],
        {entry.author_id for entry in entries if entry.author_id},
        writable,
        entries[-1].seq,
        is_last=entries[-1].seq == backlog[-1][0],
        is_far_back=entries[-1].seq < backlog[0][0],
    )


def _writable(board: Board, review: Review, entry: Entry) -> set[Place]:
    """A message moves a number once, and never undoes what a person has corrected since."""
    is_new = entry.seq > review.counted_to
    return {
        (variable, person)
        for variable, person in board.places()
        if is_new or not variable.is_number
        if not _corrected_since(board.cell(variable, person), entry)
    }


def _corrected_since(cell: Cell | None, entry: Entry) -> bool:
    return bool(cell and cell.corrected_at and cell.corrected_at > entry.created_at)


def _lengths(messages: QuerySet[Entry], kind: str) -> list[tuple[int, int]]:
    return list(messages.values_list("seq", Length("text"))[: MOST_MESSAGES[Review.Kind(kind)]])


def _within(lengths: list[tuple[int, int]], room: int) -> list[tuple[int, int]]:
    """As many of the first as fit, and at least one."""
    for count, (_, length) in enumerate(lengths):
        room -= length
        if room < 0:
            return lengths[: count or 1]
    return lengths


def _text(board: Board, review: Review, entry: Entry) -> str:
    stage = board.stage
    own = view(stage, entry, Reader.character(board.seat)).safe_text
    is_judged = review.kind == Review.Kind.JUDGE
    if is_judged and all(each.is_number or each.visible == "never" for each in board.variables):
        return own
    # People read these texts, so what a rule keeps from any of them stays out too.
    known = dict.fromkeys(_known_to(stage, member, entry) for member in stage.members)
    whole = own if is_judged else view(stage, entry, MEMORY).safe_text
    return reduce(common_text, [own, *known], whole)


def _known_to(stage: Stage, member: Member, entry: Entry) -> str:
    seen = view(stage, entry, Reader.person(member), depth=0).safe_text
    return f"{entry.text}\n{seen}" if entry.author_id == member.user_id else seen


def _sender(board: Board, entry: Entry) -> str:
    is_person = entry.source == Entry.Source.USER
    return (is_person and board.name_of(entry.author_id)) or entry.sender
