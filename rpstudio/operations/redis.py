from functools import cache
from typing import Any

from redis import ConnectionPool


class SharedPool(ConnectionPool):
    """Under ASGI, Django makes a cache client for each request, and each would connect anew."""

    @classmethod
    @cache
    def from_url(cls, url: str, **options: Any) -> ConnectionPool:  # type: ignore[override]
        return ConnectionPool.from_url(url, **options)
