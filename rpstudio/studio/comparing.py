"""Shows content, and what changed in it, to someone who does not read JSON."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice, takewhile
from typing import Any, Literal, NamedTuple

from django.utils.translation import gettext as _

CONTEXT = 3
#: Past this many changed lines on a side, matching them up would take too long to be worth it.
MATCHED_LINES = 3_000
SHOWN_LINES = 6_000


class Line(NamedTuple):
    kind: Literal["same", "removed", "added", "gap"]
    text: str = ""


def outline(value: Any, indent: str = "") -> Iterator[str]:
    match value:
        case dict():
            for key, item in sorted(value.items()):
                yield from _entry(f"{indent}{key}:", item, indent)
        case list():
            for item in value:
                yield from _entry(f"{indent}•", item, indent)
        case bool():
            yield indent + (_("yes") if value else _("no"))
        case None:
            return
        case _:
            yield from (indent + line for line in str(value).splitlines())


def _entry(head: str, value: Any, indent: str) -> Iterator[str]:
    lines = list(outline(value, f"{indent}  "))
    yield from [f"{head} {lines[0].lstrip()}"] if len(lines) == 1 else [head, *lines]


def compare(old: Any, new: Any) -> list[Line]:
    """The changed lines of two values' outlines, with a few lines around them."""
    return list(islice(_changes(list(outline(old)), list(outline(new))), SHOWN_LINES))


def _changes(old: list[str], new: list[str]) -> Iterator[Line]:
    start = max(_alike(old, new) - CONTEXT, 0)
    old, new = old[start:], new[start:]
    if end := max(_alike(old[::-1], new[::-1]) - CONTEXT, 0):
        old, new = old[:-end], new[:-end]
    groups: Any = [[("replace", 0, len(old), 0, len(new))]]
    if min(len(old), len(new)) <= MATCHED_LINES or len(set(old) ^ set(new)) <= MATCHED_LINES:
        groups = SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT)
    for index, group in enumerate(groups):
        if index:
            yield Line("gap")
        for change, old_from, old_to, new_from, new_to in group:
            if change == "equal":
                yield from (Line("same", text) for text in old[old_from:old_to])
            else:
                yield from (Line("removed", text) for text in old[old_from:old_to])
                yield from (Line("added", text) for text in new[new_from:new_to])


def _alike(old: list[str], new: list[str]) -> int:
    pairs = zip(old, new, strict=False)
    return sum(1 for _pair in takewhile(lambda pair: pair[0] == pair[1], pairs))
