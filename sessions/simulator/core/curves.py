"""How status numbers move through a day by themselves: by decay, or by their formulas."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from characters.core.status import Stored, Value, Variable, compute, read
from sessions.simulator.core.day import DAY, Day

STEP = timedelta(minutes=10)

Line = list[tuple[datetime, float]]


class Curve(NamedTuple):
    variable: Variable
    lines: list[Line]


def curves(variables: Sequence[Variable], day: Day, start: datetime) -> list[Curve]:
    formulas = _computed(variables, day, start)
    found = [
        Curve(each, [formulas[each.key]] if each.compute else list(_fading(each, start)))
        for each in variables
        if each.is_number
    ]
    return [curve for curve in found if curve.lines]


def _fading(variable: Variable, start: datetime) -> Iterator[Line]:
    """From its highest and from its lowest, if a day began there."""
    if not variable.decay:
        return
    rest = float(variable.decay.to)
    top = variable.maximum
    if top is None:
        top = max(rest, float(variable.initial)) + 3 * (variable.max_delta or 10)
    moments = [start + STEP * step for step in range(DAY // STEP + 1)]
    for first in {top, variable.minimum} - {rest}:
        yield [(at, float(read(variable, Stored(first, start), at))) for at in moments]


def _computed(variables: Sequence[Variable], day: Day, start: datetime) -> dict[str, Line]:
    """As in a chat, formulas are worked out each time that the character speaks."""
    values: dict[str, Value] = {each.key: each.initial for each in variables}
    numbers = [each.key for each in variables if each.compute and each.is_number]
    lines: dict[str, Line] = {key: [(start, float(values[key]))] for key in numbers}
    spoken = [turn.at for turn in day.turns if turn.outcome == "spoke" and turn.kind != "repeat"]
    for count, at in enumerate(spoken if numbers else ()):
        facts = {
            "MessageCount": count + sum(sent <= at for sent in day.messages),
            "IdleMinutes": (at - spoken[max(count - 1, 0)]) // timedelta(minutes=1),
            "Hour": at.astimezone(start.tzinfo).hour,
        }
        written = compute(variables, lambda v, _: values[v.key], facts, private=False, answering=0)
        values.update({change.variable.key: change.after for change in written.changes})
        for key, line in lines.items():
            line += [(at, line[-1][1]), (at, float(values[key]))]
    return {key: [*line, (start + DAY, line[-1][1])] for key, line in lines.items()}
