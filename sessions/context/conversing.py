"""The turn of an engine in which one model both uses the tools and writes the reply."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from characters.core.output import Reply, parse_reply, render_reply
from rpstudio.llm.core.calls import Completion, Purpose
from sessions.context import layout
from sessions.context.engine import Call, Engine
from sessions.context.prompt import Part
from sessions.context.transcript import SAID, Line
from sessions.tools.steps import succeeded
from sessions.turns.play import Play

THINK_ACT_OBSERVE = (
    "# How to work\n"
    "Go in steps. Think first: what is new, what it means, and what you will do about it. Then "
    "act: either call tools or reply. Each call comes back to you in <current_turn> as an "
    "<action> with its <observation>. Only an observation tells you what happened, so never "
    "claim an outcome before you have seen one. Your reply ends the turn."
)
_LAST_STEP = "There is no time for more tools. Reply with what you have."


class Conversing(Engine):
    def __init__(self, play: Play) -> None:
        super().__init__(play)
        #: The prompt of the first step, as `fit` left it.
        self.parts: list[Part] = []
        self._in_steps = play.scene.toolcall.engine == "v3"
        #: What others said while each step was being taken.
        self._heard: dict[int, list[Part]] = {}

    @abstractmethod
    def part_for(self, line: Line) -> Part:
        """Somebody else's message, as this engine shows it."""

    def build(self) -> None:
        if self._in_steps:
            self.prompt.stable["tool_protocol"] = THINK_ACT_OBSERVE
        super().build()

    def in_view(self) -> list[Line]:
        """Of each stretch that the character sat out in a group, it reads only the end."""
        if self.play.stage.is_private:
            return self.lines
        kept, run, most = [], 0, self.play.scene.backfill
        for line in reversed(self.lines):
            run = 0 if self.is_own(line) and line.kind in SAID else run + (not self.is_own(line))
            if run <= most or self.is_own(line) or line.pinned:
                kept.append(line)
        return kept[::-1]

    async def generate(self) -> Reply:
        play, taken = self.play, self.steps.taken
        while True:
            said = [self._parsed(s.call.data["raw"], s.call.data["thought"]) for s in taken]
            tools = self.tools if len(taken) + 1 < play.scene.toolcall.max_steps else []
            lay_out = partial(self._so_far, is_last=bool(taken) and not tools)
            answer = await self.ask(
                Call(Purpose.REPLY, lay_out, tools, show=partial(self._show, self._words(said)))
            )
            if not (answer.tool_calls and tools):
                break
            step = await self.steps.take(answer, play.tools)
            self._heard[step.call.seq] = [self.part_for(line) for line in await self.news()]
        play.cut_short = answer.finish not in ("stop", "tool_calls")
        reply = _merged([*said, self._parsed(answer.raw, answer.thought)])
        # Having handed the work on, it need not say anything yet.
        return replace(reply, silent=True) if any(succeeded(taken, "delegate")) else reply

    def _so_far(self, *, is_last: bool) -> list[Part]:
        steps: list[Part] = []
        for step in self.steps.taken:
            steps += layout.observed(step) if self._in_steps else step.parts()
            steps += self._heard.get(step.call.seq, ())
        if steps and self._in_steps:
            steps = layout.within("current_turn", steps, "steps")
        return [*self.parts, *steps, *([Part("notice", "user", _LAST_STEP)] if is_last else [])]

    def _parsed(self, raw: str, thought: str) -> Reply:
        """From the text with its tags, since the parser can tell where an unclosed thought ends."""
        reply = parse_reply(raw, finished=True, protocol=self.play.protocol)
        if any(each in thought for each in reply.thoughts):
            return reply
        return replace(reply, thoughts=(*filter(None, [thought]), *reply.thoughts))

    def _words(self, replies: Sequence[Reply]) -> str:
        bubbles = tuple(bubble for reply in replies for bubble in reply.bubbles)
        if self.play.preset.kind == "plain" or not bubbles:
            return "".join(f"{bubble}\n\n" for bubble in bubbles)
        return render_reply(Reply(bubbles))

    def _show(self, earlier: str, completion: Completion) -> None:
        """What was said along with a call stays in the draft, and in the reply."""
        self.play.show(
            replace(completion, text=earlier + completion.text) if earlier else completion
        )


def _merged(replies: Sequence[Reply]) -> Reply:
    return replace(
        replies[-1],
        bubbles=tuple(each for reply in replies for each in reply.bubbles),
        thoughts=tuple(each for reply in replies for each in reply.thoughts),
        status=tuple(each for reply in replies for each in reply.status),
        actions=tuple(dict.fromkeys(each for reply in replies for each in reply.actions)),
        later=next((reply.later for reply in reversed(replies) if reply.later), None),
    )
