"""What came of a turn. Much of it happens after its trace is stored, so it is read on demand."""

from functools import cached_property
from typing import Any

from sessions.context.transcript import STEPS
from sessions.models import Entry, Trace
from sessions.stage import Stage
from sessions.status.models import Change
from sessions.tools.steps import grouped

#: How many positions after a turn its own entries, and its assistant's, are looked for.
_REACH = 2000


class Sequel:
    def __init__(self, stage: Stage, trace: Trace) -> None:
        self._trace = trace
        near = (trace.variant, trace.variant + _REACH)
        self._entries = stage.session.entries.filter(seq__range=near, erased=False).order_by("seq")

    @cached_property
    def said(self) -> list[Entry]:
        own = self._entries.filter(kind=Entry.Kind.MESSAGE, variant=self._trace.variant)
        return list(own.filter(reveal_at=None))

    @cached_property
    def errand_steps(self) -> list[dict[str, Any]]:
        stored = self._entries.filter(kind__in=STEPS, data__for_turn=self._trace.variant)
        steps = grouped(stored.order_by("data__errand", "seq"))
        return [each for step in steps for each in step.for_trace()]

    @cached_property
    def reviewed(self) -> list[Change]:
        """The changes of the reviews that read up to this turn's last message."""
        ends = [entry.seq for entry in self.said]
        changes = Change.objects.filter(seat=self._trace.seat_id, seq__in=ends).exclude(since=None)
        return list(changes.select_related("cell").order_by("pk"))
