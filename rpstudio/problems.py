"""What is wrong with something a person wrote or uploaded: where, why, and what to do about it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

Translate = Callable[[str], str]


def gettext_noop(wording: str) -> str:
    """Mark wording for `makemessages` in a core, which cannot import Django's marker."""
    return wording


@dataclass(frozen=True, slots=True)
class Problem:
    code: str
    #: English with `%(name)s` blanks. It is filled in last, so that it can be translated first.
    wording: str
    blanks: Mapping[str, object] = field(default_factory=dict)
    severity: Literal["error", "warning"] = "error"
    path: str | None = None
    #: Counted from 1, within the value that `path` names, or else within the file.
    line: int | None = None
    column: int | None = None

    def message(self, translate: Translate = str) -> str:
        return translate(self.wording) % self.blanks

    def at(self, source: str, offset: int) -> Self:
        line = source.count("\n", 0, offset) + 1
        return replace(self, line=line, column=offset - source.rfind("\n", 0, offset))

    def under(self, parent: str) -> Self:
        """The same problem, seen from the object that holds the value."""
        joint = "." if self.path and not self.path.startswith("[") else ""
        return replace(self, path=f"{parent}{joint}{self.path or ''}")

    def as_json(self, translate: Translate = str) -> dict[str, Any]:
        place = {"path": self.path, "line": self.line, "column": self.column}
        return {
            "severity": self.severity,
            "code": self.code,
            "message": self.message(translate),
            **{key: value for key, value in place.items() if value is not None},
        }


class Refused(Exception):
    """The input cannot be used, for every one of these reasons. Nothing was changed."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__("; ".join(problem.message() for problem in problems))
        self.problems = problems


def refuse_errors(problems: Iterable[Problem]) -> list[Problem]:
    """Raise all the problems if any is an error. Otherwise return them: they are warnings."""
    found = list(problems)
    if any(problem.severity == "error" for problem in found):
        raise Refused(*found)
    return found
