"""Plays days of chat through the real speaking rules, with dice in place of people and models."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta, tzinfo
from functools import partial
from heapq import heappop, heappush
from itertools import count
from random import Random
from typing import NamedTuple

from characters.core.rhythm import Greeting
from characters.core.scenes import Scene
from sessions.speaking.core import events
from sessions.speaking.core.crowds import CROWDS, Message, Pace, chatter
from sessions.speaking.core.events import Character, Event, Outcome, Room
from sessions.speaking.core.rules import decide, next_idle_check
from sessions.speaking.core.situation import Decision
from sessions.speaking.core.state import PlannedTurn, SpeakingState

MAX_DAYS = 31

_MODEL_TIME, _JUDGE_TIME = timedelta(seconds=4), timedelta(seconds=1)
#: The share of turns that the pretend model fails, skips when it may, and ends with a later.
_FAILS, _SKIPS, _LATERS = 0.02, 0.3, 0.03


class Step(NamedTuple):
    at: datetime
    event: Event
    decision: Decision


@dataclass
class Simulation:
    steps: list[Step] = field(default_factory=list)
    #: By purpose: reply, judge and memory. Summaries and tools are left out.
    model_calls: Counter[str] = field(default_factory=Counter)


def simulate(
    character: Character,
    scene: Scene,
    *,
    pace: Pace,
    start: datetime,
    zone: tzinfo,
    days: int = 1,
    seed: int = 0,
    private: bool = False,
) -> Simulation:
    if not 1 <= days <= MAX_DAYS:
        raise ValueError(f"A simulation lasts from 1 to {MAX_DAYS} days.")
    start = start.astimezone(UTC)
    end = start + timedelta(days=days)
    crowd = replace(CROWDS[pace], people=1) if private else CROWDS[pace]
    chat = _Chat(character, scene, Room(private, crowd.people, zone, start), Random(seed))
    # The people have dice of their own, so that two scenes can be compared on the same day.
    for message in chatter(character, crowd, start, end, zone, Random(f"people {seed}")):
        chat.schedule(message.at, partial(chat.hear, message))
    chat.plan_greeting()
    chat.run_until(end)
    return chat.record


class _Chat:
    """Does with each decision what the site does, in memory."""

    def __init__(self, character: Character, scene: Scene, room: Room, dice: Random) -> None:
        self.character, self.scene, self.room, self.dice = character, scene, room, dice
        self.now, self.state, self.record = room.opened_at, SpeakingState(), Simulation()
        self.agenda: list[tuple[datetime, int, Callable[[], object]]] = []
        self.order = count()
        self.queued: list[PlannedTurn] = []
        self.running: PlannedTurn | None = None
        self.next_check: datetime | None = None

    def schedule(self, at: datetime, job: Callable[[], object]) -> None:
        heappush(self.agenda, (max(at, self.now), next(self.order), job))

    def run_until(self, end: datetime) -> None:
        while self.agenda and self.agenda[0][0] < end:
            self.now, _order, job = heappop(self.agenda)
            job()

    def hear(self, message: Message) -> None:
        self.room = replace(self.room, opened_at=self.now)
        self.happen(events.PersonSpoke(self.room, message.sender, message.text))

    def plan_greeting(self) -> None:
        if greeting := self.character.rhythm.next_greeting(self.now, self.room.zone):
            self.schedule(greeting.at, partial(self.greet, greeting))

    def greet(self, greeting: Greeting) -> None:
        self.happen(events.GreetingDue(self.room, greeting))
        self.plan_greeting()

    def check_idle(self) -> None:
        if self.next_check == self.now:
            self.happen(events.IdleCheck(self.room))

    def judge(self) -> None:
        self.happen(events.JudgeAnswered(self.room, self.dice.random() ** 2))

    def dispatch(self) -> None:
        while not self.running and (due := [t for t in self.queued if t.due_at <= self.now]):
            turn = due[0]
            self.queued.remove(turn)
            if (
                self.happen(events.TurnStarting(self.room, turn.kind, turn.due_at)).action
                == "start"
            ):
                self.running = turn
                self.record.model_calls["reply"] += 1
                self.schedule(self.now + _MODEL_TIME, partial(self.finish, turn))

    def finish(self, turn: PlannedTurn) -> None:
        if self.running is not turn:
            return
        roll = self.dice.random()
        skips = turn.kind != "reply" and roll < _FAILS + _SKIPS
        outcome: Outcome = "failed" if roll < _FAILS else "silent" if skips else "spoke"
        memory = self.scene.memory
        remembers = self.character.kind == "character" and memory.enabled
        if outcome == "spoke" and remembers and memory.update == "fork":
            self.record.model_calls["memory"] += 1
        self.end(turn, outcome, 20 if roll > 1 - _LATERS else None)

    def end(self, turn: PlannedTurn, outcome: Outcome, later_minutes: float | None = None) -> None:
        self.running = None
        self.happen(events.TurnEnded(self.room, turn.kind, outcome, later_minutes))
        self.schedule(self.now, self.dispatch)

    def happen(self, event: Event) -> Decision:
        decision = decide(self.state, event, self.character, self.scene, self.now, self.dice)
        self.record.steps.append(Step(self.now, event, decision))
        self.state = decision.state
        self.queued = [turn for turn in self.queued if turn.kind not in decision.cancel]
        if decision.turn:
            self.queued.append(decision.turn)
            self.schedule(decision.turn.due_at, self.dispatch)
        if decision.action == "judge":
            self.record.model_calls["judge"] += 1
            self.schedule(self.now + _JUDGE_TIME, self.judge)
        if decision.mute_until:
            self.room = replace(self.room, muted_until=decision.mute_until)
        if self.running and decision.interrupts:
            self.end(self.running, "stopped")
        self.next_check = next_idle_check(
            self.state, self.room, self.character, self.scene, self.now
        )
        if self.next_check:
            self.schedule(self.next_check, self.check_idle)
        return decision
