"""A decision, and the circumstances that every rule looks at to reach one."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from math import ceil
from typing import Literal

from characters.core.rhythm import Phase
from characters.core.scenes import Scene
from sessions.speaking.core.events import Character, Room, TurnKind
from sessions.speaking.core.reasons import Reason, because
from sessions.speaking.core.state import Allowance, PlannedTurn, SpeakingState

Action = Literal["nothing", "queue", "start", "drop", "judge", "repeat", "mute", "reset"]

#: Turns that answer a message. They merge, so a persona has at most one of them queued.
ANSWERS: frozenset[TurnKind] = frozenset({"reply", "follow", "join", "interject", "banter"})
#: Turns that someone is waiting for. When any other kind fails, nobody is told.
OWED: frozenset[TurnKind] = frozenset({"reply", "follow"})

_BUSY_ODDS = 0.5
_LONG_MUTE = timedelta(hours=2)


@dataclass(frozen=True, slots=True)
class Decision:
    state: SpeakingState
    reason: Reason
    action: Action = "nothing"
    #: The kinds of this persona's turns to drop first. An answer that has begun is spared.
    cancel: frozenset[TurnKind] = frozenset()
    #: Stop this persona's running turn, if it has not been delivered.
    interrupts: bool = False
    turn: PlannedTurn | None = None
    mute_until: datetime | None = None
    repeat: str = ""


def ms(milliseconds: float) -> timedelta:
    return timedelta(milliseconds=milliseconds)


@dataclass
class Situation:
    """One decision in the making. Rules replace `state` as they go."""

    state: SpeakingState
    room: Room
    character: Character
    scene: Scene
    now: datetime

    @cached_property
    def phase(self) -> Phase:
        return self.phase_at(self.now)

    @property
    def local_now(self) -> datetime:
        return self.now.astimezone(self.room.zone)

    def phase_at(self, moment: datetime) -> Phase:
        if not self.scene.rhythm:
            return Phase("awake", None)
        return self.character.rhythm.phase(moment, self.room.zone)

    def within(self, span: timedelta, since: datetime | None) -> bool:
        return since is not None and self.now - since < span

    @property
    def quiet_minutes(self) -> int:
        return (self.now - (self.state.last_message_at or self.now)) // timedelta(minutes=1)

    def odds(self, chance: float) -> float:
        return chance * _BUSY_ODDS if self.phase.activity == "busy" else chance

    def spend(self, allowance: Allowance) -> None:
        spent = self._spent_today()
        spent[allowance] = spent.get(allowance, 0) + 1
        self.state = replace(self.state, day=self.local_now.date(), spent=spent)

    def note_own_message(self) -> None:
        self.state = replace(
            self.state,
            engaged=True,
            last_message_at=self.now,
            last_spoke_at=self.now,
            spoke_last=True,
            character_turns=self.state.character_turns + 1,
        )

    # Each of these gives the reason that it stands in the way, or None.

    def muted(self) -> Reason | None:
        until = self.room.muted_until
        if until is None or until <= self.now:
            return None
        if until - self.now > _LONG_MUTE:
            return because("muted-long", time=f"{until.astimezone(self.room.zone):%Y-%m-%d %H:%M}")
        return because("muted", minutes=ceil((until - self.now) / timedelta(minutes=1)))

    def asleep(self) -> Reason | None:
        activity, until = self.phase
        if activity != "asleep":
            return None
        return because("asleep", time=f"{until:%H:%M}") if until else because("always-asleep")

    def dormant(self) -> Reason | None:
        span = timedelta(days=self.scene.dormant_days)
        seen = self.within(span, self.room.opened_at) or self.within(
            span, self.state.last_person_at
        )
        return None if seen else because("dormant")

    def waiting_for_person(self) -> Reason | None:
        limit = self.scene.max_character_turns
        if self.room.private or self.state.character_turns < limit:
            return None
        return because("characters-wait", limit=limit)

    def out_of(self, allowance: Allowance) -> Reason | None:
        scene = self.scene
        limit = {
            "talk": scene.active_talk_daily_max,
            "interject": scene.interject_daily_max,
            "judge": scene.judge_daily_max,
            "repeat": scene.repeat_daily_max,
            "opener": scene.proactive_daily_max,
            "later": scene.later_daily_max,
            "afterthought": scene.private_afterthought_daily_max
            if self.room.private
            else scene.active_chime_daily_max,
        }[allowance]
        spent = self._spent_today().get(allowance, 0)
        return because("quota-spent", limit=limit) if spent >= limit else None

    def disallowed(self, kind: TurnKind) -> Reason | None:
        """Whether this character ever takes such a turn, in this room and scene."""
        scene, private = self.scene, self.room.private
        if kind in ("reply", "banter"):
            return None
        if self.room.directed:
            return because("not-picked")
        if self.character.kind == "plain":
            return because("plain-preset")
        if private and kind == "opener":
            return because("private-chat")
        if private and kind in ("morning", "night") and not scene.private_greetings:
            return because("not-opted-in")
        may_speak_up = private or scene.proactive
        switched_on = {
            "follow": scene.active_follow,
            "join": scene.active_group_lines > 0,
            "interject": may_speak_up and scene.interject,
            "opener": may_speak_up and scene.proactive_opener,
            "later": may_speak_up and scene.later,
            "afterthought": scene.private_afterthought
            if private
            else may_speak_up and scene.active_chime,
        }.get(kind, may_speak_up and scene.greetings and scene.rhythm)
        return None if switched_on else because("switched-off")

    # The ways to conclude.

    def nothing(self, reason: Reason) -> Decision:
        return Decision(self.state, reason)

    def queue(self, reason: Reason, kind: TurnKind, due_at: datetime | None = None) -> Decision:
        """Plan a turn that answers no message, in place of any other of its kind."""
        turn = PlannedTurn(kind, due_at or self.now, due_at or self.now)
        return Decision(self.state, reason, "queue", frozenset({kind}), turn=turn)

    def _spent_today(self) -> dict[Allowance, int]:
        # A move to a time zone where it is still yesterday does not start a new day.
        day = self.state.day
        return dict(self.state.spent) if day and day >= self.local_now.date() else {}
