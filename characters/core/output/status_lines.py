"""Reads `key: value` lines, and the shapes that models write in their place."""

import re

from characters.core.status import StatusLine

_KEY = r"""["'*]*([^\W\d][\w-]{0,39})["'*]*"""
_LINE = re.compile(rf"[-*•\s{{]*{_KEY}(?:\s*[:：=]\**|\s+(?=[+-]\d))(.*)")
_NEXT_PAIR = re.compile(rf"[,;，；|]\s*(?={_KEY}\s*[:：=])")
_CHILD = re.compile(r"<([\w-]{1,40})>([^<>]*)</\1>")
_NOTE = re.compile(r"[(（][^()（）]*[)）]")
#: Two Chinese characters count as a word.
_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|[^\s\u3400-\u9fff]+")
_SIGNED = re.compile(r"[+-] ?\d")
_MOST_WORDS = 3


def status_line(line: str, who: str = "") -> StatusLine | None:
    found = _LINE.fullmatch(line.strip())
    return found and StatusLine(found[1], found[2].strip(" \t\"'“”,;}"), who)


def status_lines(body: str, who: str = "", keys: frozenset[str] = frozenset()) -> list[StatusLine]:
    """Every line of a status element. A line holding several of `keys` is read as several."""
    return [
        status_line(pair, who) or StatusLine("", pair.strip(), who)
        for line in _CHILD.sub(r"\n\1: \2\n", body).splitlines()
        for pair in _pairs(line, keys)
        if pair.strip(" \t{}")
    ]


def is_sentence(value: str) -> bool:
    """Whether the words after a key read as speech, and not as a value."""
    return not _SIGNED.match(value) and len(_WORD.findall(_NOTE.sub("", value))) > _MOST_WORDS


def _pairs(line: str, keys: frozenset[str]) -> list[str]:
    cuts = [cut for cut in _NEXT_PAIR.finditer(line) if cut[1].lower() in keys]
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(line)]
    return [line[start:end] for start, end in zip(starts, ends, strict=True)]
