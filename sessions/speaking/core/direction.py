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


class Candidate(NamedTuple):
    """A character who is free to speak."""

    seat_id: int
    character: Character
    last_spoke_at: datetime | None = None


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


def named_in(text: str, candidates: Sequence[Candidate], names: Sequence[str]) -> list[Candidate]:
    """Those whom the text calls with an @, or else by name. `names` are everyone's in the chat."""
    found = [(each, find_mentions(text, each.character, names)) for each in candidates]
    return [each for each, how in found if how.at_me] or [
        each for each, how in found if how.named_me
    ]


def longest_waiting(candidates: Sequence[Candidate]) -> Cue:
    waiting = sorted(candidates, key=lambda each: each.last_spoke_at or _LONG_AGO)
    return Cue(tuple(each.seat_id for each in waiting[:1]))
