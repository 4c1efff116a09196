"""A setting's entries are read and checked one by one, and kept by what they say.

So after an edit, only the entry that changed is compiled again.
"""

from collections.abc import Iterator
from copy import deepcopy
from itertools import islice
from threading import Lock

from cachetools import LRUCache, cached

from chatsettings.core import checks, limits
from chatsettings.core.failures import Failure
from chatsettings.core.schema import ENTRY_WEIGHT, Injection, Part, Rule
from chatsettings.core.shapes import read_part
from rpstudio.problems import Problem

#: The cache holds about this many characters of source.
CAPACITY = 40_000_000
PIECE_WEIGHT = 50


class ReadEntry:
    def __init__(self, kind: type[Part], data: object) -> None:
        self.part, self._misshapen = read_part(kind, deepcopy(data))
        #: Its size once compiled. Compiling stops where no setting could hold it.
        self.pieces = 0
        for size in _sizes(self.part):
            self.pieces += size
            if self.pieces > limits.SETTING_PIECES:
                break
        self.weight = ENTRY_WEIGHT + len(repr(data)) + PIECE_WEIGHT * self.pieces
        self._found: dict[str, tuple[frozenset[str], list[Problem]]] = {}

    def problems(self, severity: str, fields: frozenset[str]) -> list[Problem]:
        """Its errors, or its warnings, in a setting that has these fields."""
        known = self._found.get(severity)
        if known is None or known[0] != fields:
            found = (
                self._errors(fields) if severity == "error" else checks.warnings(self.part, fields)
            )
            known = self._found[severity] = fields, list(islice(found, limits.PROBLEMS))
        return known[1]

    def _errors(self, fields: frozenset[str]) -> Iterator[Problem]:
        yield from self._misshapen
        if None not in (wrong := {fault.path for fault in self._misshapen}):
            yield from (one for one in checks.errors(self.part, fields) if one.path not in wrong)


@cached(
    LRUCache(CAPACITY, getsizeof=lambda entry: entry.weight),
    key=lambda kind, data: (kind, repr(data)),
    lock=Lock(),
)
def read_entry(kind: type[Part], data: object) -> ReadEntry:
    return ReadEntry(kind, data)


def _sizes(part: Part) -> Iterator[int]:
    """Each thing is compiled only when the caller reads on to it."""
    yield from (template.size for _key, template, _place in checks.templates_of(part))
    if isinstance(part, Injection):
        keys = (*(part.keys or ()), *part.secondary_keys)
        yield sum(len(key) if "/" in key else 1 for key in keys)
        yield sum(key.pattern.size for key in (*part.primary, *part.secondary) if key.pattern)
    if isinstance(part, Rule | Injection):
        try:
            test = part.pattern if isinstance(part, Rule) else part.test
        except Failure:
            yield len(part.search if isinstance(part, Rule) else part.condition)
        else:
            yield test.size if test else 0
