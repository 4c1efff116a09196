"""What the speaking rules remember about one persona in one session. It holds no chat text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Literal

from pydantic import TypeAdapter

from sessions.speaking.core.events import TurnKind
from sessions.speaking.core.reasons import Reason

Allowance = Literal["talk", "interject", "judge", "repeat", "afterthought", "opener", "later"]


@dataclass(frozen=True, slots=True)
class Line:
    """A person's recent message in a group."""

    at: datetime
    sender: str
    #: Of a text short enough to repeat.
    checksum: int | None = None
    repeated: bool = False


@dataclass(frozen=True, slots=True)
class Follow:
    """The one-to-one conversation that a call opened."""

    person: str
    until: datetime
    messages: int = 0


@dataclass(frozen=True, slots=True)
class PlannedTurn:
    kind: TurnKind
    due_at: datetime
    #: More messages and typing put the turn off, but never past this.
    deadline: datetime


@dataclass(frozen=True, slots=True)
class SpeakingState:
    #: It has been called here, or has spoken.
    engaged: bool = False
    last_message_at: datetime | None = None
    last_person_at: datetime | None = None
    last_spoke_at: datetime | None = None
    spoke_last: bool = False
    #: Both count from the last message of a person.
    character_turns: int = 0
    afterthoughts: int = 0
    lines: tuple[Line, ...] = ()
    follow: Follow | None = None
    #: Draws lost in a row.
    misses: int = 0
    #: The answer that is queued and has not started.
    batch: PlannedTurn | None = None
    last_check_at: datetime | None = None
    last_opener_at: datetime | None = None
    last_judge_at: datetime | None = None
    day: date | None = None
    spent: Mapping[Allowance, int] = field(default_factory=dict)
    greeted: Mapping[str, date] = field(default_factory=dict)
    #: What became of the last thing that it might have answered.
    last_reason: Reason | None = None

    def as_json(self) -> dict[str, Any]:
        return _JSON.dump_python(self, mode="json", exclude_defaults=True)

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "SpeakingState":
        return _JSON.validate_python(stored)


_JSON = TypeAdapter(SpeakingState)
