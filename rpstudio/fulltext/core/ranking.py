"""BM25, in which a text also counts the terms of the texts beside it, for less."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import inf, log
from statistics import fmean
from typing import NamedTuple

SATURATION = 1.2
LENGTH_PENALTY = 0.5
#: One word, or two single characters.
ENOUGH_EVIDENCE = 0.8

#: The place of a text that holds a term, and its length in terms.
Posting = tuple[int, int]


class Hit(NamedTuple):
    score: float
    place: int
    #: The summed weight of the terms that it holds itself. 0 if only its neighbours match.
    evidence: float


def _rarity(holding: float, size: int) -> float:
    return log(1 + (max(size - holding, 0) + 0.5) / (holding + 0.5))


def _holding(found: Sequence[Posting], size: int, limit: float) -> float:
    """A list that was cut off shows how thickly the term lies, not how often it comes."""
    if len(found) < limit:
        return len(found)
    return len(found) * size / (max(found)[0] - min(found)[0] + 1)


def rank(
    weights: Mapping[str, float],
    postings: Mapping[str, Sequence[Posting]],
    size: int,
    *,
    neighbours: float = 0,
    limit: float = inf,
) -> list[Hit]:
    """Best first, and among equals the later. `neighbours` is what a term counts one place off.

    An answer seldom repeats the words of its question, which is why neighbours matter in a chat.
    `limit` is where each term's postings were cut off.
    """
    lengths = {place: length for found in postings.values() for place, length in found}
    if not lengths:
        return []
    usual = fmean(lengths.values())
    scores: dict[int, float] = defaultdict(float)
    evidence: dict[int, float] = defaultdict(float)
    for term, found in postings.items():
        worth = weights[term] * _rarity(_holding(found, size, limit), size)
        counts: dict[int, float] = defaultdict(float)
        for place, length in found:
            count = 1 / (1 - LENGTH_PENALTY + LENGTH_PENALTY * length / usual)
            counts[place] += count
            evidence[place] += weights[term]
            if neighbours:
                counts[place - 1] += count * neighbours
                counts[place + 1] += count * neighbours
        for place, count in counts.items():
            scores[place] += worth * count / (count + SATURATION)
    hits = (Hit(score, place, evidence.get(place, 0)) for place, score in scores.items())
    return sorted(hits, reverse=True)


def telling(hits: Sequence[Hit]) -> list[Hit]:
    """For when nobody asked: the hits near the best, and none unless that is more than chance."""
    if not any(hit.evidence >= ENOUGH_EVIDENCE for hit in hits[:10]):
        return []
    return [hit for hit in hits if hit.score >= hits[0].score / 3]
