"""Whether a model's chat template opens its thought, so that only the closing tag is sent.

Nothing in such a stream tells thought from words until that tag. It must be known beforehand.
"""

import re

from rpstudio.llm.core.calls import Request
from rpstudio.llm.core.routes import Route, Target

#: One odd reply should neither show the next thought nor hold many ordinary replies back.
MOST_EVIDENCE = 3

_USUAL_NAMES = re.compile(r"\br1\b|qwq|thinking", re.IGNORECASE)


def may_think(request: Request) -> bool:
    """A template may open the thought only when thinking is on, so the two are learned apart."""
    return request.thinking is not False


def evidence(route: Route, target: Target, request: Request) -> int:
    """Above 0, the reply is expected to begin inside a thought."""
    if request.json:
        return 0
    origin, mode = target.origin, may_think(request)
    if (known := route.habits.get((origin, mode))) is not None:
        return known
    return int(bool(route.habits.get((origin, not mode)) or _USUAL_NAMES.search(target.model_id)))


def weighed(so_far: int, *, began_in_thought: bool) -> int:
    return min(so_far + 1, MOST_EVIDENCE) if began_in_thought else max(so_far - 1, 0)
