"""A chat to play by hand, with a clock that the test moves and dice that it loads."""

from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from random import Random
from zoneinfo import ZoneInfo

from characters.core.rhythm import Hours, Rhythm
from characters.core.scenes import merge
from sessions.speaking.core import (
    Character,
    PersonSpoke,
    Room,
    SpeakingState,
    TurnEnded,
    TurnStarting,
    decide,
    next_idle_check,
    why_silent,
)

TOKYO = ZoneInfo("Asia/Tokyo")
WREN = Character(
    "Wren",
    nicks=("小鹪",),
    keywords=("clock", "猫"),
    interests=("tea",),
    mute_phrases=("hush", "别说话"),
    rhythm=Rhythm(
        sleep=(Hours(time(23), time(7, 30)),),
        busy=(Hours(time(9), time(11)),),
        morning=time(7, 30),
        night=time(22, 30),
    ),
)
WIN, LOSE = 0.0, 0.999


def tokyo(hour, minute=0, day=1):
    return datetime(2027, 3, day, hour, minute, tzinfo=TOKYO).astimezone(UTC)


class LoadedDice(Random):
    roll = LOSE

    def random(self):
        return self.roll


class Table:
    def __init__(self, character=WREN, *, private=False, now=None, others=(), **scene):
        self.character, self.scene, self.dice = character, merge(scene), LoadedDice()
        self.now, self.state, self.said = now or tokyo(13), SpeakingState(), 0
        self.room = Room(private, 1 if private else 3, TOKYO, self.now, others)

    def wait(self, **span):
        self.now += timedelta(**span)
        return self

    def happen(self, kind, *details, roll=LOSE, **named):
        self.dice.roll = roll
        event = kind(self.room, *details, **named)
        decision = decide(self.state, event, self.character, self.scene, self.now, self.dice)
        # Through JSON each time, as if the server had restarted.
        self.state = SpeakingState.from_json(decision.state.as_json())
        assert self.state == decision.state
        assert "%(" not in decision.reason.message() + decision.reason.remedy()
        if decision.mute_until:
            self.room = replace(self.room, muted_until=decision.mute_until)
        return decision

    def say(self, text=None, sender="ming", **named):
        self.said += 1
        return self.happen(PersonSpoke, sender, text or f"remark {self.said}", **named)

    def start(self, decision):
        self.now = max(self.now, decision.turn.due_at)
        return self.happen(TurnStarting, decision.turn.kind, decision.turn.due_at)

    def run(self, decision, outcome="spoke", **named):
        assert self.start(decision).action == "start"
        return self.happen(TurnEnded, decision.turn.kind, outcome, **named)

    def converse(self, **named):
        """Call the character and let it answer."""
        return self.run(self.say("@Wren hello"), **named)

    def next_check(self):
        return next_idle_check(self.state, self.room, self.character, self.scene, self.now)

    def why(self):
        return why_silent(self.state, self.room, self.character, self.scene, self.now).message()
