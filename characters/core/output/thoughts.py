"""Takes a model's thinking out of its answer."""

import re
from typing import NamedTuple

from characters.core.output.tags import TagSet

_STRAY = re.compile(r"< ?/ ?message ?>\s*< ?/ ?think ?>\s*\Z")


class Parted(NamedTuple):
    answer: str
    thoughts: list[str]
    #: Everything after a think tag that was never closed.
    unclosed: str


def part_thoughts(text: str, think_tags: TagSet) -> Parted:
    answer: list[str] = []
    thoughts: list[str] = []
    position, tags = 0, think_tags.find(text)
    # Some chat templates supply the opening tag. A stray closing tag at the very end is different.
    thinking = bool(tags) and tags[0].closing and not _STRAY.search(text)
    for tag in tags:
        ends_thought = tag.closing and thinking
        if thinking and not ends_thought:
            continue
        (thoughts if ends_thought else answer).append(text[position : tag.start])
        position, thinking = tag.end, not (tag.closing or tag.empty)
    if thinking:
        return Parted("".join(answer), thoughts, text[position:])
    return Parted("".join(answer) + text[position:], thoughts, "")
