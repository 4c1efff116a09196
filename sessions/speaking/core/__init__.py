"""The speaking rules: when a character answers, joins in, speaks up or keeps quiet."""

from sessions.speaking.core.events import (
    Character,
    CharacterSpoke,
    Event,
    GoOn,
    GreetingDue,
    IdleCheck,
    JudgeAnswered,
    Outcome,
    PersonSpoke,
    Picked,
    Room,
    TurnEnded,
    TurnKind,
    TurnStarting,
    Typing,
    Withheld,
)
from sessions.speaking.core.notices import turn_notice
from sessions.speaking.core.openers import check_began
from sessions.speaking.core.reasons import Reason, because
from sessions.speaking.core.rules import decide, next_greeting, next_idle_check, why_silent
from sessions.speaking.core.situation import ANSWERS, OWED, Decision
from sessions.speaking.core.state import PlannedTurn, SpeakingState

__all__ = [
    "ANSWERS",
    "OWED",
    "Character",
    "CharacterSpoke",
    "Decision",
    "Event",
    "GoOn",
    "GreetingDue",
    "IdleCheck",
    "JudgeAnswered",
    "Outcome",
    "PersonSpoke",
    "Picked",
    "PlannedTurn",
    "Reason",
    "Room",
    "SpeakingState",
    "TurnEnded",
    "TurnKind",
    "TurnStarting",
    "Typing",
    "Withheld",
    "because",
    "check_began",
    "decide",
    "next_greeting",
    "next_idle_check",
    "turn_notice",
    "why_silent",
]
