"""Where a growing history is cut, and how far ahead of the cut its summary is written.

A provider's cache holds up to the first changed character, and both a cut and a new summary change
the start of the prompt. So cuts are rare and deep, and fall where a summary already ends.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple, Self

#: Tokens to a character, until a model has reported its own count.
FIRST_ESTIMATE = 0.5
#: A summary is begun at least this many exchanges before it is needed.
_HEAD_START = 3
#: In characters. A prompt of this size is cheap however little of it is cached.
_SMALL = 100_000


def tokens_per_character(tokens: int, characters: int) -> float:
    return min(max(tokens / max(characters, 1), 0.1), 1.5)


class Exchange(NamedTuple):
    """Lines that stay or leave together, by their positions in the ledger."""

    first: int
    last: int
    size: int


@dataclass(frozen=True, slots=True)
class Room:
    """In characters: the most that fits, and what a cut leaves."""

    most: int
    refill: int

    def beside(self, fixed: int) -> Self:
        """What is left for the history. Even beside a very long persona, a cut leaves some."""
        most = max(self.most - fixed, 0)
        return type(self)(most, max(self.refill - fixed, most * self.refill // self.most // 2))

    @property
    def usual(self) -> int:
        """What recall and knowledge get a share of. A share of a small refill holds no message."""
        return max(self.refill, min(self.most, _SMALL))

    @property
    def nearly_full(self) -> int:
        return self.most - min(self.most - self.refill, self.refill) // 2


def cut(exchanges: Sequence[Exchange], room: Room, summarised: Iterable[int]) -> int:
    """The position through which a history that has outgrown its room leaves the prompt.

    Where a summary ends, if that frees enough; of several, the nearest to a refill.
    """
    remains, firsts = _remains(exchanges), [exchange.first for exchange in exchanges]
    misses = {}
    for position in summarised:
        kept = bisect_right(firsts, position)
        is_between = 0 < kept < len(exchanges) and exchanges[kept - 1].last <= position
        if is_between and remains[kept] <= room.nearly_full:
            misses[position] = abs(remains[kept] - room.refill)
    return min(misses, key=misses.__getitem__, default=_leaving(exchanges, room.refill))


def next_cut(exchanges: Sequence[Exchange], room: Room, planned: int) -> int:
    """Where the history will be cut when it is full. The plan stands until that is soon, and for
    as long as it would free enough room."""
    if len(exchanges) < 2:
        return planned
    total = sum(exchange.size for exchange in exchanges)
    usual = total // len(exchanges)
    if total < min(room.nearly_full, room.most - _HEAD_START * usual):
        return planned
    still_to_come = room.most - total + usual
    left = sum(exchange.size for exchange in exchanges if exchange.first > planned)
    if left < total and left + still_to_come <= room.nearly_full:
        return planned
    return max(planned, _leaving(exchanges, min(room.refill - still_to_come, total - 1)))


def _leaving(exchanges: Sequence[Exchange], size: int) -> int:
    """The first cut that leaves no more than this. The newest exchange always stays."""
    fitting = (e for e, left in zip(exchanges, _remains(exchanges), strict=True) if left <= size)
    return next(fitting, exchanges[-1]).first - 1


def _remains(exchanges: Sequence[Exchange]) -> list[int]:
    return list(accumulate(exchange.size for exchange in reversed(exchanges)))[::-1]
