"""In a busy process, replies that are already streaming give way to whatever a person waits for.

From Send to the first word takes dozens of rounds of the event loop, and dozens of queries, each of
which lets go of the interpreter. All of them would wait behind every stream that had news.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rpstudio.loops import on_this_loop

#: A slow query must not bring the streams to a halt.
LONGEST_WAIT = 0.5


class _Junction:
    def __init__(self) -> None:
        self.crossing = 0
        self.is_clear = asyncio.Event()
        self.is_clear.set()
        self.single_file = asyncio.Lock()


@contextmanager
def going_first() -> Iterator[None]:
    junction = on_this_loop(_Junction)
    junction.crossing += 1
    junction.is_clear.clear()
    try:
        yield
    finally:
        junction.crossing -= 1
        if not junction.crossing:
            junction.is_clear.set()


async def give_way() -> None:
    """Until nothing is going first. Those that wait then go on one to a round of the loop."""
    junction = on_this_loop(_Junction)
    with suppress(TimeoutError):
        async with asyncio.timeout(LONGEST_WAIT), junction.single_file:
            await asyncio.sleep(0)
            await junction.is_clear.wait()
