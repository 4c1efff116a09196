"""The two crossings between the server's event loop and the threads that use the database."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Thread
from typing import Any, ParamSpec, TypeVar

from channels.db import DatabaseSyncToAsync
from channels.layers import InMemoryChannelLayer, channel_layers
from django.db import transaction

from rpstudio.right_of_way import going_first

P = ParamSpec("P")
R = TypeVar("R")

logger = logging.getLogger(__name__)

# Channels would run all synchronous work on one thread, where a slow call stalls every socket.
_database_threads = ThreadPoolExecutor(max_workers=12, thread_name_prefix="database")
_server_loop: asyncio.AbstractEventLoop | None = None


async def in_thread(function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    call = DatabaseSyncToAsync(function, thread_sensitive=False, executor=_database_threads)
    with going_first():
        return await call(*args, **kwargs)


def use_loop(loop: asyncio.AbstractEventLoop | None) -> None:
    """Name the loop that the sockets live on. The in-memory layer is safe from no other."""
    global _server_loop
    _server_loop = loop


def event_loop() -> asyncio.AbstractEventLoop:
    """The server's loop or, in a worker or a command, one that runs in the background."""
    return _server_loop or _background_loop()


@cache
def _background_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, name="event-loop", daemon=True).start()
    return loop


async def send(group: str, event: dict[str, Any]) -> None:
    """Events are hints that listeners can do without, so a broken layer fails nobody's work."""
    try:
        await channel_layers["default"].group_send(group, event)
    except Exception as error:
        logger.warning("An event was not sent: %r", error)


def publish(group: str, event: dict[str, Any]) -> None:
    """Send from a thread once its transaction commits, so that nobody hears of a missing row."""
    transaction.on_commit(
        lambda: asyncio.run_coroutine_threadsafe(send(group, event), event_loop()), robust=True
    )


class OneProcessLayer(InMemoryChannelLayer):
    """Channels' in-memory layer, without its sweep of every channel on every call."""

    SWEEP_SECONDS = 5
    _swept_at = 0.0

    def _clean_expired(self) -> None:
        if time.monotonic() - self._swept_at > self.SWEEP_SECONDS:
            self._swept_at = time.monotonic()
            super()._clean_expired()  # type: ignore[misc]
