"""Cuts a preset's body at its directives."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from characters.core.frontmatter import Document

SectionName = Literal["persona", "style", "example", "context"]

DIRECTIVES: dict[str, SectionName] = {"style": "style", "example": "example", "context": "context"}
_DIRECTIVE = re.compile(r"<!--\s{0,20}[@＠]([^<>\n]{0,80}?)\s{0,20}-->")


class Piece(NamedTuple):
    section: SectionName
    #: Offsets in the file: of the directive, and of the text that follows it.
    directive: int
    start: int
    end: int


def directives(document: Document) -> Iterator[tuple[str, re.Match[str]]]:
    for found in _DIRECTIVE.finditer(document.source, document.body_start):
        yield found[1].strip().lower(), found


def pieces(document: Document) -> Iterator[Piece]:
    piece = Piece("persona", document.body_start, document.body_start, len(document.source))
    for name, found in directives(document):
        if name in DIRECTIVES:
            yield piece._replace(end=found.start())
            piece = Piece(DIRECTIVES[name], found.start(), found.end(), piece.end)
    yield piece


def section_texts(document: Document) -> dict[SectionName, str]:
    """A directive that is given again adds to its section."""
    parts: dict[SectionName, list[str]] = {"persona": [], "style": [], "example": [], "context": []}
    for piece in pieces(document):
        parts[piece.section].append(document.source[piece.start : piece.end].strip())
    return {name: "\n\n".join(filter(None, texts)) for name, texts in parts.items()}
