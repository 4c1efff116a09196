"""One simulated day, sorted into what a timeline shows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from characters.core.rhythm import Rhythm
from sessions.speaking.core import PersonSpoke, Reason, TurnEnded, TurnStarting
from sessions.speaking.core.simulation import Simulation, Step

DAY = timedelta(days=1)
#: People's messages are counted in slots this long.
SLOT = timedelta(minutes=15)


class Band(NamedTuple):
    kind: str  # asleep, busy or muted
    start: datetime
    end: datetime


@dataclass(frozen=True, slots=True)
class Turn:
    at: datetime
    #: The kind of turn, or "repeat", which needs no model.
    kind: str
    reason: Reason
    outcome: str = "spoke"


@dataclass(frozen=True, slots=True)
class Day:
    bands: list[Band]
    messages: list[datetime]
    turns: list[Turn]
    #: Why it let messages pass, the commonest reason first, each with one example's figures.
    silences: list[tuple[Reason, int]]


def read_day(simulation: Simulation, rhythm: Rhythm, start: datetime) -> Day:
    """`start` is in the time zone that the rhythm is read in."""
    heard = [step for step in simulation.steps if isinstance(step.event, PersonSpoke)]
    mutes = [
        Band("muted", step.at, min(until, start + DAY))
        for step in simulation.steps
        if (until := step.decision.mute_until)
    ]
    return Day(
        bands=[*_rhythm_bands(rhythm, start), *mutes],
        messages=[step.at for step in heard],
        turns=_turns(simulation.steps),
        silences=_silences(heard),
    )


def _rhythm_bands(rhythm: Rhythm, start: datetime) -> Iterator[Band]:
    assert start.tzinfo
    at, end = start, start + DAY
    while at < end:
        activity, until = rhythm.phase(at, start.tzinfo)
        until = min(until or end, end)
        if activity != "awake":
            yield Band(activity, at, until)
        at = until


def _turns(steps: list[Step]) -> list[Turn]:
    turns: list[Turn] = []
    queued_because: dict[str, Reason] = {}
    running = 0
    for at, event, decision in steps:
        if isinstance(event, TurnEnded):
            turns[running] = replace(turns[running], outcome=event.outcome)
        if decision.action == "repeat":
            turns.append(Turn(at, "repeat", decision.reason))
        elif isinstance(event, TurnStarting) and decision.action == "start":
            running = len(turns)
            turns.append(Turn(at, event.kind, queued_because.pop(event.kind, decision.reason)))
        # A message that joins a waiting turn only puts it off. It is not why the turn came.
        elif decision.turn and decision.reason.code != "merged":
            queued_because[decision.turn.kind] = decision.reason
    return turns


def _silences(heard: list[Step]) -> list[tuple[Reason, int]]:
    reasons = [step.decision.reason for step in heard if step.decision.action == "nothing"]
    example = {reason.code: reason for reason in reasons}
    return [(example[code], n) for code, n in Counter(r.code for r in reasons).most_common()]
