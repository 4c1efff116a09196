"""One turn, from its claim to its end, whatever happens on the way."""

import asyncio
import logging
from typing import Protocol

from django.db import InterfaceError, OperationalError

from rpstudio.llm.core.errors import ModelError
from rpstudio.problems import Refused
from rpstudio.realtime import in_thread
from sessions.models.turns import DIRECTOR, Turn
from sessions.stage import Stage
from sessions.turns import endings, leases
from sessions.turns.director import Direction
from sessions.turns.leases import Lease, LeaseLost
from sessions.turns.play import EndTurn
from sessions.turns.speech import Speech

logger = logging.getLogger(__name__)


class Work(Protocol):
    """What a character's turn and the director's have in common."""

    def prepare(self) -> None: ...

    async def generate(self) -> None: ...

    def settle(self) -> None: ...

    def salvage(self) -> bool:
        """Keep what a stopped turn had shown, if it had shown anything."""

    def keep_trace(self) -> None: ...


class Run:
    def __init__(self, lease: Lease, begun: tuple[Stage, Turn] | None = None) -> None:
        self.lease, self._begun = lease, begun
        self._work: Work | None = None
        self._interrupted = False
        self._generation: asyncio.Task[None] | None = None
        self.task = asyncio.create_task(self._run_to_an_end())

    def interrupt(self) -> None:
        """Hang up on the model. The turn's row says whether to keep, drop or hand over its work."""
        self._interrupted = True
        if self._generation:
            self._generation.cancel()

    async def _run_to_an_end(self) -> None:
        try:
            await self._run_or_fail()
        except LeaseLost:
            logger.info("Turn %s was cancelled or taken over", self.lease.turn_id)
        except (OperationalError, InterfaceError):
            logger.exception("Turn %s will be tried again when its lease ends", self.lease.turn_id)

    async def _run_or_fail(self) -> None:
        try:
            await self._run()
        except (LeaseLost, OperationalError, InterfaceError):
            raise
        except EndTurn as ending:
            await in_thread(endings.end_unspoken, self.lease, ending.outcome)
        except Exception as error:
            if not isinstance(error, ModelError | Refused):
                logger.exception("Turn %s failed", self.lease.turn_id)
            await in_thread(endings.fail, self.lease, error)
        if self._work:
            await in_thread(self._work.keep_trace)

    async def _run(self) -> None:
        work = await in_thread(self._prepare)
        if not self._interrupted:
            self._generation = asyncio.create_task(work.generate())
            await asyncio.wait([self._generation])
        if self._generation and not self._generation.cancelled():
            self._generation.result()
            await in_thread(work.settle)
        elif not await in_thread(leases.hand_over, self.lease) and not await in_thread(
            work.salvage
        ):
            raise EndTurn("stopped")

    def _prepare(self) -> Work:
        stage, turn = self._begun or endings.begin(self.lease)
        kind = Direction if turn.kind == DIRECTOR else Speech
        self._work = work = kind(stage, turn, self.lease)
        work.prepare()
        return work
