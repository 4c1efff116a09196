"""Finds names and phrases in what people type, in any script."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import regex

from sessions.speaking.core.events import Character

#: A letter or digit of a script that puts spaces between its words.
_SPACED = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]]"
_IS_SPACED = regex.compile(_SPACED, regex.V1)
_LINK = regex.compile(r"https?://[!-~]+|(?<=[a-z0-9])@[a-z0-9-]+\.[a-z][a-z.]+")
_AT = regex.compile(rf"(?<!{_SPACED})@\w", regex.V1)


class Mentions(NamedTuple):
    at_me: bool
    named_me: bool
    at_other: bool
    named_other: bool
    #: The text, folded, without this character's names.
    rest: str


def fold(text: str) -> str:
    """Remove differences of case, width and composition."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'").strip()


def find_mentions(text: str, character: Character, other_names: Iterable[str]) -> Mentions:
    mine = frozenset(map(fold, (character.name, *character.nicks)))
    ways: set[tuple[bool, bool]] = set()

    def note(found: regex.Match[str]) -> str:
        at, name = found["at"], found["phrase"]
        # A name of one character is part of too many words to count inside a sentence.
        around = found.string[max(found.start() - 1, 0) : found.end() + 1]
        if len(name) == 1 and not at and sum(map(str.isalnum, around)) > 1:
            return found[0]
        ways.add((name in mine, bool(at)))
        return " " if name in mine else found[0]

    everyone = mine | frozenset(map(fold, other_names))
    rest = _any_of(everyone).sub(note, _LINK.sub(" ", fold(text)))
    return Mentions(
        at_me=(True, True) in ways,
        named_me=(True, False) in ways,
        at_other=(False, True) in ways or bool(_AT.search(rest)),
        named_other=(False, False) in ways,
        rest=rest,
    )


def holds_any(text: str, phrases: Iterable[str], *, plurals: bool = False) -> bool:
    pattern = _any_of(frozenset(map(fold, phrases)), "(?:e?s)?" if plurals else "")
    return bool(pattern.search(_LINK.sub(" ", fold(text))))


@lru_cache(maxsize=512)
def _any_of(phrases: frozenset[str], ending: str = "") -> regex.Pattern[str]:
    """Matches the longest of the phrases, as whole words where their script has words."""

    def whole(phrase: str) -> str:
        before = f"(?<!{_SPACED})" if _IS_SPACED.match(phrase[0]) else ""
        after = f"{ending}(?!{_SPACED})" if _IS_SPACED.match(phrase[-1]) else ""
        return f"{before}{regex.escape(phrase)}{after}"

    choices = "|".join(map(whole, sorted(filter(None, phrases), key=len, reverse=True)))
    return regex.compile(f"(?P<at>@)?(?P<phrase>{choices or '(?!)'})", regex.V1)
