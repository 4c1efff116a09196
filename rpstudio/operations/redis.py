import logging
from collections.abc import Callable
from functools import cache
from typing import Any

from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache
from redis import ConnectionPool, RedisError

logger = logging.getLogger(__name__)

_stand_in = LocMemCache("while-redis-is-down", {"OPTIONS": {"MAX_ENTRIES": 20_000}})


class SharedPool(ConnectionPool):
    """Under ASGI, Django makes a cache client for each request, and each would connect anew."""

    @classmethod
    @cache
    def from_url(cls, url: str, **options: Any) -> ConnectionPool:  # type: ignore[override]
        return ConnectionPool.from_url(url, **options)


class _QuickCounts(RedisCache):
    """Every message is counted, and Django would take two round trips over it."""

    _INCREASE = (
        "return redis.call('EXISTS', KEYS[1]) > 0 and redis.call('INCRBY', KEYS[1], ARGV[1])"
    )

    def incr(self, key: str, delta: int = 1, version: int | None = None) -> int:
        key = self.make_and_validate_key(key, version)
        count = self._cache.get_client(key, write=True).eval(self._INCREASE, 1, key, delta)
        if count is None:
            raise ValueError(f"Key '{key}' not found.")
        return count


def _or_in_memory(name: str) -> Callable[..., Any]:
    def call(self: RedisCache, *args: Any, **kwargs: Any) -> Any:
        try:
            result = getattr(_QuickCounts, name)(self, *args, **kwargs)
        except RedisError as error:
            logger.warning("This process keeps its own cache for now: %s", type(error).__name__)
            return getattr(_stand_in, name)(*args, **kwargs)
        _stand_in.clear()  # What it holds would be stale by the next time.
        return result

    return call


class ResilientCache(_QuickCounts):
    """While Redis is down each process counts for itself, so sign-in works and stays throttled."""

    add = _or_in_memory("add")
    get = _or_in_memory("get")
    set = _or_in_memory("set")
    incr = _or_in_memory("incr")
    touch = _or_in_memory("touch")
    delete = _or_in_memory("delete")
