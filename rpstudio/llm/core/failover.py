"""Which member of a group to ask, and what a failure means for the rest of the call."""

from collections.abc import Callable
from random import Random

from cachetools import LRUCache

from rpstudio.llm.core.errors import Cause, ModelError
from rpstudio.llm.core.routes import Route, Strategy, Target

FAILURES_BEFORE_REST = 3
REST_SECONDS = 60
#: Past this, a person would rather be told than kept waiting.
LONGEST_RETRY_AFTER = 20

#: May be gone a moment later.
_PASSING = {
    Cause.UNREACHABLE,
    Cause.RATE_LIMITED,
    Cause.PROVIDER_DOWN,
    Cause.INTERRUPTED,
    Cause.GARBLED,
    Cause.MODEL_LOADING,
}
#: Say something about a provider's health, and not merely about one request or one payer.
_AILMENTS = _PASSING | {
    Cause.TIMEOUT,
    Cause.WRONG_ADDRESS,
    Cause.KEY_REJECTED,
    Cause.NO_CREDIT,
    Cause.UNKNOWN_MODEL,
}


def worth_retrying(error: ModelError, *, first: bool) -> bool:
    if error.cause == Cause.NOT_JSON:  # It was paid for in full, so it gets one more chance.
        return first
    return error.cause in _PASSING and (error.retry_after or 0) <= LONGEST_RETRY_AFTER


def ends_the_call(error: ModelError) -> bool:
    """The request itself must change, so no other member is asked."""
    return error.cause in (Cause.FILTERED, Cause.CONTEXT_OVERFLOW, Cause.THOUGHT_TOO_LONG)


class Roster:
    def __init__(self, clock: Callable[[], float], dice: Random) -> None:
        self._clock, self._dice = clock, dice
        self._turns: LRUCache[str, int] = LRUCache(1000)
        #: Failures in a row, and the time of the last.
        self._failures: LRUCache[str, tuple[int, float]] = LRUCache(1000)

    def order(self, route: Route) -> list[Target]:
        # When all are resting, asking is still better than refusing.
        ready = [target for target in route.targets if not self._resting(target)]
        ready = ready or list(route.targets)
        if route.strategy == Strategy.RANDOM:
            self._dice.shuffle(ready)
        elif route.strategy == Strategy.ROUND_ROBIN:
            turn = self._turns[route.name] = self._turns.get(route.name, -1) + 1
            first = turn % len(ready)
            ready = ready[first:] + ready[:first]
        return ready

    def succeeded(self, target: Target) -> None:
        self._failures.pop(target.name, None)

    def failed(self, target: Target, error: ModelError) -> None:
        if error.cause in _AILMENTS:
            count, _ = self._failures.get(target.name, (0, 0))
            self._failures[target.name] = (count + 1, self._clock())

    def _resting(self, target: Target) -> bool:
        count, last = self._failures.get(target.name, (0, 0))
        return count >= FAILURES_BEFORE_REST and self._clock() - last < REST_SECONDS
