"""What each event loop has one of."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")

_by_loop: dict[asyncio.AbstractEventLoop, dict[Any, Any]] = {}


def on_this_loop(make: Callable[[], T]) -> T:
    """What `make` returns, made once for each event loop: sockets cannot move between loops."""
    loop = asyncio.get_running_loop()
    if loop not in _by_loop:
        for closed in [other for other in _by_loop if other.is_closed()]:
            del _by_loop[closed]
    made = _by_loop.setdefault(loop, {})
    if make not in made:
        made[make] = make()
    return made[make]
