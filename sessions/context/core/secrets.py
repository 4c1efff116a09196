from collections import Counter

import regex

_WORD = regex.compile(r"\w+|\p{So}")


def tells_more(text: str, other: str) -> bool:
    """Whether one view of a message has words that another lacks. Markup alone is no secret."""
    return text not in other and not Counter(_WORD.findall(text)) <= Counter(_WORD.findall(other))


def shared_words(text: str, other: str) -> int:
    return len(set(_WORD.findall(text)) & set(_WORD.findall(other)))
