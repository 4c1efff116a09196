"""Streams a reply's first bubble to the open pages while it is being written.

Each frame holds the whole draft, so one that is lost, or a page that opens late, needs no repair.
"""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace
from time import thread_time
from typing import Any, ClassVar

from cachetools import LRUCache

from characters.core.output import limit_bubbles, parse_reply
from chatsettings.core.messages import draft
from rpstudio.llm.core.calls import Completion
from rpstudio.realtime import send
from rpstudio.right_of_way import give_way
from sessions.display.faces import face_of
from sessions.display.markup import to_html
from sessions.events import group_of
from sessions.ledger.writing import as_message
from sessions.turns.delivery import bubble, bubble_text
from sessions.turns.play import Play, unwatched

logger = logging.getLogger(__name__)

FRAME_SECONDS = 0.04
#: The last frame is sent again this often while the model pauses, for pages that open meanwhile.
REPEAT_SECONDS = 1.0
#: The most of one processor that all drafts together may take. Past it, frames thin out.
CPU_SHARE = 0.1
#: What it takes to get a frame from here to a page, besides drawing it.
_CARRYING_SECONDS = 0.001

#: The models that have replied here, so that the client knows whether they begin in a thought.
_heard: LRUCache[tuple[str, ...], bool] = LRUCache(1000)


class Drafts:
    _streaming: ClassVar[int] = 0

    def __init__(self, play: Play) -> None:
        self.play = play
        self.written = ""
        self._thought = ""
        self._grown = asyncio.Event()
        self._cost = 0.0
        self._model = tuple(target.origin for target in play.route.targets)

    def prepare(self) -> None:
        """Read here, on a database thread, all that the frames need."""
        play, stage = self.play, self.play.stage
        self._book, self._state = stage.book, stage.state.after(play.prompt.effect)
        self._message = replace(
            as_message(stage, bubble(play, "")), random=play.prompt.first_random
        )
        self._face = face_of(str(play.seat), play.persona)
        readers = stage.members if stage.book.reads_reader else []
        self._readers = {str(member.user_id): member.name for member in readers}
        self._readers = self._readers or {"": stage.host.name}
        self._shows_stream = self.play.scene.debug_stream and stage.shows_traces

    async def __aenter__(self) -> None:
        self.play.show = self._show
        self._sender = asyncio.create_task(self._send_frames())
        Drafts._streaming += 1

    async def __aexit__(self, failure: type[BaseException] | None, *_: object) -> None:
        Drafts._streaming -= 1
        if self._sender.done() and not self._sender.cancelled():
            logger.error("Drafts stopped early", exc_info=self._sender.exception())
        self._sender.cancel()
        # Both lead back here, and would keep the whole turn in memory.
        del self._sender
        self.play.show = unwatched
        if failure is None:
            _heard[self._model] = True

    def _show(self, completion: Completion) -> None:
        # Until a model is known, a character's words are trusted only inside a message.
        unsure = self.play.preset.kind == "character" and "<message" not in completion.text
        if unsure and not (completion.thought or _heard.get(self._model)):
            self.written, self._thought = "", completion.text
        else:
            self.written, self._thought = completion.text, completion.thought
        self._grown.set()

    async def _send_frames(self) -> None:
        group, frame = group_of(self.play.stage.session.pk), None
        stream = {"type": "stream", "to": self.play.stage.session.host_id}
        await self._grown.wait()
        while True:
            if self._grown.is_set():
                self._grown.clear()
                frame = await asyncio.to_thread(self._frame, replaces_one=bool(frame))
                if self._shows_stream:
                    await send(group, stream | {"text": self._thought + self.written})
            if frame:
                await send(group, frame)
                await asyncio.sleep(self._pause)
            with suppress(TimeoutError):
                async with asyncio.timeout(REPEAT_SECONDS):
                    await self._grown.wait()
            if self._pause > FRAME_SECONDS and frame:
                await give_way()

    @property
    def _pause(self) -> float:
        return max(FRAME_SECONDS, self._cost * self._streaming / CPU_SHARE)

    def _frame(self, *, replaces_one: bool) -> dict[str, Any] | None:
        """It runs on no database thread, so it makes no query."""
        play, started = self.play, thread_time()
        bubbles = parse_reply(self.written, finished=False, protocol=play.protocol).bubbles
        if not (bubbles or replaces_one):
            return None
        if play.preset.kind == "character":
            bubbles = limit_bubbles(bubbles[:1], play.scene)
        views = {
            key: self._html(bubbles[0], name) if bubbles else ""
            for key, name in self._readers.items()
        }
        self._cost = thread_time() - started + _CARRYING_SECONDS
        return {
            "type": "draft",
            "turn": play.turn.pk,
            "revision": play.stage.session.revision,
            "views": views,
            "face": self._face,
        }

    def _html(self, written: str, reader: str) -> str:
        message = replace(self._message, text=bubble_text(self.play, written))
        shown = draft(self._book, self._state, message, reader)
        return to_html(shown, self.play.persona.pk, has_html=True)
