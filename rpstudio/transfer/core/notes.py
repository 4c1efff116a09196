"""Collects what an import approximated or left out, one line for each reason."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from chatsettings.core import limits
from chatsettings.core.failures import as_warning, excerpt
from rpstudio.problems import Problem

#: A problem's code starts with the heading that a report files it under.
APPROXIMATED, LEFT_OUT = "approximated.", "left-out."
NAMED = 8


class Notes:
    def __init__(self) -> None:
        self._subjects: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        self._problems: list[Problem] = []

    def remark(self, code: str, wording: str, subject: object = "") -> None:
        """The wording's `%(names)s` lists every subject that was given with it."""
        self._subjects[code, wording][excerpt(str(subject))] = None

    def approximated(self, code: str, wording: str, subject: object = "") -> None:
        self.remark(APPROXIMATED + code, wording, subject)

    def left_out(self, code: str, wording: str, subject: object = "") -> None:
        self.remark(LEFT_OUT + code, wording, subject)

    def warn(self, problems: Iterable[Problem], heading: str = "") -> None:
        for problem in islice(problems, limits.PROBLEMS - len(self._problems)):
            self._problems.append(replace(as_warning(problem), code=heading + problem.code))

    def __iter__(self) -> Iterator[Problem]:
        for (code, wording), subjects in self._subjects.items():
            names = ", ".join(islice(subjects, NAMED))
            if len(subjects) > NAMED:
                names += f" … (+{len(subjects) - NAMED})"
            yield Problem(code, wording, {"names": names}, "warning")
        yield from self._problems
