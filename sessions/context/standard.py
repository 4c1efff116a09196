"""The standard engine: the history in one line, as much of it as fits."""

from dataclasses import replace
from itertools import groupby
from typing import Any

from characters.core.output import Action, Reply, parse_reply, render_reply
from rpstudio.llm.client import stream
from rpstudio.llm.core.calls import Purpose, Request
from sessions.context.transcript import Line, transcript
from sessions.ledger.reading import Reader
from sessions.models import Entry
from sessions.turns.play import Play

TOKENS_PER_CHARACTER = 0.5


class Standard:
    def __init__(self, play: Play) -> None:
        self.play = play
        budget = play.scene.context.standard.budget(play.preset.kind, play.route.context_window)
        self._characters = int(budget.max_tokens / TOKENS_PER_CHARACTER)

    def history(self) -> list[Line]:
        play = self.play
        reader = Reader.character(play.seat)
        lines = transcript(play.stage, reader, play.seat.pk, characters=self._characters)
        self._lines = [line for line in lines if line.kind in Entry.SHOWN_KINDS]
        return self._lines

    def build(self) -> None:
        prompt = self.play.prompt
        opening = _joined(*prompt.stable.values())
        closing = _joined(*prompt.changing.values(), *prompt.notice)
        injected = sum(len(injection.text) for injection in prompt.injections)
        lines = self._newest_within(self._characters - len(opening) - len(closing) - injected)
        history = [self._message(list(run)) for _, run in groupby(lines, self._turn_of)]
        if prompt.continues:
            history.append({"role": "assistant", "content": prompt.continued_text})
        count = len(history)
        for injection in sorted(prompt.injections, key=lambda each: -each.depth):
            place = len(history) - min(injection.depth, count)
            history.insert(place, {"role": "user", "content": injection.text})
        self._messages = [{"role": "system", "content": opening}, *history]
        if closing:
            self._messages.append({"role": "user", "content": closing})

    async def generate(self) -> Reply:
        play = self.play
        request = Request(
            Purpose.REPLY,
            self._messages,
            sampling=play.prompt.sampling,
            cache_key=f"{play.stage.session.pk}:{play.seat.pk}",
            proactive=not play.turn.is_owed,
            thinking=None if play.protocol.thinking == "native" else False,
        )
        async for completion in stream(play.route, request):
            play.show(completion)
        play.cut_short = completion.finish != "stop"
        reply = parse_reply(completion.text, finished=True, protocol=play.protocol)
        return replace(reply, thoughts=(*filter(None, [completion.thought]), *reply.thoughts))

    def _newest_within(self, room: int) -> list[Line]:
        for count, line in enumerate(reversed(self._lines)):
            room -= len(line.text)
            if room < 0:
                return self._lines[-max(count, 1) :]
        return self._lines

    def _turn_of(self, line: Line) -> int:
        return line.variant if line.variant and line.seat_id == self.play.seat.pk else line.seq

    def _message(self, lines: list[Line]) -> dict[str, Any]:
        play, line = self.play, lines[0]
        texts = tuple(each.text for each in lines if each.kind == Entry.Kind.MESSAGE)
        if line.seat_id != play.seat.pk:
            text = line.text or f"({line.data.get('action')}: {line.data.get('value')})"
            unnamed = play.stage.is_private and line.source == Entry.Source.USER
            return {"role": "user", "content": text if unnamed else f"{line.sender}: {text}"}
        if play.preset.kind == "plain":
            return {"role": "assistant", "content": _joined(*texts)}
        done = (each.data for each in lines if each.kind == Entry.Kind.ACTION)
        actions = tuple(Action(data["action"], data["value"]) for data in done)
        return {"role": "assistant", "content": render_reply(Reply(texts, actions=actions))}


def _joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
