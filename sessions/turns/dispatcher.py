"""Claims turns the moment they are due, and runs each as a task that belongs to no socket."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import Context
from functools import partial

from channels.layers import channel_layers
from django.utils import timezone

from rpstudio.realtime import in_thread
from sessions.events import DISPATCHERS
from sessions.models import Turn
from sessions.stage import Stage
from sessions.turns import handoff, leases
from sessions.turns.leases import LEASE, Lease
from sessions.turns.runner import Run

logger = logging.getLogger(__name__)

#: Events are hints, so the dispatcher also looks for itself this often.
POLL_SECONDS = 2.0


class Dispatcher:
    def __init__(self) -> None:
        self.runs: dict[Lease, Run] = {}
        self._wanted = asyncio.Event()
        self._loops: list[asyncio.Task[None]] = []

    def start(self) -> None:
        steps = (self._listen, self._claim, self._renew)
        self._loops = [asyncio.create_task(_keep_running(step)) for step in steps]
        soon = asyncio.get_running_loop().call_soon_threadsafe
        # In an empty context, or the turn would inherit its sender's request and language.
        handoff.use_runner(lambda *handed: soon(partial(self._begin, *handed), context=Context()))

    async def stop(self, patience: float = 0) -> None:
        """Take no more turns. Those that do not finish in time are left for the next process."""
        handoff.use_runner(None)
        for loop in self._loops[:2]:
            loop.cancel()
        if self.runs:
            await asyncio.wait([run.task for run in self.runs.values()], timeout=patience)
        while self.runs:
            for run in self.runs.values():
                run.interrupt()
            await asyncio.wait([run.task for run in self.runs.values()])
        for loop in self._loops:
            loop.cancel()

    async def _listen(self) -> None:
        layer = channel_layers["default"]
        channel = await layer.new_channel()
        try:
            while True:
                # Joining again is harmless, and membership of a group would otherwise expire.
                await layer.group_add(DISPATCHERS, channel)
                with suppress(TimeoutError):
                    async with asyncio.timeout(3600):
                        while True:
                            self._on_event(await layer.receive(channel))
        finally:
            await layer.group_discard(DISPATCHERS, channel)

    def _on_event(self, event: dict[str, object]) -> None:
        if event["type"] == "wake":
            self._wanted.set()
        for lease, run in self.runs.items():
            if lease.turn_id == event.get("turn"):
                run.interrupt()

    async def _claim(self) -> None:
        self._wanted.clear()
        claimed, look_again = await in_thread(leases.claim_due)
        for lease in claimed:
            self._begin(lease)
        with suppress(TimeoutError):
            async with asyncio.timeout(
                min((look_again - timezone.now()).total_seconds(), POLL_SECONDS)
            ):
                await self._wanted.wait()

    def _begin(self, lease: Lease, begun: tuple[Stage, Turn] | None = None) -> None:
        self.runs[lease] = run = Run(lease, begun)
        run.task.add_done_callback(lambda _: self.runs.pop(lease))

    async def _renew(self) -> None:
        await asyncio.sleep(LEASE.total_seconds() / 4)
        if runs := dict(self.runs):
            wanted = await in_thread(leases.renew, [lease.token for lease in runs])
            for lease, run in runs.items():
                if lease.token not in wanted:
                    run.interrupt()


async def _keep_running(step: Callable[[], Awaitable[None]]) -> None:
    """The database or Redis may be restarting, and the dispatcher must be there afterwards."""
    while True:
        try:
            await step()
        except Exception:
            logger.exception("The dispatcher will try again")
            await asyncio.sleep(1)
