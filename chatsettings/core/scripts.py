"""Rehearsals as the studio keeps them: what was said, and what is expected to come of it.

A creator says and edits. As in a live chat, a character's message comes after a request for it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, Field, TypeAdapter

from chatsettings.core import limits
from chatsettings.core.patterns.matching import Budget
from chatsettings.core.rehearsal import Mismatch, mismatches, rehearse
from chatsettings.core.rulebook import Rulebook
from chatsettings.core.shapes import read_as
from chatsettings.core.stage import Result

#: The parts of a result that a saved rehearsal holds the setting to.
EXPECTED = ("stored", "stop", "views", "state", "injections")

CastName = Annotated[str, Field(min_length=1, max_length=100)]


class Line(BaseModel):
    """A message, or with `set`, an edit."""

    say: str | None = None
    by: str | None = None
    set: dict[str, Any] | None = None
    random: float = 0.5
    expect: dict[str, Any] = {}


class Rehearsal(BaseModel):
    name: Annotated[str, Field(max_length=100)] = ""
    user: CastName
    characters: Annotated[list[CastName], Field(min_length=1, max_length=8)]
    now: AwareDatetime | None = None
    language: str = "en"
    steps: Annotated[list[Line], Field(max_length=limits.REHEARSAL_STEPS)] = []


_SAVED = TypeAdapter(Annotated[list[Rehearsal], Field(max_length=limits.REHEARSALS)])


def read_saved(data: object) -> list[Rehearsal]:
    return read_as(_SAVED, data)


@dataclass(frozen=True, slots=True)
class Played:
    line: Line
    #: For a character's message, it also holds the `injections` of its request.
    result: Result
    #: The fields' values before it.
    before: Result
    mismatches: list[Mismatch]


@dataclass(frozen=True, slots=True)
class Performance:
    lines: list[Played]
    #: What each character's next request would come to.
    next_requests: dict[str, Result]
    #: The rehearsal, expecting just what happened.
    recording: Rehearsal

    @property
    def mismatches(self) -> list[Mismatch]:
        return [mismatch for played in self.lines for mismatch in played.mismatches]


def perform(rehearsal: Rehearsal, book: Rulebook, now: datetime, budget: Budget) -> Performance:
    """Raises `Refused` if it cannot be played."""
    rehearsal = rehearsal.model_copy(update={"now": rehearsal.now or now})
    script = rehearsal.model_dump(mode="json") | {"steps": list(_steps(rehearsal))}
    results = iter(rehearse(script, now, book, budget).results)
    lines: list[Played] = []
    state = next(results)["state"]
    for line in rehearsal.steps:
        request = next(results) if line.by in rehearsal.characters else {}
        result = request | next(results)
        found = mismatches(len(lines), line.expect, result)
        lines.append(Played(line, result, state, list(found)))
        state = result["state"]
    steps = [
        one.line.model_copy(
            update={"expect": {k: one.result[k] for k in EXPECTED if k in one.result}}
        )
        for one in lines
    ]
    next_requests = dict(zip(rehearsal.characters, results, strict=True))
    return Performance(lines, next_requests, rehearsal.model_copy(update={"steps": steps}))


def _steps(rehearsal: Rehearsal) -> Iterator[dict[str, Any]]:
    yield {"set": {}}  # Its result is the opening state.
    for line in rehearsal.steps:
        if line.by in rehearsal.characters:
            yield {"request": line.by, "random": line.random}
        yield line.model_dump(exclude={"expect"})
    # A request that fails uses nothing up, so each of these sees the same state.
    yield from ({"request": name, "fails": True} for name in rehearsal.characters)
