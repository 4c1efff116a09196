"""Sets of characters, as sorted ranges of code points."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache

Ranges = tuple[tuple[int, int], ...]

LAST = 0x10FFFF
LAST_CASED = 0x1E943


def merged(ranges: Iterable[tuple[int, int]]) -> Ranges:
    result: list[tuple[int, int]] = []
    for low, high in sorted(ranges):
        if result and low <= result[-1][1] + 1:
            result[-1] = (result[-1][0], max(high, result[-1][1]))
        else:
            result.append((low, high))
    return tuple(result)


def only(characters: str) -> Ranges:
    return merged((ord(character), ord(character)) for character in characters)


def complement(ranges: Ranges) -> Ranges:
    starts = [0, *(high + 1 for _, high in ranges)]
    ends = [*(low - 1 for low, _ in ranges), LAST]
    return tuple((low, high) for low, high in zip(starts, ends, strict=True) if low <= high)


EVERYTHING = complement(())
DIGITS = only("0123456789")
WORD = merged([*DIGITS, (ord("A"), ord("Z")), (ord("a"), ord("z")), *only("_")])
LINE_BREAKS = only("\n\r\u2028\u2029")
SPACES = merged(
    [*LINE_BREAKS, *only("\t\v\f \xa0\u1680\u202f\u205f\u3000\ufeff"), (0x2000, 0x200A)]
)


@lru_cache(maxsize=4096)
def in_any_case(ranges: Ranges, unicode: bool) -> Ranges:
    """Add each letter's other cases. The engine's own folding would take `ı` for `i`."""
    letters, twins = _cases(unicode)
    others = [
        (twin, twin)
        for low, high in ranges
        for letter in letters[bisect_left(letters, low) : bisect_right(letters, high)]
        for twin in twins[letter]
        if not low <= twin <= high
    ]
    return merged([*ranges, *others])


@cache
def _cases(unicode: bool) -> tuple[list[int], dict[int, list[int]]]:
    families = defaultdict(list)
    for point in range(LAST_CASED + 1 if unicode else 0x10000):
        letter = chr(point)
        upper, folded = letter.upper(), letter.casefold()
        if letter == upper == folded == letter.lower():
            continue
        # Without the `u` flag, twins share a one-letter capital, and none crosses into ASCII.
        if len(upper) > 1 or (upper.isascii() and not letter.isascii()):
            upper = letter
        families[folded, "" if unicode else upper].append(point)
    twins = {point: family for family in families.values() if len(family) > 1 for point in family}
    return sorted(twins), twins
