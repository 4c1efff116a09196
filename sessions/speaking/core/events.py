"""What happens in a chat, as one persona sees it."""

from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Literal, Self

from characters.core.presets import PresetText
from characters.core.rhythm import Greeting, Rhythm
from characters.core.scenes import PresetKind

TurnKind = Literal[
    "reply",  # it was called
    "follow",  # the person who called it went on
    "join",  # the room is lively
    "interject",  # a topic that it cares for
    "banter",  # another character named it, or the director chose it
    "afterthought",
    "opener",
    "later",
    "morning",
    "night",
]
Outcome = Literal["spoke", "silent", "failed", "stopped"]
Quotes = Literal["me", "other"] | None


@dataclass(frozen=True, slots=True)
class Character:
    name: str
    kind: PresetKind = "character"
    nicks: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    interests: tuple[str, ...] = ()
    mute_phrases: tuple[str, ...] = ()
    rhythm: Rhythm = field(default_factory=Rhythm)

    @classmethod
    def of(cls, name: str, preset: PresetText) -> Self:
        """The persona of this name. It answers to its preset's name as well."""
        return cls(
            name=name,
            kind=preset.kind,
            nicks=tuple(filter(None, (preset.name, *preset.nicks))),
            keywords=preset.keywords,
            interests=preset.interests,
            mute_phrases=preset.mute_phrases,
            rhythm=preset.rhythm,
        )


@dataclass(frozen=True, slots=True)
class Room:
    #: One person with one persona. Anything else is a group.
    private: bool
    people: int
    zone: tzinfo
    #: When a member last had the chat open.
    opened_at: datetime
    #: What everyone else is called, so that "@Lin Wei" does not call Lin.
    other_names: tuple[str, ...] = ()
    #: The end of this persona's mute here, whoever set it.
    muted_until: datetime | None = None
    #: A director or the people pick the speakers, so nobody speaks up unasked.
    directed: bool = False


@dataclass(frozen=True, slots=True)
class Event:
    room: Room


@dataclass(frozen=True, slots=True)
class PersonSpoke(Event):
    sender: str  # any stable id
    text: str
    quotes: Quotes = None
    may_reset: bool = True
    may_repeat: bool = True
    #: A director or the host picks the speakers, so only a mute phrase or /reset has an effect.
    directed: bool = False
    #: The turn that this persona is in the middle of.
    writing: TurnKind | None = None


@dataclass(frozen=True, slots=True)
class Withheld(Event):
    """A person wrote, but a chat rule hid the message from this persona or forbade an answer."""


@dataclass(frozen=True, slots=True)
class CharacterSpoke(Event):
    """Another character's whole turn. This persona's own is a `TurnEnded`."""

    text: str
    quotes: Quotes = None
    directed: bool = False


@dataclass(frozen=True, slots=True)
class Picked(Event):
    """The director, or a person, chose this persona to speak next."""

    by_person: bool = False


@dataclass(frozen=True, slots=True)
class GoOn(Event):
    """A person asked the characters to carry on among themselves."""


@dataclass(frozen=True, slots=True)
class Typing(Event):
    pass


@dataclass(frozen=True, slots=True)
class JudgeAnswered(Event):
    #: From 0 to 1, or None when the judge failed.
    score: float | None


@dataclass(frozen=True, slots=True)
class IdleCheck(Event):
    #: In this same check, the persona has broken the silence in another of the host's groups.
    opened_elsewhere: bool = False


@dataclass(frozen=True, slots=True)
class GreetingDue(Event):
    greeting: Greeting


@dataclass(frozen=True, slots=True)
class TurnStarting(Event):
    """A queued turn is about to run for the first time."""

    kind: TurnKind
    due_at: datetime


@dataclass(frozen=True, slots=True)
class TurnEnded(Event):
    kind: TurnKind
    outcome: Outcome
    #: The wait that the reply asked for in a later element.
    later_minutes: float | None = None
