"""The part of a text that bears on a search."""

from collections import Counter
from collections.abc import Mapping

from rpstudio.fulltext.core.terms import placed_terms


def excerpt(text: str, weights: Mapping[str, float], limit: int) -> str:
    """At most `limit` characters on one line, around the stretch with the most different terms."""
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    room = max(limit - 2, 0)
    first, last = _densest(text, weights, room * 3 // 4)
    start = max(0, min(first - (room - (last - first)) // 3, len(text) - room))
    end = start + room
    # Between words, where there are any.
    if start and (space := text.find(" ", start, min(first, start + 20))) > 0:
        start = space + 1
    if end < len(text) and (space := text.rfind(" ", max(last, end - 20), end)) > 0:
        end = space
    return f"{'…' * bool(start)}{text[start:end]}{'…' * (end < len(text))}"


def _densest(text: str, weights: Mapping[str, float], width: int) -> tuple[int, int]:
    found = [placed for placed in placed_terms(text) if placed[0] in weights]
    inside: Counter[str] = Counter()
    best, span, worth, left = 0.0, (0, 0), 0.0, 0
    for right, (term, _, end) in enumerate(found):
        worth += 0 if inside[term] else weights[term]
        inside[term] += 1
        while left < right and end - found[left][1] > width:
            leaving = found[left][0]
            inside[leaving] -= 1
            worth -= 0 if inside[leaving] else weights[leaving]
            left += 1
        if worth > best + 1e-9:
            best, span = worth, (found[left][1], end)
    return span


def marked(text: str, weights: Mapping[str, float]) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it matches."""
    spans: list[list[int]] = []
    for start, end in sorted(placed[1:] for placed in placed_terms(text) if placed[0] in weights):
        if spans and start <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], end)
        else:
            spans.append([start, end])
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    pieces = ((text[edges[n] : edges[n + 1]], bool(n % 2)) for n in range(len(edges) - 1))
    return [piece for piece in pieces if piece[0]]
