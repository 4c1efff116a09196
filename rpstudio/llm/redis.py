"""The connection over which the processes of a hosted site share their seats and holds."""

from django.conf import settings
from redis.asyncio import Redis

from rpstudio.loops import on_this_loop


def shared() -> Redis:
    return on_this_loop(_connect)


def _connect() -> Redis:
    return Redis.from_url(
        settings.REDIS_URL, socket_timeout=1, socket_connect_timeout=1, max_connections=10_000
    )
