"""One request to one model, from its place in the queue to its line on the meter."""

import asyncio
import logging
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import AsyncExitStack, aclosing, suppress
from dataclasses import replace
from secrets import token_hex
from typing import Any

import httpx2

from rpstudio.llm import habits, transport
from rpstudio.llm.core.assembly import Assembly
from rpstudio.llm.core.bodies import Body
from rpstudio.llm.core.calls import Completion, Request
from rpstudio.llm.core.errors import Cause, ModelError
from rpstudio.llm.core.habits import evidence
from rpstudio.llm.core.routes import Endpoint, Route, Source, Target
from rpstudio.llm.local import supervisor
from rpstudio.llm.metering import Meter
from rpstudio.llm.seats import seat

logger = logging.getLogger(__name__)

#: A whole call may take this many times the wait for its first token.
TOTAL_PATIENCE = 8
#: Reading past the last event lets the connection be used again, but is not worth a wait.
DRAIN_SECONDS = 0.05


async def exchange(
    route: Route, target: Target, request: Request, body: Body
) -> AsyncGenerator[Completion]:
    endpoint = target.endpoint
    if endpoint.source == Source.BUILT_IN:
        endpoint = await supervisor.reach(target, request.urgency)
    expects_thought = evidence(route, target, request) > 0
    reply = Assembly(request, target, nonce=token_hex(8), expects_thought=expects_thought)
    try:
        async with (
            seat(endpoint, request.urgency, route.payer),
            Meter(route, target, request, body.estimated_tokens, reply) as meter,
        ):
            shown = Completion(model=target.name)
            async with aclosing(_receive(endpoint, request, body, reply)) as arrivals:
                async for _ in arrivals:
                    snapshot = reply.snapshot()
                    if snapshot.text:
                        meter.saw_words()
                    if snapshot != shown:
                        yield (shown := snapshot)
            last = reply.close()
            if last.text:
                meter.saw_words()
    except ModelError as error:
        error.partial = reply.snapshot() if reply.size else None
        raise
    await habits.learn(route, target, request, reply.began_in_thought)
    # Yielded once all is released and recorded, so a caller may stop reading here.
    yield _checked_for_cuts(last, body)


async def _receive(
    endpoint: Endpoint, request: Request, body: Body, reply: Assembly
) -> AsyncGenerator[None]:
    """Feed `reply`, yielding each time that it grows. Keep-alive comments extend no deadline."""
    now = asyncio.get_running_loop().time
    deadline = now() + endpoint.patience
    end = now() + endpoint.patience * TOTAL_PATIENCE
    headers = {"X-RP-Purpose": request.purpose.value, "X-RP-Urgency": request.urgency.name.lower()}
    try:
        async with AsyncExitStack() as stack:
            # A timeout must never span a yield: it would fire inside the caller's code.
            async with asyncio.timeout_at(deadline):
                sending = transport.send(endpoint, "/chat/completions", headers, body.encoded)
                response = await stack.enter_async_context(sending)
            arrivals: Any = response.aiter_raw()
            stack.push_async_callback(arrivals.aclose)
            while not reply.done and not reply.overran:
                async with asyncio.timeout_at(min(deadline, end)):
                    received = await anext(arrivals, None)
                if received is None:
                    return
                size = reply.size
                reply.feed(received)
                if reply.size > size:
                    yield
                    deadline = now() + endpoint.patience / 2
            if reply.done:
                await _drain(arrivals)
    except TimeoutError:
        raise ModelError(Cause.TIMEOUT) from None


async def _drain(arrivals: AsyncIterator[bytes]) -> None:
    with suppress(TimeoutError, httpx2.TransportError):
        async with asyncio.timeout(DRAIN_SECONDS):
            async for _ in arrivals:
                pass


def _checked_for_cuts(last: Completion, body: Body) -> Completion:
    """Some servers drop the oldest messages that do not fit, and say so only by their count."""
    sent = body.estimated_tokens
    if not last.usage or sent < 3000 or last.usage.prompt_tokens > sent * 0.35:
        return last
    logger.warning(
        "%s read %d tokens of about %d. Its context window is smaller than it is set to here.",
        last.model,
        last.usage.prompt_tokens,
        sent,
    )
    return replace(last, prompt_was_cut=True)
