"""How often one account may do a thing. The limits are set above what people do by hand."""

import math
import time
from typing import Literal

from django.core.cache import cache
from django.http import HttpRequest

from rpstudio.accounts.models import User
from rpstudio.problems import Problem, Refused, gettext_noop

Action = Literal["change", "message", "chat", "upload", "heavy", "report"]

WINDOW_SECONDS = 600
#: In one window.
LIMITS: dict[Action, int] = {
    "change": 10_000,  # Any request but a read.
    "message": 2_000,
    "chat": 500,
    "upload": 2_000,
    "heavy": 300,  # An export, a simulation, a test of a connection.
    "report": 30,
}


class TooOften(Refused):
    def __init__(self, retry_after: int) -> None:
        wording = gettext_noop("You are doing that too often. Try again in %(minutes)s min.")
        super().__init__(
            Problem("rate.exceeded", wording, {"minutes": math.ceil(retry_after / 60)})
        )
        self.retry_after = retry_after


def throttle(user: User, action: Action) -> None:
    """Count one more, or refuse. It costs no query."""
    if user.is_exempt:
        return
    window, elapsed = divmod(int(time.time()), WINDOW_SECONDS)
    key = f"rate:{action}:{user.pk}:{window}"
    try:
        count = cache.incr(key)
    except ValueError:  # The first in this window. Of several that are first at once, one counts.
        cache.add(key, count := 1, 2 * WINDOW_SECONDS)
    if count > LIMITS[action]:
        raise TooOften(WINDOW_SECONDS - elapsed)


def count_request(request: HttpRequest, user: User) -> None:
    if request.method not in ("GET", "HEAD", "OPTIONS"):
        throttle(user, "change")
