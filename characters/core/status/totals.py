"""A value over time. A number is its starting value plus a log of changes, each of which fades.

Decay is linear in the value, so a change can be added or taken out on its own, in any order. A
total is never clamped, only its reading, and that keeps it equal to the sum of its log.
"""

from datetime import datetime
from typing import NamedTuple

from characters.core.status.variables import Value, Variable


class Stored(NamedTuple):
    """A number's running total, or a text, as it stood at a moment."""

    value: Value
    at: datetime


def read(variable: Variable, stored: Stored | None, now: datetime) -> Value:
    # A preset may have changed the variable's type since the value was stored.
    if stored is None or isinstance(stored.value, str) == variable.is_number:
        return variable.initial
    if variable.is_number:
        return variable.clamp(round(_total_at(variable, stored, now), 9))
    faded = variable.decay and now - stored.at >= variable.decay.half_life
    return variable.clamp(variable.decay.to if variable.decay and faded else stored.value)


def amount_to(variable: Variable, total: Stored | None, target: float, now: datetime) -> float:
    """The change to log now, for the number to read as `target`."""
    return target - _total_at(variable, total, now)


def add_change(variable: Variable, total: Stored | None, amount: float, at: datetime) -> Stored:
    """The total with a change that was made at `at`, be that now or long ago."""
    moment = max(total.at, at) if total else at
    return Stored(_total_at(variable, total, moment) + amount * _left(variable, at, moment), moment)


def take_back(variable: Variable, total: Stored, amount: float, at: datetime) -> Stored:
    """The total as if that change had never been made. `add_change` puts it back."""
    return add_change(variable, total, -amount, at)


def _total_at(variable: Variable, total: Stored | None, moment: datetime) -> float:
    if total is None or isinstance(total.value, str):
        return float(variable.initial)
    rest = float(variable.decay.to) if variable.decay else 0
    return rest + (total.value - rest) * _left(variable, total.at, moment)


def _left(variable: Variable, since: datetime, moment: datetime) -> float:
    if variable.decay is None or moment <= since:
        return 1
    return 0.5 ** ((moment - since) / variable.decay.half_life)
