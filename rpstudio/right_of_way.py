"""In a busy process, replies that are already streaming give way to whatever a person waits for.

From Send to the first word takes dozens of rounds of the event loop, and dozens of queries, each of
which lets go of the interpreter. All of them would wait behind every stream that had news.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rpstudio.loops import on_this_loop

#: Work that takes longer is waiting for something else, such as a lock.
LONGEST_LEAD = 0.5
#: Even if there is always something going first, streams go on.
LONGEST_WAIT = 3.0


class _Junction:
    def __init__(self) -> None:
        self._crossing: set[object] = set()
        self.is_clear = asyncio.Event()
        self.is_clear.set()
        self.single_file = asyncio.Lock()

    def enter(self, work: object) -> None:
        self._crossing.add(work)
        self.is_clear.clear()

    def leave(self, work: object) -> None:
        self._crossing.discard(work)
        if not self._crossing:
            self.is_clear.set()


@contextmanager
def going_first() -> Iterator[None]:
    junction, work = on_this_loop(_Junction), object()
    junction.enter(work)
    expiry = asyncio.get_running_loop().call_later(LONGEST_LEAD, junction.leave, work)
    try:
        yield
    finally:
        expiry.cancel()
        junction.leave(work)


async def give_way() -> None:
    """Until nothing is going first. Those that wait then go on one to a round of the loop."""
    junction = on_this_loop(_Junction)
    with suppress(TimeoutError):
        async with asyncio.timeout(LONGEST_WAIT), junction.single_file:
            await asyncio.sleep(0)
            await junction.is_clear.wait()
