"""The one way to call a model, and the only place where a call is tried again."""

import asyncio
import time
from collections.abc import AsyncGenerator, Coroutine
from contextlib import aclosing
from random import Random
from typing import Any, TypeVar

from cachetools import TTLCache
from django.db import connection

from rpstudio.llm.core.bodies import NO_IMAGES, NO_TOOLS, Mend, mend_for, write_body
from rpstudio.llm.core.calls import Completion, Request
from rpstudio.llm.core.diagnosis import presentable
from rpstudio.llm.core.errors import Cause, ModelError
from rpstudio.llm.core.failover import Roster, ends_the_call, worth_retrying
from rpstudio.llm.core.routes import Route, Target
from rpstudio.llm.exchange import exchange
from rpstudio.realtime import event_loop

T = TypeVar("T")

#: Seconds before each round of attempts. A connection that went stale while idle needs no wait.
PAUSES = (0.0, 0.2, 1.5)
MAX_MENDS = 8

_dice = Random()
roster = Roster(time.monotonic, _dice)
#: What each model has objected to lately, so that only one call pays to find out.
known_mends: TTLCache[tuple[str, str], frozenset[Mend]] = TTLCache(1000, ttl=3600)


def stream(route: Route, request: Request) -> AsyncGenerator[Completion]:
    """Snapshots of all the text and thought so far. The last has `finish` set.

    Raises `ModelError`. Cancelling or closing it hangs up, so read it inside `aclosing`.
    """
    return _call(route, request, live=True)


async def complete(route: Route, request: Request) -> Completion:
    """Nothing is shown along the way, so even a reply that breaks off can be tried again."""
    [completion] = [last async for last in _call(route, request, live=False)]
    return completion


def complete_now(route: Route, request: Request) -> Completion:
    """For Celery tasks, views and other threads."""
    return run_now(complete(route, request))


def run_now(work: Coroutine[Any, Any, T]) -> T:
    if connection.in_atomic_block:
        work.close()
        # The meter writes from another thread, which on SQLite would wait for this one.
        raise RuntimeError("A model cannot be called from inside a database transaction.")
    future = asyncio.run_coroutine_threadsafe(work, event_loop())
    try:
        return future.result()
    finally:
        future.cancel()


async def _call(route: Route, request: Request, *, live: bool) -> AsyncGenerator[Completion]:
    targets, asked_to_wait = roster.order(route), 0.0
    errors: list[ModelError] = []
    for pause in PAUSES:
        if errors:
            await asyncio.sleep(max(asked_to_wait, pause * _dice.uniform(0.75, 1.25)))
        again, asked_to_wait = [], 0.0
        for target in targets:
            spoke = False
            try:
                async with aclosing(_ask(route, target, request)) as snapshots:
                    async for snapshot in snapshots:
                        if snapshot.finish:
                            roster.succeeded(target)
                        if live or snapshot.finish:
                            spoke = spoke or bool(snapshot.text)
                            yield snapshot
                return
            except ModelError as error:
                roster.failed(target, error)
                if spoke or ends_the_call(error):
                    raise
                errors.append(error)
                if worth_retrying(error, first=len(errors) == 1):
                    again.append(target)
                    asked_to_wait = max(asked_to_wait, error.retry_after or 0)
        if not (targets := again):
            break
    raise errors[-1]


async def _ask(route: Route, target: Target, request: Request) -> AsyncGenerator[Completion]:
    """Ask one model, leaving out whatever optional part of the request it objects to."""
    model = (target.endpoint.name, target.origin)
    mends = known = known_mends.get(model, frozenset())
    while True:
        body = write_body(request, target, mends)
        try:
            async with aclosing(exchange(route, target, request, body)) as snapshots:
                async for snapshot in snapshots:
                    if snapshot.finish and mends != known:
                        # One bad picture or tool says nothing about the next.
                        lasting = mends - {NO_IMAGES, NO_TOOLS}
                        known_mends[model] = lasting if len(lasting) < 100 else frozenset()
                    yield snapshot
            return
        except ModelError as error:
            refused = error.cause in (Cause.BAD_REQUEST, Cause.PROVIDER_DOWN) and not error.partial
            mend = mend_for(error.detail, body) if refused else None
            if mend is None or mend in mends or len(mends - known) == MAX_MENDS:
                error.detail = presentable(error.detail, target.endpoint.key or "")
                raise
            mends |= {mend}
