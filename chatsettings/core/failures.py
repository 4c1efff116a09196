from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from chatsettings.core import limits
from rpstudio.problems import Problem, Refused
from rpstudio.problems import gettext_noop as _


class Failure(Refused):
    """One thing that cannot be read or worked out, and the offset where that shows."""

    def __init__(self, code: str, wording: str, at: int = 0, **blanks: object) -> None:
        self.problem = Problem(code, wording, blanks)
        self.at = at
        super().__init__(self.problem)

    def within(self, source: str) -> Problem:
        return self.problem.at(source, self.at)


def open_bracket(at: int) -> Failure:
    return Failure("syntax.open-bracket", _("This bracket is never closed."), at)


def too_deep(at: int, limit: int = limits.NESTING) -> Failure:
    wording = _("This is nested more than %(limit)s levels deep.")
    return Failure("syntax.too-deep", wording, at, limit=limit)


def open_quote(at: int) -> Failure:
    return Failure("syntax.open-quote", _("This quote is never closed."), at)


def too_long(limit: int) -> Failure:
    return Failure("too-long", _("This can hold %(limit)s characters at most."), limit=limit)


def warning(code: str, wording: str, **blanks: object) -> Problem:
    return Problem(code, wording, blanks, "warning")


def as_warning(problem: Problem) -> Problem:
    return replace(problem, severity="warning")


def for_trace(problem: Problem) -> dict[str, Any]:
    """JSON that keeps the wording and its blanks, so that each reader gets their own language."""
    return {**problem.as_json(), "wording": problem.wording, "blanks": dict(problem.blanks)}


def from_trace(failure: Mapping[str, Any]) -> Problem:
    return Problem(failure["code"], failure["wording"], failure["blanks"])


def excerpt(text: str, length: int = 40) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def nearest(typed: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    """What was probably meant by a word that nothing is called."""
    spellings = {word.lower(): word for word in known}
    found = get_close_matches(typed.lower(), spellings, 1, cutoff)
    return spellings[found[0]] if found else None
