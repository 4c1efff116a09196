"""How many bubbles a reply becomes, and when each is shown."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import accumulate
from random import Random

from characters.core.scenes import Scene

#: Places to cut a long bubble, best first.
_BREAKS = [re.compile(rf"(?s).*(?:{end})") for end in (r"\n", r"[.!?]\s|[。！？…]", r"[\s，、；]")]


def limit_bubbles(bubbles: Sequence[str], scene: Scene) -> tuple[str, ...]:
    """Split long bubbles and join surplus ones. What fits in no way makes the last one longer."""
    longest, most = scene.max_bubble_chars, scene.max_bubbles
    pieces = [piece for bubble in bubbles for piece in _split(bubble, longest)]
    surplus = len(pieces) - most
    # From the end, so that the first bubble, already shown as a draft, is the last to change.
    backwards: list[str] = []
    for piece in reversed(pieces):
        if surplus > 0 and backwards and len(piece) + len(backwards[-1]) < longest:
            backwards[-1] = f"{piece}\n{backwards[-1]}"
            surplus -= 1
        else:
            backwards.append(piece)
    joined = backwards[::-1]
    if surplus > 0:
        joined[most - 1 :] = ["\n".join(joined[most - 1 :])]
    return tuple(joined)


def reveal_offsets(bubbles: Sequence[str], scene: Scene, dice: Random) -> list[timedelta]:
    """For each bubble, how long after the first it appears."""

    def within_limits(ms: float) -> float:
        return min(max(ms, scene.typing_min_ms), scene.typing_max_ms)

    def wait(bubble: str) -> timedelta:
        typing = scene.typing_base_ms + 1000 * len(bubble) / scene.typing_chars_per_second
        return timedelta(milliseconds=within_limits(jittered(within_limits(typing), scene, dice)))

    return list(accumulate(map(wait, bubbles[1:]), initial=timedelta())) if bubbles else []


def jittered(ms: float, scene: Scene, dice: Random) -> float:
    return ms * (1 + dice.uniform(-scene.delay_jitter, scene.delay_jitter))


def _split(text: str, longest: int) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + longest
        if end < len(text):
            breaks = (place.match(text, start + longest // 2, end) for place in _BREAKS)
            end = next((found.end() for found in breaks if found), end)
        if piece := text[start:end].strip():
            yield piece
        start = end
