"""Turns a day into the numbers of its picture, which is 1,440 wide: a unit a minute."""

from collections import Counter
from datetime import datetime, timedelta
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from sessions.simulator.core.curves import Curve
from sessions.simulator.core.day import SLOT, Day

BANDS = {"asleep": _("Asleep"), "busy": _("Busy"), "muted": _("Muted")}
KINDS = {
    "reply": _("Answers a call"),
    "follow": _("Follows the conversation"),
    "join": _("Joins in"),
    "interject": _("Takes up a topic"),
    "banter": _("Answers another character"),
    "repeat": _("Repeats with the others"),
    "afterthought": _("Adds an afterthought"),
    "opener": _("Breaks a silence"),
    "later": _("Comes back to something"),
    "morning": _("Says good morning"),
    "night": _("Says good night"),
}
OUTCOMES = {
    "silent": _("chose to say nothing"),
    "failed": _("the model failed"),
    "stopped": _("cut short"),
}
#: The timeline has a lane for each of these.
LANES = (
    (_("Answers"), ("reply", "follow", "banter")),
    (_("Joins in"), ("join", "interject", "repeat")),
    (_("Speaks up"), ("afterthought", "opener", "later", "morning", "night")),
)


def draw(day: Day, curves: list[Curve], start: datetime) -> dict[str, Any]:
    def minute(at: datetime) -> int:
        return round((at - start) / timedelta(minutes=1))

    turns = [
        {
            "x": minute(turn.at),
            "at": turn.at,
            "code": turn.kind,
            "kind": KINDS[turn.kind],
            "why": turn.reason.message(gettext),
            "outcome": OUTCOMES.get(turn.outcome, ""),
        }
        for turn in day.turns
    ]
    slots = Counter((at - start) // SLOT for at in day.messages)
    busiest, width = max(slots.values(), default=1), minute(start + SLOT)
    return {
        "bands": [
            {
                **band._asdict(),
                "label": BANDS[band.kind],
                "x": minute(band.start),
                "width": minute(band.end) - minute(band.start),
            }
            for band in day.bands
        ],
        "bars": [(slot * width, max(100 * n // busiest, 4)) for slot, n in slots.items()],
        "lanes": [(title, [t for t in turns if t["code"] in kinds]) for title, kinds in LANES],
        "turns": turns,
        "kinds": Counter(t["kind"] for t in turns if not t["outcome"]).most_common(),
        "silences": [(reason.message(gettext), count) for reason, count in day.silences],
        "curves": [_drawn(curve, minute) for curve in curves],
    }


def _drawn(curve: Curve, minute: Any) -> dict[str, Any]:
    values = [value for line in curve.lines for _at, value in line]
    low, high = min(values), max(values)

    def point(at: datetime, value: float) -> str:
        return f"{minute(at)},{95 - 90 * (value - low) / (high - low or 1):.1f}"

    return {
        "label": curve.variable.label or curve.variable.key,
        "range": f"{low:.4g} – {high:.4g}",
        "is_formula": bool(curve.variable.compute),
        "lines": [" ".join(point(*each) for each in line) for line in curve.lines],
    }
