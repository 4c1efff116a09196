"""Finds the protocol's tags in a reply, well formed or not."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_LONGEST = 400
_VALUE = r"""(?:"([^"]*)"|'([^']*)'|[“”]([^“”]*)[“”]|([^\s"'<>/]+))"""
_ATTRIBUTE = re.compile(rf"(?<![\w-])([\w-]+)\s*=\s*{_VALUE}")
_ANY_TAG = re.compile(rf"</?[^\W\d][\w-]{{0,40}}(?:[\s=][^<>]{{0,{_LONGEST}}})?/?(?:>|$)")
#: After "< ", only a complete tag is one: "x < energy" is a comparison.
_SPACE = rf" (?=/? ?[\w-]+(?: [\w-]+ ?=[^<>\n]{{0,{_LONGEST}}}| ?/? ?)>)"
_COMMENT = re.compile(r"<!.*?(?:-->|$)")
_LAST_CLOSING = re.compile(r"</([\w-]{0,40})>?\s*$")


class Tag(NamedTuple):
    name: str
    closing: bool
    #: What stands between the name and the bracket.
    inside: str
    start: int
    end: int

    @property
    def empty(self) -> bool:
        return self.inside.endswith("/")

    @property
    def attributes(self) -> dict[str, str]:
        return {name.lower(): "".join(value) for name, *value in _ATTRIBUTE.findall(self.inside)}

    def value(self, attribute: str) -> str:
        """The attribute, or whatever the model wrote in its place."""
        if found := self.attributes:
            return found.get(attribute, next(iter(found.values()))).strip()
        return self.inside.strip(" \t\n=:/\"'“”")


class TagSet:
    def __init__(self, names: Iterable[str]) -> None:
        known = sorted({name.lower() for name in names})
        name = rf"({'|'.join(map(re.escape, known))})(?![\w-])"
        # The closing bracket is optional: models forget it.
        self._tag = re.compile(
            rf"<(?:{_SPACE})?(/ ?)?{name}(?:([^<>\n]{{0,{_LONGEST}}})>|/?)", re.IGNORECASE
        )
        self._unended = re.compile(rf"< ?/? ?{name}[^<>\n]{{0,{_LONGEST}}}", re.IGNORECASE)
        self._starts = {
            f"{opener}{name}"[:length]
            for name in known
            for opener in ("<", "</", "</ ", "< ", "< /", "< / ")
            for length in range(1, len(opener + name) + 1)
        }

    def find(self, text: str) -> list[Tag]:
        return [
            Tag(found[2].lower(), bool(found[1]), (found[3] or "").strip(), *found.span())
            for found in self._tag.finditer(text)
        ]

    def without_cut_tag(self, text: str, *, finished: bool) -> str:
        """Drop a tag that the text ends in the middle of."""
        before, bracket, rest = text.rpartition("<")
        tail = bracket + rest
        if finished and tail[:2] in ("<", "< "):
            return text
        if tail.lower() in self._starts:
            return before
        # In a finished reply, words after a tag with no bracket are text; attributes are not.
        if self._unended.fullmatch(tail) and (not finished or "=" in tail):
            return before
        return text


def without_invented(line: str) -> str:
    """Drop the tags of a line that a model wrapped in an element of its own making.

    A tag in the middle of a sentence is more likely meant, and stays.
    """
    if line.lstrip().startswith("<"):
        return _ANY_TAG.sub("", _COMMENT.sub("", line))
    closing = _LAST_CLOSING.search(line)
    return line[: closing.start()] if closing and f"<{closing[1]}>" not in line else line
