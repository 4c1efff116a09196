"""How much of a prompt repeats the start of the one before, which is what a provider can cache."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from zlib import crc32

_MARK = 8


def marks(texts: Sequence[str]) -> str:
    """All that needs keeping of a prompt's pieces to tell where the next one differs."""
    return "".join(f"{crc32(text.encode(errors='replace')):08x}" for text in texts)


@dataclass(frozen=True, slots=True)
class Reuse:
    characters: int
    #: The first piece that differs, and where in it. None if the earlier prompt is all repeated.
    piece: int | None
    offset: int = 0


def reuse(texts: Sequence[str], earlier_marks: str, earlier_texts: Mapping[int, str]) -> Reuse:
    """`earlier_texts` has those of the earlier pieces that were kept in full."""
    same = _shared(marks(texts), earlier_marks) // _MARK
    characters = sum(map(len, texts[:same]))
    if same in (len(texts), len(earlier_marks) // _MARK):
        return Reuse(characters, None)
    offset = _shared(texts[same], earlier_texts.get(same, ""))
    return Reuse(characters + offset, same, offset)


def _shared(one: str, other: str) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))
