"""The narrative engine: a narrator continues a script, and a decoder or a replyer acts on it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from operator import itemgetter
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from characters.core.output import Reply, parse_reply
from rpstudio.llm.core.calls import Completion, Purpose
from rpstudio.llm.core.errors import Cause, ModelError
from rpstudio.llm.core.routes import Route
from rpstudio.problems import gettext_noop as _
from rpstudio.realtime import in_thread
from sessions.context import layout, windows
from sessions.context.core.markup import defused, element
from sessions.context.engine import Call, Engine
from sessions.context.narrative import answers
from sessions.context.narrative.script import MARKER, Passage, Script
from sessions.context.prompt import Part
from sessions.context.transcript import Line
from sessions.ledger.writing import storable
from sessions.models import Entry
from sessions.tools.steps import Step
from sessions.tools.tool import faults_in
from sessions.turns.play import Play

Answer = TypeVar("Answer", bound=BaseModel)

_NO_TOOLS = 'No tool can be used now, so choose "reply" or "stop".'


class Narrative(Engine):
    def __init__(self, play: Play) -> None:
        super().__init__(play)
        stages = play.scene.toolcall.narrative
        self.calling, self._replyer = map(self._route, (stages.decoder_model, stages.reply_model))

    @property
    def model_tokens(self) -> int:
        routes = (self.play.route, self.calling, self._replyer)
        return min(route.context_window - route.max_output for route in routes)

    def read(self) -> None:
        options, room = self.play.scene.context.narrative, self.capacity(self.model_tokens)
        self.script = Script.load(self.viewpoint)
        unclaimed = self.viewpoint.entries.filter(seq__gt=self.script.claimed_through).count()
        fewest = options.recent_entries
        most = 2 * fewest if fewest > windows.FEW else fewest
        recent = self.viewpoint.recent(characters=room // 2, messages=most + unclaimed)
        lines = self.before_this_turn(recent.lines)
        if recent.is_partial and lines and self._is_new(lines[0]):
            self.warn("narrative.backlog", _("Too much was new at once. The oldest was left out."))

        claimed, start = self._claimed_before(), windows.last_start(lines, self.play.seat.pk)
        earlier = [line for line in lines if line.seq <= claimed]
        left_out = len(earlier) - len(windows.held(earlier, start, fewest=fewest, most=most))
        self.lines, has_left = lines[left_out:], recent.is_partial or left_out
        self.prompt.tokens = min(options.max_tokens, self.model_tokens // 3)
        self.prompt.characters = int(self.capacity(self.prompt.tokens) * options.refill_ratio)
        self.prompt.history_from = self.lines[0].seq if self.lines and has_left else 0
        self._pinned = self.pinned(self.prompt.history_from, room // 8)

    def build(self) -> None:
        self.prompt.stable.pop("protocol", None)
        layout.defuse_company(self.prompt)
        super().build()

    def fit(self) -> None:
        """The script and the events have half the room each. Past it, the oldest are left out."""
        self._script_room = room = self.capacity(self.model_tokens) // 2
        sizes = accumulate(len(line.text) for line in reversed(self.lines))
        self.lines = self.lines[-max(sum(size <= room for size in sizes), 1) :]

    async def generate(self) -> Reply:
        if self.script.size > self.capacity(self.prompt.tokens):
            await self._shorten()
        while True:
            passage = self._undecided() or await self._narrate()
            if passage.data["next"]["kind"] != "action" or not self._may_act:
                break
            decoded = await self.ask(
                Call(Purpose.DECODER, self._for_decoder, self.tools, route=self.calling)
            )
            if not decoded.tool_calls:
                self.warn(
                    "narrative.no-call", _("The narrator chose to act, but no tool was called.")
                )
                break
            await self.steps.take(decoded, self.play.tools)
            self.lines += await self.news()
        self.play.trace["script"] = [passage.text for passage in self._of_this_turn()]
        return Reply(silent=True) if passage.data["next"]["kind"] == "stop" else await self._reply()

    # The stages

    async def _shorten(self) -> None:
        """Before the new events, and without them. If it fails, the oldest part is left out."""
        script, target = self.script, self.prompt.characters
        length = min(target // 2, 6000)
        older = script.older_than(target - length)
        if not older:
            return
        old = "\n\n".join(filter(None, [script.background, *(each.text for each in older)]))
        parts = [
            Part("script", "user", element("script", old[-self._script_room :])),
            Part("instructions", "user", answers.SHORTEN.format(characters=length)),
        ]
        try:
            shorter = await self._ask_for(answers.Shortened, Call(Purpose.NARRATOR, lambda: parts))
        except ModelError as error:
            wording = _("The script could not be shortened (%(cause)s). It will be tried again.")
            self.warn("narrative.not-shortened", wording, cause=error.cause.value)
        else:
            script.background = storable(shorter.script[:length])
            await in_thread(self._keep_background, older[-1].seq)
        del script.passages[: len(older)]
        self.prompt.sent.pop(Purpose.NARRATOR, None)

    async def _narrate(self) -> Passage:
        inputs = [line.seq for line in self.lines if self._is_new(line)]
        inputs += [r.seq for step in self.steps.taken if self._is_new(step) for r in step.results]
        told = await self._ask_for(answers.Narration, Call(Purpose.NARRATOR, self._for_narrator))
        data = {
            "claimed": sorted(inputs),
            "through": max([self.script.claimed_through, *inputs]),
            "next": told.next.model_dump(),
            "rules": self.viewpoint.rules,
        }
        passage = await in_thread(self._keep_passage, told.script, data)
        self.script.add(passage)
        return passage

    def _keep_passage(self, text: str, data: dict[str, object]) -> Passage:
        _stage, entry = self.steps.store(Entry.Kind.NARRATIVE, text, data)
        with self.writing() as stage:
            self.script.settle(stage, entry)
        return Passage(entry.seq, entry.text, entry.variant, entry.data)

    def _keep_background(self, through: int) -> None:
        with self.writing() as stage:
            self.script.keep_background(stage, through)

    async def _reply(self) -> Reply:
        protocol = self.play.protocol

        def show(completion: Completion) -> None:
            draft = answers.draft_of(completion.text, protocol)
            self.play.show(Completion(draft, completion.thought + completion.text))

        call = Call(Purpose.REPLYER, self._for_replyer, route=self._replyer, show=show)
        replied = await self._ask_for(answers.Replied, call)
        reply = parse_reply(replied.as_elements(protocol), finished=True, protocol=protocol)
        return reply if reply.bubbles else replace(reply, silent=True)

    async def _ask_for(self, shape: type[Answer], call: Call) -> Answer:
        """An answer that is not the JSON that was asked for gets one repair."""
        written = Completion()

        def watch(completion: Completion) -> None:
            nonlocal written
            written = completion
            show(completion)

        show = self._show_raw if call.purpose == Purpose.NARRATOR else call.show
        call, lay_out = replace(call, json=True, show=watch), call.lay_out
        for is_repair in (False, True):
            try:
                return shape.model_validate_json((await self.ask(call)).text)
            except ValidationError as invalid:
                faults = faults_in(invalid)
            except ModelError as error:
                if error.cause != Cause.NOT_JSON:
                    raise
                faults = "It was not one JSON object."
            if not is_repair:
                self.warn(
                    "narrative.repaired", _("An answer was not valid, and was asked for again.")
                )
                call = replace(call, lay_out=partial(_with_repair, lay_out, written.text, faults))
        raise ModelError(Cause.NOT_JSON, faults)

    def _show_raw(self, completion: Completion) -> None:
        self.play.show(Completion(thought=f"[{MARKER}] {completion.thought}{completion.text}"))

    # Where the turn stands

    def _of_this_turn(self) -> list[Passage]:
        return [each for each in self.script.passages if each.variant == self.play.turn.variant]

    def _undecided(self) -> Passage | None:
        """A passage that was stored before a restart, and has not been acted on."""
        acted = max((step.call.seq for step in self.steps.taken), default=0)
        return next((each for each in self._of_this_turn()[-1:] if each.seq > acted), None)

    def _claimed_before(self) -> int:
        """How far the script had come when this turn began."""
        own = [seq for each in self._of_this_turn() for seq in each.data["claimed"]]
        return min(own) - 1 if own else self.script.claimed_through

    def _is_new(self, happening: Line | Step) -> bool:
        seq = happening.results[-1].seq if isinstance(happening, Step) else happening.seq
        return seq > self.script.claimed_through

    @property
    def _may_act(self) -> bool:
        return bool(self.tools) and len(self.steps.taken) + 1 < self.play.scene.toolcall.max_steps

    def _route(self, reference: str) -> Route:
        play = self.play
        if not reference:
            return play.route
        return play.stage.route(play.seat, play.person.user, reference)

    # The prompts

    def _for_narrator(self) -> list[Part]:
        stages = self.play.scene.toolcall.narrative
        task = answers.NARRATOR.format(name=self.play.seat)
        return [
            *self._story(),
            *layout.closing(self.prompt, defused),
            _instructions("user", task, stages.narrator_instructions),
            *([] if self._may_act else [Part("notice", "user", _NO_TOOLS)]),
        ]

    def _for_decoder(self) -> list[Part]:
        extra = self.play.scene.toolcall.narrative.decoder_instructions
        told = "\n\n".join(passage.text for passage in self._of_this_turn())
        return [
            _instructions("system", answers.DECODER.format(name=self.play.seat), extra),
            layout.setting(self.play),
            *self._events(),
            Part("script", "user", element("script", told)),
            self._intent(),
        ]

    def _for_replyer(self) -> list[Part]:
        extra = self.play.scene.toolcall.narrative.replyer_instructions
        return [
            *self._story(),
            *layout.unfinished(self.prompt),
            *layout.closing(self.prompt, defused),
            self._intent(),
            _instructions("user", answers.replyer_instructions(self.play.protocol), extra),
        ]

    def _story(self) -> list[Part]:
        """The narrator's and the replyer's prompts begin alike, so one model caches them as one."""
        script = self.script
        older = script.older_than(self._script_room - len(script.background))
        passages = script.passages[len(older) :]
        # The newest passages follow the events that they tell of, so the prompt grows at its end.
        recent = [p for p in passages if self.lines and p.data["through"] >= self.lines[0].seq]
        texts = [script.background, *(p.text for p in passages[: len(passages) - len(recent)])]
        told = [Part("script", "user", defused(text)) for text in texts if text]
        pinned = [layout.event(self.play, line, "pinned") for line in self._pinned]
        ahead, events = layout.injected_among_events(self._events(recent), self.prompt.injections)
        tools = "\n".join(f"- {tool.name}: {tool.description}" for tool in self.tools)
        about_tools = {"tools": tools and answers.TOOLS.format(name=self.play.seat, tools=tools)}
        return [
            *Part.sections("system", self.prompt.stable | about_tools),
            *ahead,
            layout.setting(self.play),
            *(told and layout.within("script", told)),
            *(pinned and layout.within("pinned_events", pinned)),
            *events,
        ]

    def _events(self, passages: Sequence[Passage] = ()) -> list[Part]:
        """The evidence, word for word: what the script already tells of, and then what is new."""
        placed = [
            (line.seq, self.pictures.added_to(layout.event(self.play, line), line))
            for line in self.lines
        ]
        placed += [(s.results[-1].seq, p) for s in self.steps.taken for p in layout.observed(s)]
        placed += [
            (each.data["through"], Part("history", "user", element("script", each.text), "script"))
            for each in passages
        ]
        sides: dict[bool, list[Part]] = {False: [], True: []}
        for seq, part in sorted(placed, key=itemgetter(0)):
            sides[seq > self.script.claimed_through].append(part)
        new = sides[True] and layout.within("new_events", sides[True])
        return [*layout.within("recent_events", sides[False]), *new]

    def _intent(self) -> Part:
        passage = self._of_this_turn()[-1]
        intent = passage.data["next"]["intent"] or passage.text
        return Part("script", "user", element("intent", intent))


def _instructions(role: str, *texts: str) -> Part:
    return Part("instructions", role, "\n\n".join(filter(None, texts)))


def _with_repair(lay_out: Callable[[], list[Part]], answer: str, faults: str) -> list[Part]:
    repair = Part("notice", "user", answers.REPAIR.format(faults=faults))
    return [*lay_out(), Part("steps", "assistant", answer), repair]
