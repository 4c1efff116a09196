"""What calls in flight may yet spend. It is never in the database, so it ends with its process.

Beside each purse's holds lies the highest total that the database has reported as spent from it.
A call so learns where it stands without a query, and one step turns its hold into spending.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from secrets import token_hex
from typing import NamedTuple

from cachetools import TTLCache
from django.conf import settings
from redis import RedisError

from rpstudio.llm import redis

logger = logging.getLogger(__name__)

#: How long the holds of a process that was killed stay in Redis.
LEASE_SECONDS = 60.0
#: After this, what was spent is read from the database again.
SPENT_SECONDS = 3600

# A purse has two keys: its holds, as "size id" by when they lapse, and what was spent.
_TAKE_OR_RENEW = """
local now, standings = tonumber(redis.call('TIME')[1]), {}
for i = 1, #KEYS, 2 do
    redis.call('ZREMRANGEBYSCORE', KEYS[i], '-inf', now)
    redis.call('ZADD', KEYS[i], now + ARGV[2], ARGV[1])
    redis.call('EXPIRE', KEYS[i], math.ceil(ARGV[2]))
    local held = 0
    for _, hold in ipairs(redis.call('ZRANGE', KEYS[i], 0, -1)) do
        held = held + string.match(hold, '%d+')
    end
    table.insert(standings, {held, tonumber(redis.call('GET', KEYS[i + 1])) or false})
end
return standings
"""
_RELEASE = """
for i = 1, #KEYS, 2 do
    redis.call('ZREM', KEYS[i], ARGV[1])
    local spent = ARGV[2 + (i + 1) / 2]
    if spent and not redis.call('SET', KEYS[i + 1], spent, 'NX', 'EX', ARGV[2])
        and tonumber(spent) > tonumber(redis.call('GET', KEYS[i + 1])) then
        redis.call('SET', KEYS[i + 1], spent, 'KEEPTTL')
    end
end
"""

_held: Counter[str] = Counter()
known_spent: TTLCache[str, int] = TTLCache(20_000, SPENT_SECONDS)


class Standing(NamedTuple):
    #: By every call in flight, the one that asks included.
    held: int
    #: None when only the database knows.
    spent: int | None


class Hold:
    """One call's claim on some purses: in this process and, with Redis, across all of them."""

    def __init__(self, purses: Sequence[str], size: int) -> None:
        self._purses, self._size = purses, size
        self._name = f"{size} {token_hex(8)}"
        self._renewal: asyncio.Task[None] | None = None

    async def take(self) -> list[Standing]:
        """Where each purse now stands. However this ends, `release` must follow."""
        _held.update(dict.fromkeys(self._purses, self._size))
        here = [Standing(_held[purse], known_spent.get(purse)) for purse in self._purses]
        if not settings.REDIS_URL:
            return here
        self._renewal = asyncio.create_task(self._renew())
        return await self._share() or here

    async def release(self, spent: Sequence[int] = ()) -> None:
        """`spent` has each purse's new total, if the call added to it."""
        for purse in self._purses:
            _held[purse] -= self._size
            if not _held[purse]:
                del _held[purse]
        for purse, total in zip(self._purses, spent, strict=False):
            known_spent[purse] = max(total, known_spent.get(purse, 0))
        if self._renewal:
            self._renewal.cancel()
            self._renewal = None
            with suppress(RedisError):
                await self._run(_RELEASE, SPENT_SECONDS, *spent)

    async def _renew(self) -> None:
        while True:
            await asyncio.sleep(LEASE_SECONDS / 3)
            await self._share()

    async def _share(self) -> list[Standing] | None:
        try:
            return [Standing(*pair) for pair in await self._run(_TAKE_OR_RENEW, LEASE_SECONDS)]
        except RedisError as error:
            logger.warning("Quotas count only this process's calls in flight for now: %r", error)
            return None

    async def _run(self, script: str, *arguments: float) -> list[list[int]]:
        keys = [f"rpstudio:{part}:{purse}" for purse in self._purses for part in ("held", "spent")]
        return await redis.shared().eval(script, len(keys), *keys, self._name, *arguments)
