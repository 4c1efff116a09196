"""The messages that one step of a review reads."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models.functions import Length

from characters.core.status.reviews import common_text
from sessions.ledger.reading import MEMORY, Reader, view
from sessions.models import Entry
from sessions.status.board import Board
from sessions.status.models import Review

#: Of a longer backlog, such as an imported chat, only the newest part is read.
MOST_STEPS = 6
MOST_MESSAGES = {Review.Kind.MEMORY: 600, Review.Kind.JUDGE: 12}


@dataclass(frozen=True)
class Excerpt:
    #: Each message's sender and text.
    said: list[tuple[str, str]]
    #: The people who wrote any of them.
    authors: set[int]
    began_at: datetime
    last_seq: int
    is_last: bool


def next_excerpt(board: Board, review: Review, characters: int) -> Excerpt | None:
    """The oldest unread messages that fit. Bubbles still being typed belong to their reply."""
    unread = board.stage.session.entries.filter(
        kind=Entry.Kind.MESSAGE,
        active=True,
        erased=False,
        hidden_from_model=False,
        seq__range=(review.read_to + 1, review.wanted_to),
    )
    newest = unread.order_by("-seq").values_list("seq", Length("text"))
    backlog = _within(
        list(newest[: MOST_MESSAGES[Review.Kind(review.kind)]]), MOST_STEPS * characters
    )
    step = _within(backlog[::-1], characters)
    entries = list(unread.filter(seq__in=[seq for seq, _ in step]).order_by("seq"))
    if not entries:
        return None
    texts = ((entry, _text(board, review, entry)[:characters]) for entry in entries)
    return Excerpt(
        [(_sender(board, entry), text) for entry, text in texts if text],
        {entry.author_id for entry in entries if entry.author_id},
        entries[0].created_at,
        entries[-1].seq,
        is_last=len(step) == len(backlog),
    )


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
    if review.kind == Review.Kind.JUDGE:
        return own
    return common_text(view(stage, entry, MEMORY).safe_text, own)


def _sender(board: Board, entry: Entry) -> str:
    is_person = entry.source == Entry.Source.USER
    return (is_person and board.name_of(entry.author_id)) or entry.sender
