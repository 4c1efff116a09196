"""What a chat remembers, and the steps that change it. Neither needs the rules that made them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, Self

from chatsettings.core.language.values import Value, same


@dataclass(frozen=True, slots=True)
class Effect:
    """What one message, request or edit did. `one + other` does the first and then the second."""

    changes: Mapping[str, Value] = field(default_factory=dict)
    #: The changed fields' defaults. A state does not hold them, yet has to tell a real change.
    defaults: Mapping[str, Value] = field(default_factory=dict)
    #: Pending fields that a `when` used up.
    used: frozenset[str] = frozenset()
    #: Those of them that were pending for the message's own text, on every later read too.
    shown: frozenset[str] = frozenset()
    #: Lore timers that were started, or with None, dropped.
    timers: Mapping[str, int | None] = field(default_factory=dict)
    #: Messages that passed, before any of those timers started.
    ticks: int = 0

    def __bool__(self) -> bool:
        return bool(self.changes or self.used or self.shown or self.timers or self.ticks)

    def __add__(self, later: "Effect") -> "Effect":
        timers = {key: n and max(0, n - later.ticks) for key, n in self.timers.items()}
        return Effect(
            {**self.changes, **later.changes},
            {**self.defaults, **later.defaults},
            self.used.difference(later.changes) | later.used,
            self.shown | later.shown,
            {**timers, **later.timers},
            self.ticks + later.ticks,
        )

    def as_json(self) -> dict[str, Any]:
        return _compact(
            changes=dict(self.changes),
            defaults=dict(self.defaults),
            used=sorted(self.used),
            shown=sorted(self.shown),
            timers=dict(self.timers),
            ticks=self.ticks,
        )

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        sets = {key: frozenset(data.get(key, ())) for key in ("used", "shown")}
        return cls(**{**data, **sets})


@dataclass(frozen=True, slots=True)
class State:
    #: Only what has been written. `Rulebook.values` adds the defaults.
    values: Mapping[str, Value] = field(default_factory=dict)
    #: Fields that have changed since a `when` last saw them.
    pending: frozenset[str] = frozenset()
    #: Messages left on each lore timer.
    timers: Mapping[str, int] = field(default_factory=dict)

    def after(self, effect: Effect) -> "State":
        if not effect:
            return self
        changed = {
            name
            for name, value in effect.changes.items()
            if not same(value, self.values.get(name, effect.defaults.get(name)))
        }
        ticked = {key: max(0, left - effect.ticks) for key, left in self.timers.items()}
        return State(
            {**self.values, **effect.changes},
            (self.pending | changed) - effect.used,
            {key: left for key, left in {**ticked, **effect.timers}.items() if left is not None},
        )

    def replay(self, effects: Iterable[Effect]) -> "State":
        """To take messages back, replay what survives of later events on the state before them."""
        return reduce(State.after, effects, self)

    def as_json(self) -> dict[str, Any]:
        return _compact(
            values=dict(self.values), pending=sorted(self.pending), timers=dict(self.timers)
        )

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(**{**data, "pending": frozenset(data.get("pending", ()))})


def _compact(**parts: object) -> dict[str, Any]:
    return {key: part for key, part in parts.items() if part}
