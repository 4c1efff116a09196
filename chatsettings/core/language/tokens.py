"""Cuts a template into tokens. It never fails: what it cannot read is a `mistake` token."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, cast

from chatsettings.core import limits

Kind = Literal[
    "text", "capture", "open", "close", "keyword", "name", "number", "string", "operator", "mistake"
]

TAG_KEYWORDS = ("if", "elseif", "else", "end", "when", "expr", "set", "command")
CONSTANTS = {"true": True, "false": False, "null": None}

#: Of three braces in a row, the first is text.
OPEN = re.compile(r"\{\{(?!\{)")
CAPTURE = re.compile(r"\$(?:\$|[0-9]+)")
INSIDE = re.compile(
    r"""(?P<close>\}\}) | (?P<open>\{\{)
      | (?P<number>[0-9]+(?:\.[0-9]+)?|\.[0-9]+)
      | (?P<name>[^\W\d]\w*)
      | (?P<string>"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+')
      | (?P<operator>&&|\|\||[=!<>]=|[-+*/()<>!=,])
      | (?P<mistake>\$[0-9]+|\S)""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    kind: Kind
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def tokenize(source: str, *, captures: bool = False) -> Iterator[Token]:
    """`captures` says whether `$1` and `$$` mean anything where this template stands."""
    position = mistakes = 0
    # An unclosed quote is searched for to the very end, so their number has to be bounded.
    while mistakes < limits.PROBLEMS and (opening := OPEN.search(source, position)):
        yield from _text(source, position, opening.start(), captures)
        yield Token("open", "{{", opening.start())
        position = opening.end()
        for token in tokenize_expression(source, position):
            if token.kind == "open" or mistakes == limits.PROBLEMS:
                break
            yield token
            position = token.end
            mistakes += token.kind == "mistake"
            if token.kind == "close":
                break
    yield from _text(source, position, len(source), captures)


def tokenize_expression(source: str, start: int = 0) -> Iterator[Token]:
    for found in INSIDE.finditer(source, start):
        kind, word = cast(Kind, found.lastgroup), found[0].lower()
        if kind == "name" and (word in TAG_KEYWORDS or word in CONSTANTS):
            kind = "keyword"
        yield Token(kind, found[0], found.start())


def _text(source: str, start: int, end: int, captures: bool) -> Iterator[Token]:
    for found in CAPTURE.finditer(source, start, end) if captures else ():
        if start < found.start():
            yield Token("text", source[start : found.start()], start)
        yield Token("capture", found[0], found.start())
        start = found.end()
    if start < end:
        yield Token("text", source[start:end], start)
