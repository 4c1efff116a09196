"""Plays a script against chat settings, with no model, on the code that runs live chats."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from pydantic import TypeAdapter

from chatsettings.core.checks import under
from chatsettings.core.documents import parse_setting
from chatsettings.core.failures import excerpt
from chatsettings.core.language.values import same
from chatsettings.core.patterns.matching import Budget
from chatsettings.core.rulebook import Rulebook
from chatsettings.core.shapes import read_as
from chatsettings.core.stage import Result, Script, Stage
from rpstudio.problems import Problem, Refused, refuse_errors
from rpstudio.problems import gettext_noop as _

_SCRIPT = TypeAdapter(Script)


@dataclass(frozen=True, slots=True)
class Mismatch:
    #: Counted from 0.
    step: int
    path: str
    expected: object
    found: object

    @property
    def problem(self) -> Problem:
        expected, found = (
            excerpt(json.dumps(value, ensure_ascii=False), 500)
            for value in (self.expected, self.found)
        )
        blanks = {"expected": expected, "found": found}
        wording = _("Expected %(expected)s, but found %(found)s.")
        return Problem(
            "rehearsal.mismatch", wording, blanks, path=f"steps[{self.step}].{self.path}"
        )


@dataclass(frozen=True, slots=True)
class Rehearsed:
    results: list[Result]
    mismatches: list[Mismatch]


def rehearse(
    document: object, now: datetime, book: Rulebook | None = None, budget: Budget | None = None
) -> Rehearsed:
    """`now` serves a script that gives none, and `book` takes the place of its settings."""
    script, book = _read(document, book)
    stage = Stage(book, script, script.now or now)
    results = []
    for step in script.steps:
        if budget and budget.is_spent:
            wording = _("This rehearsal takes too long. Shorten it, or mend its slow rules.")
            raise Refused(Problem("rehearsal.too-slow", wording))
        results.append(stage.play(step))
    found = [
        mismatch
        for index, (step, result) in enumerate(zip(script.steps, results, strict=True))
        for mismatch in mismatches(index, step.expect or {}, result)
    ]
    return Rehearsed(results, found)


def mismatches(step: int, expect: Result, result: Result) -> Iterator[Mismatch]:
    for path, expected, found in _differences("", expect, result):
        yield Mismatch(step, path.removeprefix("."), expected, found)


def _read(document: object, book: Rulebook | None) -> tuple[Script, Rulebook]:
    script = read_as(_SCRIPT, document)
    settings, problems = [], list(_casting_errors(script))
    for index, source in enumerate(() if book else script.settings):
        try:
            settings.append(parse_setting(source))
        except Refused as refusal:
            problems += under(f"settings[{index}]", refusal.problems)
    refuse_errors(problems)
    return script, book or Rulebook(settings)


def _casting_errors(script: Script) -> Iterator[Problem]:
    for index, step in enumerate(script.steps):
        path = f"steps[{index}]"
        if sum(action is not None for action in (step.say, step.set, step.request, step.undo)) != 1:
            wording = _("A step holds exactly one of say, set, request and undo.")
            yield Problem("rehearsal.bad-step", wording, path=path)
        speakers = [script.user, *script.characters, "system"]
        for key, name, cast in (
            ("by", step.by, speakers),
            ("request", step.request, script.characters),
        ):
            if name is not None and name not in cast:
                wording = _("%(name)s is not one of %(cast)s.")
                blanks = {"name": excerpt(name), "cast": ", ".join(cast)}
                yield Problem("rehearsal.unknown-name", wording, blanks, path=f"{path}.{key}")


def _differences(
    path: str, expected: object, found: object
) -> Iterator[tuple[str, object, object]]:
    """An object is compared on the keys that it lists; a list item by item, and by its length."""
    if isinstance(expected, dict) and isinstance(found, dict):
        for key, value in expected.items():
            if key in found:
                yield from _differences(f"{path}.{key}", value, found[key])
            else:
                yield path, {key: value}, sorted(found)
    elif isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        for index, pair in enumerate(zip(expected, found, strict=True)):
            yield from _differences(f"{path}[{index}]", *pair)
    elif isinstance(expected, float) and isinstance(found, float):
        if not math.isclose(expected, found, rel_tol=1e-12):
            yield path, expected, found
    elif not same(expected, found):
        yield path, expected, found
