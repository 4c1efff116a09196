"""Cuts a document into pieces, at the most natural break that keeps each within a size."""

import re
from collections.abc import Iterator

PASSAGE_CHARACTERS = 700

_HEADING = re.compile(r"^#{1,6}[ \t]+(\S.{0,199})$", re.MULTILINE)
#: Best first: a heading, a paragraph, a sentence, a line, a word.
_BREAKS = [re.compile(p) for p in (r"\n(?=#)", r"\n\s*?\n", r"[.!?]\s|[。！？]”?", r"\n", r"\s|，")]


def pieces(text: str, size: int) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + size
        if end < len(text):
            ends = ([m.end() for m in at.finditer(text, start + size // 2, end)] for at in _BREAKS)
            end = next((found[-1] for found in ends if found), end)
        if piece := text[start:end].strip():
            yield piece
        start = end


def passages(text: str) -> Iterator[tuple[str, str]]:
    """Each passage, after the Markdown heading that it is under."""
    parts = ["", *_HEADING.split(text)]
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        heading = heading.rstrip("# ")
        # A heading with nothing under it may be all that the writer had to say.
        for piece in pieces(body.strip() or heading, PASSAGE_CHARACTERS):
            yield heading, piece
