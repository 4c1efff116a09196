"""Holds each provider to its number of calls at once."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from secrets import token_hex

from django.conf import settings
from redis import RedisError

from rpstudio.llm import redis
from rpstudio.llm.core.calls import Urgency
from rpstudio.llm.core.errors import Cause, ModelError
from rpstudio.llm.core.queueing import FairQueue, Ticket, seats_open_to
from rpstudio.llm.core.routes import Endpoint
from rpstudio.loops import on_this_loop

logger = logging.getLogger(__name__)

LONGEST_WAIT = {Urgency.AWAITED: 120.0, Urgency.BACKGROUND: 900.0, Urgency.PROACTIVE: 900.0}
#: How long the seats of a process that was killed stay taken.
LEASE_SECONDS = 15.0
POLL_SECONDS = 0.05

_TAKE_OR_RENEW = """
local now = redis.call('TIME')
now = now[1] + now[2] / 1e6
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
if not redis.call('ZSCORE', KEYS[1], ARGV[1])
    and redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[2]) then return 0 end
redis.call('ZADD', KEYS[1], now + ARGV[3], ARGV[1])
redis.call('EXPIRE', KEYS[1], math.ceil(ARGV[3]))
return 1
"""


@asynccontextmanager
async def seat(endpoint: Endpoint, urgency: Urgency, payer: int | None) -> AsyncIterator[None]:
    """Calls queue fairly within a process. With Redis, the limit holds across all of them."""
    rooms = on_this_loop(_rooms)
    room, ticket = rooms[endpoint.name], Ticket(urgency, payer)
    lease = _Lease(endpoint, urgency) if settings.REDIS_URL else None
    admitted = room.join(ticket, endpoint.concurrency)
    try:
        try:
            async with asyncio.timeout(LONGEST_WAIT[urgency]):
                await admitted.wait()
                if lease:
                    await lease.take()
        except TimeoutError:
            raise ModelError(Cause.BUSY) from None
        yield
    finally:
        room.leave(ticket)
        if not room.queue:
            del rooms[endpoint.name]
        if lease:
            await lease.release()


class _Room:
    def __init__(self) -> None:
        self.queue = FairQueue()
        self._bells: dict[Ticket, asyncio.Event] = {}
        self._limit = 1

    def join(self, ticket: Ticket, limit: int) -> asyncio.Event:
        self._limit = limit
        self._bells[ticket] = asyncio.Event()
        self.queue.join(ticket)
        self._admit()
        return self._bells[ticket]

    def leave(self, ticket: Ticket) -> None:
        del self._bells[ticket]
        self.queue.leave(ticket)
        self._admit()

    def _admit(self) -> None:
        for ticket in self.queue.admit(self._limit):
            self._bells[ticket].set()


def _rooms() -> dict[str, _Room]:
    return defaultdict(_Room)


class _Lease:
    def __init__(self, endpoint: Endpoint, urgency: Urgency) -> None:
        self._key, self._id = f"rpstudio:seats:{endpoint.name}", token_hex(8)
        self._open_seats = seats_open_to(urgency, endpoint.concurrency)
        self._poll = POLL_SECONDS * (1 + 4 * urgency)
        self._renewal: asyncio.Task[None] | None = None

    async def take(self) -> None:
        while not await self._claim():  # noqa: ASYNC110
            await asyncio.sleep(self._poll)
        self._renewal = asyncio.create_task(self._renew())

    async def release(self) -> None:
        if self._renewal:
            self._renewal.cancel()
            self._renewal = None
        with suppress(RedisError):
            await redis.shared().zrem(self._key, self._id)

    async def _renew(self) -> None:
        while True:
            await asyncio.sleep(LEASE_SECONDS / 3)
            await self._claim()

    async def _claim(self) -> bool:
        arguments = (self._key, self._id, self._open_seats, LEASE_SECONDS)
        try:
            return bool(await redis.shared().eval(_TAKE_OR_RENEW, 1, *arguments))
        except RedisError as error:
            # Replies matter more than an exact limit, and this process's own limit still holds.
            logger.warning("Calls at once are limited per process for now: %r", error)
            return True
