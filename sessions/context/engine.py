"""What the ways of laying a turn out for the model have in common."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import aclosing, contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from threading import Lock
from time import perf_counter
from typing import ClassVar

from cachetools import TTLCache
from pydantic_core import to_json

from characters.core.output import Reply
from chatsettings.core.failures import for_trace, warning
from rpstudio.llm.client import stream
from rpstudio.llm.core.calls import Completion, Purpose, Request, Sampling
from rpstudio.llm.core.errors import Cause, ModelError
from rpstudio.llm.core.routes import Route
from rpstudio.problems import gettext_noop as _
from rpstudio.realtime import in_thread
from sessions.attachments.pictures import Pictures
from sessions.context.core.cutting import FIRST_ESTIMATE
from sessions.context.prompt import Part, size_of
from sessions.context.transcript import SAID, STEPS, Line, Viewpoint
from sessions.models import Entry
from sessions.stage import Stage
from sessions.tools.catalogue import on_offer
from sessions.tools.steps import Steps
from sessions.tools.tool import Tool
from sessions.turns.leases import Lease, holding, load_stage
from sessions.turns.play import Play, unwatched

#: A person's reply profile is for the words that they read.
_SPOKEN = (Purpose.REPLY, Purpose.REPLYER)

#: The characters that a model turned out to have room for in a chat, after it refused more.
_ceilings: TTLCache[object, int] = TTLCache(10_000, ttl=6 * 3600)
_ceilings_lock = Lock()
#: Every model reads this much, so a refusal of less had some other cause.
_LOWEST_CEILING = 4000
_WINDOW = re.compile(r"(?:context length is|input length should be \[1,) (\d{4,7})\b")


@dataclass(frozen=True, slots=True)
class Call:
    purpose: Purpose
    #: Called again if the prompt has to shrink.
    lay_out: Callable[[], list[Part]]
    tools: Sequence[Tool] = ()
    json: bool = False
    route: Route | None = None
    show: Callable[[Completion], None] = unwatched


class Engine(ABC):
    """`history` and `build` run on a database thread, with the plugins' hooks between them."""

    #: The kinds of entry that it reads.
    kinds: ClassVar[tuple[str, ...]] = (*SAID, *STEPS)

    def __init__(self, play: Play) -> None:
        self.play, self.prompt = play, play.prompt
        self.viewpoint = Viewpoint.of(play.stage, play.seat, self.kinds)
        turn = {"slot": play.turn.slot, "variant": play.turn.variant}
        self.writing = partial(_writing, play.lease)
        self.steps = Steps(play.seat, play.person, self.writing, turn, taken=play.prompt.steps)
        #: The model that calls the tools.
        self.calling = play.route
        self.pictures = Pictures()
        self.lines: list[Line] = []
        self.tokens_per_character = FIRST_ESTIMATE
        self._has_shrunk = False
        self._ceiling_key = (play.stage.session.pk, play.seat.pk, play.route.name)
        with _ceilings_lock:
            self._ceiling = _ceilings.get(self._ceiling_key)

    @abstractmethod
    def read(self) -> None:
        """Fill `lines`, and what the prompt tells plugins of the window."""

    @abstractmethod
    def fit(self) -> None:
        """Choose what goes into the prompt, so that it stays within `capacity`."""

    @abstractmethod
    async def generate(self) -> Reply: ...

    def history(self) -> list[Line]:
        """What the character has in view. Injections and the notice are chosen from it."""
        if self.play.turn.attempts > 1:
            mine = self.play.stage.session.entries.filter(active=True, **self.steps.fields)
            self.steps.resume(mine.order_by("seq"))
        self.read()
        self._tell_view()
        self._seen = max([self.play.stage.session.last_seq, *(ln.seq for ln in self.lines[-1:])])
        return self.lines

    def build(self) -> None:
        """`play.prompt` is complete. The last chance to read the database directly."""
        play = self.play
        if play.preset.tool_mode(play.scene) == "off" or not self.calling.supports_tools:
            play.tools.clear()
        if play.route.accepts_images:
            self.pictures = Pictures(self.lines)
        oldest = self.lines[:1]
        self.fit()
        if self.lines[:1] != oldest:
            self._tell_view()
            for hook in play.after_cut:
                hook(play)
            self.fit()
        play.trace["context"] = {
            "engine": play.scene.context.engine,
            "budget": self.prompt.tokens,
            "tokens_per_character": self.tokens_per_character,
        }

    # Room

    @property
    def model_tokens(self) -> int:
        """What the model's window leaves for a prompt."""
        return self.play.route.context_window - self.play.route.max_output

    def capacity(self, tokens: int) -> int:
        characters = int(tokens / self.tokens_per_character)
        return min(characters, self._ceiling or characters)

    def pinned(self, before: int, room: int) -> list[Line]:
        """The newest pinned messages that have left the history, as many as fit."""
        pins = self.viewpoint.pins(before) if before else []
        since = self.viewpoint.last_reset() if pins else 0
        kept = []
        for line in self.viewpoint.lines(pin for pin in pins if pin.seq > since):
            if (room := room - len(line.text)) < 0:
                self.warn("context.pins", _("The oldest pinned messages did not fit."))
                break
            kept.append(line)
        self.prompt.pinned = frozenset(line.seq for line in kept)
        return kept[::-1]

    def is_own(self, line: Line) -> bool:
        return line.seat_id == self.play.seat.pk

    def before_this_turn(self, lines: list[Line]) -> list[Line]:
        variant = self.play.turn.variant
        return [line for line in lines if line.variant != variant]

    def in_view(self) -> list[Line]:
        return self.lines

    def _tell_view(self) -> None:
        self.prompt.history = shown = self.in_view()
        if len(shown) < len(self.lines):
            missing = {line.seq for line in self.lines} - {line.seq for line in shown}
            self.prompt.history_from = max(missing) + 1

    # Calls

    @property
    def tools(self) -> list[Tool]:
        return on_offer(self.play.tools, self.steps.taken)

    async def ask(self, call: Call) -> Completion:
        """When the provider finds the prompt too long, it shrinks and is sent once more."""
        parts = call.lay_out()
        try:
            return await self._send(call, parts)
        except ModelError as error:
            if error.cause != Cause.CONTEXT_OVERFLOW:
                raise
            refused = size_of(parts)
            self._ceiling = self._room_after(error, refused)
            await in_thread(self.fit)
            if size_of(parts := call.lay_out()) >= refused:
                raise
            with _ceilings_lock:
                _ceilings[self._ceiling_key] = max(self._ceiling, _LOWEST_CEILING)
            if self._has_shrunk:
                raise
        self._has_shrunk = True
        self.warn(
            "context.too-long", _("The model found the prompt too long, so it was shortened.")
        )
        self.prompt.sent.pop(call.purpose, None)
        return await self._send(call, parts)

    def _room_after(self, overflow: ModelError, refused: int) -> int:
        """Half, or less if the provider's complaint names a window that is smaller still."""
        named = [int(n) for n in _WINDOW.findall(overflow.detail)]
        window = min(named) / self.tokens_per_character * 0.75 if named else refused
        return int(min(refused / 2, window))

    async def _send(self, call: Call, parts: list[Part]) -> Completion:
        play, definitions = self.play, [tool.definition for tool in call.tools]
        request = Request(
            call.purpose,
            [part.message for part in parts],
            tools=definitions,
            json=call.json,
            sampling=self.prompt.sampling if call.purpose in _SPOKEN else Sampling(),
            cache_key=f"{play.stage.session.pk}:{play.seat.pk}",
            proactive=not play.turn.is_owed,
            thinking=None if play.protocol.thinking == "native" else False,
        )
        sent = [*described(call.tools), *parts]
        self.prompt.sent.setdefault(call.purpose, sent)
        record: dict[str, object] = {"purpose": call.purpose}
        play.trace.setdefault("calls", []).append(record)
        started = perf_counter()
        try:
            async with aclosing(stream(call.route or play.route, request)) as snapshots:
                async for completion in snapshots:
                    call.show(completion)
                    record["ms"] = round(1000 * (perf_counter() - started))
                    record.setdefault("first_ms", record["ms"])
                    record["text"] = completion.text
        except ModelError as error:
            record |= {"failure": error.cause.value, "detail": error.detail}
            raise
        record |= {
            "model": completion.model,
            **(asdict(completion.usage) if completion.usage else {}),
        }
        if completion.prompt_was_cut:
            self.warn("context.cut", _("The provider seems to have read only part of the prompt."))
        elif completion.usage:
            self.measured(completion.usage.prompt_tokens, size_of(sent))
        return completion

    def measured(self, tokens: int, characters: int) -> None:  # noqa: B027
        """The provider counted this many tokens in a prompt."""

    def warn(self, code: str, wording: str, **blanks: object) -> None:
        warnings = self.play.trace.setdefault("warnings", [])
        if (problem := for_trace(warning(code, wording, **blanks))) not in warnings:
            warnings.append(problem)

    async def news(self) -> list[Line]:
        """What others have said since the last step. In a private chat that restarts the turn."""
        if self.play.stage.is_private:
            return []
        said = self.viewpoint.entries.filter(kind__in=SAID, seq__gt=self._seen).order_by("-seq")
        newest = said[: self.play.scene.backfill]
        lines = await in_thread(lambda: list(self.viewpoint.lines(newest))[::-1])
        self._seen = lines[-1].seq if lines else self._seen
        return lines


@contextmanager
def _writing(lease: Lease) -> Iterator[Stage]:
    # On a stage of its own: taking the lock can make a stage forget what it has loaded.
    stage = load_stage(lease)
    with holding(stage, lease, quietly=True):
        yield stage


def described(tools: Sequence[Tool]) -> list[Part]:
    """Tools as they count in a prompt, where providers put them first."""
    return [Part("tools", "system", to_json(tool.definition).decode(), tool.name) for tool in tools]


def is_message(line: Line) -> bool:
    return line.kind == Entry.Kind.MESSAGE
