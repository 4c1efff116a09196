"""Cuts text into the terms that an index holds.

Words are stemmed. Scripts that put no spaces between words are indexed by each character and each
pair of characters, which needs no dictionary and so knows invented names as well as real ones.
"""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex
from Stemmer import Stemmer

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_WORD = rf"{_LETTER}(?:{_LETTER}|\p{{M}}|['’](?={_LETTER})){{0,39}}|\p{{Emoji_Presentation}}"
_PIECE = regex.compile(rf"([{_UNSPACED}]+)|{_WORD}", regex.VERSION1)
_NOT_KEPT = regex.compile(r"['’]s$|[^\p{L}\p{N}\p{Mc}\p{Emoji_Presentation}]")

_EMPTY_WORDS = """
    a about after again all also am an and any are as at be because been before being both but by
    can could did do does doing don't for from had has have having he her here hers him his how i
    i'd i'll i'm i've if in into is it its just me might more most much my no nor not now of off oh
    ok on once only or other our out over please really she should so some such than that the their
    them then there these they this those to too up us very was we were what when where which while
    who whom why will with would yes you you're your
"""
_EMPTY_CHARACTERS = "的了着过是在我你您他她它们这那哪什么吗呢吧啊呀哦嗯和与也都就还又很不没有个一"

#: A run this short is a word, looked for whole, unless it has the particles of a sentence. In a
#: sentence, any character may be a word.
_LONGEST_WORD = 4
_CHARACTER_WEIGHT = 0.4


def terms_in(text: str) -> set[str]:
    return {term for term, _, _ in placed_terms(text)}


def placed_terms(text: str) -> Iterator[tuple[str, int, int]]:
    """Each term, with where it starts and ends."""
    for piece in _PIECE.finditer(text):
        if run := piece[1]:
            for offset, at in enumerate(range(*piece.span())):
                yield run[offset], at, at + 1
                if offset:
                    yield run[offset - 1 : offset + 1], at - 1, at + 1
        elif stem := _stem(piece[0]):
            yield stem, *piece.span()


def telling_terms(query: str) -> dict[str, float]:
    """What to look for, with its weight, less the words that any sentence has."""
    weights: dict[str, float] = {}
    for piece in _PIECE.finditer(query):
        if run := piece[1]:
            weights |= _in_run(run)
        elif (stem := _stem(piece[0])) not in _EMPTY_STEMS:
            weights[stem] = 1
    return weights


def query_terms(query: str) -> dict[str, float]:
    """For somebody who may well be looking for "to be or not to be"."""
    return telling_terms(query) or dict.fromkeys(sorted(terms_in(query)), 1)


def _in_run(run: str) -> dict[str, float]:
    pairs = (run[at : at + 2] for at in range(len(run) - 1))
    weights = {pair: 1.0 for pair in pairs if pair.strip(_EMPTY_CHARACTERS)}
    singles = [character for character in run if character not in _EMPTY_CHARACTERS]
    if len(run) > _LONGEST_WORD or len(run) == 1 or len(singles) < len(run) > 2:
        weights |= dict.fromkeys(singles, _CHARACTER_WEIGHT)
    return weights


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    """Without case, width or accents. Only letters, digits and emoji are left."""
    plain = _NOT_KEPT.sub("", unicodedata.normalize("NFKD", word).casefold())
    return Stemmer("english", 0).stemWord(plain)  # A stemmer cannot be shared between threads.


_EMPTY_STEMS = frozenset(["", *map(_stem, _EMPTY_WORDS.split())])
