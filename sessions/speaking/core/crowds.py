"""Made-up people for the simulator to put a character among."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from random import Random
from typing import Literal, NamedTuple

from sessions.speaking.core.events import Character

Pace = Literal["quiet", "lively"]


@dataclass(frozen=True, slots=True)
class Crowd:
    people: int
    conversations_a_day: int
    most_messages: int
    seconds_apart: int


class Message(NamedTuple):
    at: datetime
    sender: str
    text: str


CROWDS: dict[Pace, Crowd] = {"quiet": Crowd(3, 4, 8, 45), "lively": Crowd(6, 14, 40, 9)}
_NIGHT_SHARE = 0.15


def chatter(
    character: Character,
    crowd: Crowd,
    start: datetime,
    end: datetime,
    zone: tzinfo,
    dice: Random,
) -> Iterator[Message]:
    """Conversations at random times, most of them by day. They may overlap."""
    for _ in range((end - start).days * crowd.conversations_a_day):
        at = start + (end - start) * dice.random()
        while at.astimezone(zone).hour < 8 and dice.random() > _NIGHT_SHARE:
            at = start + (end - start) * dice.random()
        sender, text = 0, ""
        for _ in range(dice.randint(1, crowd.most_messages)):
            at += timedelta(seconds=dice.expovariate(1 / crowd.seconds_apart))
            sender = sender if dice.random() < 0.5 else dice.randrange(crowd.people)
            text = _next_text(character, text, dice)
            yield Message(at, f"person {sender + 1}", text)


def _next_text(character: Character, previous: str, dice: Random) -> str:
    """Numbers stand in for words, since no keyword or name should match by accident."""
    filler = f"#{dice.randrange(10**6)}"
    topics, hushes = character.keywords + character.interests, character.mute_phrases
    shares = (
        (f"@{character.name} {filler}", 10),
        (f"@someone {filler}", 6),
        (f"{dice.choice(topics)} {filler}" if topics else filler, 5),
        (f"@{character.name} {dice.choice(hushes)}" if hushes else filler, 0.3),
        (previous or filler, 2),
        (filler, 76.7),
    )
    return dice.choices([text for text, _ in shares], [share for _, share in shares])[0]
