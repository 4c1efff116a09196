"""Compares two readers' views of one message."""

from collections import Counter
from difflib import SequenceMatcher

import regex

_WORD = regex.compile(r"\w+|\p{So}")
_SIGN = regex.compile(r"[^\w\s]")
_PIECE = regex.compile(r"[A-Za-z0-9]+|.", regex.DOTALL)


def tells_more(text: str, other: str) -> bool:
    """Whether one view of a message has words that another lacks. Markup alone is no secret."""
    return text not in other and not Counter(_WORD.findall(text)) <= Counter(_WORD.findall(other))


def uncovers(written: str, then: str, now: str) -> bool:
    """Whether a view under new rules may show what the old ones took out of a message.

    Signs that were only markup stay out under a new style too, so they count only if they return.
    """
    if tells_more(written, then) and tells_more(now, then):
        return True
    return written not in then and bool(_signs_beyond(written, then) & _signs_beyond(now, then))


def _signs_beyond(text: str, other: str) -> Counter[str]:
    return Counter(_SIGN.findall(text)) - Counter(_SIGN.findall(other))


def shared_words(text: str, other: str) -> int:
    return len(set(_WORD.findall(text)) & set(_WORD.findall(other)))


def common_text(one: str, other: str) -> str:
    """The words that two views of a message share, so that neither gives away the other's gaps."""
    if one in other or other in one:
        return min(one, other, key=len)
    words = _PIECE.findall(one)
    blocks = SequenceMatcher(None, words, _PIECE.findall(other)).get_matching_blocks()
    return "".join("".join(words[block.a : block.a + block.size]) for block in blocks).strip()
