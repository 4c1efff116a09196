"""Reads one model's answer within its deadlines, at a pace that the process can bear."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing, suppress
from typing import Any

import httpx2

from rpstudio.llm import transport
from rpstudio.llm.core.assembly import Assembly
from rpstudio.llm.core.bodies import Body
from rpstudio.llm.core.calls import Request
from rpstudio.llm.core.errors import Cause, ModelError
from rpstudio.llm.core.routes import Endpoint
from rpstudio.right_of_way import give_way

#: A whole call may take this many times the wait for its first token.
TOTAL_PATIENCE = 8
#: Reading past the last event lets the connection be used again, but is not worth a wait.
DRAIN_SECONDS = 0.05
#: Waking for a token costs several times what reading it does. So once a reply's first words are
#: out, a busy process rests between short spells of reading, for longer with each open stream.
READING_SECONDS, REST_PER_STREAM, LONGEST_REST = 0.02, 0.012, 1.2
STREAMS_WITHOUT_REST = 5

_readers: set[asyncio.Task[None]] = set()


async def receive(
    endpoint: Endpoint, request: Request, body: Body, reply: Assembly
) -> AsyncGenerator[None]:
    """Feed `reply`, yielding when it has grown. Keep-alive comments extend no deadline."""
    now = asyncio.get_running_loop().time
    deadline = now() + endpoint.patience
    end = now() + endpoint.patience * TOTAL_PATIENCE
    # In a task of its own, so that all that has arrived is read before anybody looks at it.
    grown = asyncio.Event()
    reader = asyncio.create_task(_read(endpoint, request, body, reply, grown.set))
    reader.add_done_callback(lambda _: grown.set())
    _readers.add(reader)
    try:
        while not reader.done():
            # A timeout must never span a yield: it would fire inside the caller's code.
            async with asyncio.timeout_at(min(deadline, end)):
                await grown.wait()
            grown.clear()
            yield
            deadline = now() + endpoint.patience / 2
        reader.result()
    except TimeoutError:
        raise ModelError(Cause.TIMEOUT) from None
    finally:
        _readers.remove(reader)
        reader.cancel()
        await asyncio.gather(reader, return_exceptions=True)


async def _read(
    endpoint: Endpoint, request: Request, body: Body, reply: Assembly, on_growth: Callable[[], None]
) -> None:
    now, rest_at = asyncio.get_running_loop().time, 0.0
    headers = {"X-RP-Purpose": request.purpose.value, "X-RP-Urgency": request.urgency.name.lower()}
    async with transport.send(endpoint, "/chat/completions", headers, body.encoded) as response:
        arrivals: Any = response.aiter_raw()
        async with aclosing(arrivals):
            async for received in arrivals:
                size = reply.size
                reply.feed(received)
                if reply.size > size:
                    on_growth()
                if reply.done:
                    await _drain(arrivals)
                if reply.done or reply.overran:
                    return
                if now() > rest_at and (rest := _rest()) and reply.snapshot().text:
                    await asyncio.sleep(rest)
                    await give_way()
                    rest_at = now() + READING_SECONDS


def _rest() -> float:
    return min(max(len(_readers) - STREAMS_WITHOUT_REST, 0) * REST_PER_STREAM, LONGEST_REST)


async def _drain(arrivals: AsyncIterator[bytes]) -> None:
    with suppress(TimeoutError, httpx2.TransportError):
        async with asyncio.timeout(DRAIN_SECONDS):
            async for _ in arrivals:
                pass
