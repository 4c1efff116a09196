"""A window of counted messages that moves in rare, long steps, so that most prompts are cached."""

from collections.abc import Sequence

from sessions.context.transcript import Line

#: The key under which a reply keeps where its prompt's history began. So the place follows
#: rewinds and branches, and costs no query.
HISTORY_FROM = "history_from"
#: A window of no more messages than this is not worth caching, and moves one at a time.
FEW = 8


def last_start(lines: Sequence[Line], seat_id: int) -> int:
    own = (line.data for line in reversed(lines) if line.seat_id == seat_id)
    return next((data[HISTORY_FROM] for data in own if HISTORY_FROM in data), 0)


def held(lines: Sequence[Line], start: int, *, fewest: int, most: int) -> list[Line]:
    """Those from `start` on, while they are within the limits, and otherwise the `fewest`."""
    count = sum(line.seq >= start for line in lines)
    count = count if fewest <= count <= most else fewest
    return list(lines[max(len(lines) - count, 0) :])
