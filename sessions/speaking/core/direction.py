"""What a director is asked, and what is made of its answer."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from pydantic import BaseModel, ValidationError, field_validator

from sessions.speaking.core.events import Character
from sessions.speaking.core.mentions import find_mentions, fold

_LONG_AGO = datetime.min.replace(tzinfo=UTC)
#: A call stands for this many messages.
_CALLS_LAST = 12


class Candidate(NamedTuple):
    """A character who is free to speak."""

    seat_id: int
    character: Character
    last_spoke_at: datetime | None = None


class Said(NamedTuple):
    """A message as the director reads it."""

    text: str
    by_person: bool = True
    seat_id: int | None = None
    quoted_seat_id: int | None = None


@dataclass(frozen=True, slots=True)
class Cue:
    #: Seat ids, in the order of speaking.
    speakers: tuple[int, ...] = ()
    narration: str = ""
    patch: Mapping[str, object] = field(default_factory=dict)


class _Answer(BaseModel):
    speakers: list[str]
    narration: str | None = None
    state: dict[str, object] | None = None

    @field_validator("speakers", mode="before")
    @classmethod
    def _one_or_none(cls, speakers: object) -> object:
        return [speakers] if isinstance(speakers, str) and speakers else speakers or []


def instructions(*, may_patch: bool) -> str:
    keys = [
        '"speakers": the names of the characters who speak next, in order. Usually one. Whoever '
        "was just addressed should answer. Use [] when it is a person's turn.",
        '"narration": a sentence or two, in the language of the chat, when something happens that '
        'no character would say. Everyone reads it. Usually "". Never speak or act for anyone.',
    ]
    if may_patch:
        keys.append('"state": the new values of the fields that the latest events changed, or {}.')
    return "\n".join(
        [
            "You direct a role-play among people and characters. You are none of them.",
            "After reading the chat, answer with one JSON object that has these keys:",
            *(f"- {key}" for key in keys),
        ]
    )


def question(candidates: Sequence[Candidate], most: int, state: Mapping[str, object]) -> str:
    names = json.dumps([each.character.name for each in candidates], ensure_ascii=False)
    lines = [f"State: {json.dumps(state, ensure_ascii=False)}"] if state else []
    return "\n".join([*lines, f"Choose at most {most} of {names}. Answer in JSON."])


def read_cue(answer: str, candidates: Sequence[Candidate]) -> Cue | None:
    """None when the answer is of no use: not the object asked for, or naming only strangers."""
    try:
        read = _Answer.model_validate_json(answer)
    except ValidationError:
        return None
    seats = {fold(nick): each.seat_id for each in candidates for nick in each.character.nicks}
    seats |= {fold(each.character.name): each.seat_id for each in candidates}
    names = (fold(name).removeprefix("@") for name in read.speakers)
    speakers = tuple(dict.fromkeys(seats[name] for name in names if name in seats))
    if read.speakers and not speakers:
        return None
    return Cue(speakers, (read.narration or "").strip(), read.state or {})


def fallback(said: Sequence[Said], candidates: Sequence[Candidate], names: Sequence[str]) -> Cue:
    """Without the director: whoever is owed an answer, or else whoever has waited longest.

    In a room, several people may each have called somebody. `names` are everyone's in the chat.
    """
    owed: list[int] = []
    spoke_since: set[int] = set()
    for age, line in enumerate(reversed(said[-_CALLS_LAST:])):
        if line.seat_id:
            spoke_since.add(line.seat_id)
        if line.by_person or age == 0:
            # A name in passing is no call once the characters have gone on without it.
            called = _called(line, candidates, names, in_passing=age == 0 or not spoke_since)
            owed[:0] = [seat_id for seat_id in called if seat_id not in spoke_since]
    return Cue(tuple(dict.fromkeys(owed))) if owed else longest_waiting(candidates)


def _called(
    line: Said, candidates: Sequence[Candidate], names: Sequence[str], *, in_passing: bool
) -> Sequence[int]:
    others = [each for each in candidates if each.seat_id != line.seat_id]
    found = [(each, find_mentions(line.text, each.character, names)) for each in others]
    return (
        [each.seat_id for each, how in found if how.at_me]
        or longest_waiting([each for each, how in found if in_passing and how.named_me]).speakers
        or [each.seat_id for each in others if each.seat_id == line.quoted_seat_id]
    )


def longest_waiting(candidates: Sequence[Candidate]) -> Cue:
    waiting = sorted(candidates, key=lambda each: each.last_spoke_at or _LONG_AGO)
    return Cue(tuple(each.seat_id for each in waiting[:1]))
