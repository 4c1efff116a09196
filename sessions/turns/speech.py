"""A character's turn in its four stages. Plugins are heard before each."""

from dataclasses import replace
from time import perf_counter

from characters.core.output import Protocol, Reply, parse_reply
from chatsettings.core.language.values import same
from sessions.context.composing import compose
from sessions.context.engines import engine_for
from sessions.ledger.writing import append, commit, plan
from sessions.models import Entry, Turn
from sessions.stage import Stage
from sessions.traces.keeping import keep
from sessions.turns import delivery
from sessions.turns.cutting import part_shown
from sessions.turns.drafts import Drafts
from sessions.turns.leases import Lease, holding, load_stage
from sessions.turns.play import EndTurn, Play
from sessions.turns.plugins import plugins_for
from sessions.turns.revealing import advance


class Speech:
    def __init__(self, stage: Stage, turn: Turn, lease: Lease) -> None:
        self._started = perf_counter()
        self.play = _cast_play(stage, turn, lease)
        self.plugins = plugins_for(self.play.scene)
        self.engine = engine_for(self.play)
        self.drafts = Drafts(self.play)

    def prepare(self) -> None:
        play = self.play
        for plugin in self.plugins:
            plugin.before_prepare(play)
        compose(play, self.engine.history())
        for plugin in self.plugins:
            plugin.before_generate(play)
        self.engine.build()
        self._values_asked_with = play.stage.book.values(play.stage.state)
        self.drafts.prepare()
        self._clock("prepared")

    async def generate(self) -> None:
        async with self.drafts:
            self.play.reply = await self.engine.generate()
        self._clock("generated")

    def deliver(self) -> None:
        play = self.play
        for plugin in self.plugins:
            plugin.before_deliver(play)
        play.entries = delivery.entries_for(play)

    def settle(self) -> None:
        play = self.play
        play.stage = stage = load_stage(play.lease)
        if stage.seat_for(play.seat.pk) is None or stage.muted_until(play.seat):
            raise EndTurn("stopped")
        self.deliver()
        for plugin in self.plugins:
            plugin.before_settle(play)
        messages = [entry for entry in play.entries if entry.kind == Entry.Kind.MESSAGE]
        before, asked = stage.book.values(stage.state), self._values_asked_with
        # A field that changed while the model wrote is pending anew: this prompt never saw that.
        used = (name for name in play.prompt.effect.used if same(asked.get(name), before.get(name)))
        play.prompt.effect = replace(play.prompt.effect, used=frozenset(used))
        planned = plan(stage, messages, stage.state.after(play.prompt.effect))

        with holding(stage, play.lease) as turn:
            for thought in (entry for entry in play.entries if entry.kind == Entry.Kind.THOUGHT):
                append(stage, thought, play.prompt.effect)
            planned = commit(stage, planned)
            for action in (entry for entry in play.entries if entry.kind == Entry.Kind.ACTION):
                if not planned.stops:
                    append(stage, action)
            play.entries = [entry for entry in play.entries if entry.pk]
            for plugin in self.plugins:
                plugin.on_settle(play)
            turn.options |= delivery.aftermath(play, ends_round=planned.stops)
            advance(stage, turn)
        play.trace["rules"] = [step for result in planned.results for step in result.steps]
        play.trace["state"] = [
            {"key": name, "before": before.get(name), "after": value}
            for name, value in stage.book.values(stage.state).items()
            if value != before.get(name)
        ]
        self._clock("settled")

    def salvage(self) -> bool:
        play = self.play
        shown = parse_reply(self.drafts.written, finished=False, protocol=play.protocol)
        if not (text := part_shown(play, shown.bubbles[0]) if shown.bubbles else ""):
            return False
        play.reply, play.cut_short = Reply((text,), shown.thoughts), True
        play.turn.options["stopped"] = True
        # Only a request that succeeds uses pending fields up.
        play.prompt.effect = replace(play.prompt.effect, used=frozenset())
        self.settle()
        return True

    def keep_trace(self) -> None:
        keep(self.play)

    def _clock(self, stage: str) -> None:
        elapsed = round(1000 * (perf_counter() - self._started))
        self.play.trace.setdefault("timings", {})[stage] = elapsed


def _cast_play(stage: Stage, turn: Turn, lease: Lease) -> Play:
    seat = stage.seat_for(turn.seat_id)
    assert seat
    assert seat.persona
    persona, scene = seat.persona, stage.scene(seat)
    preset = persona.preset.text
    scene.require_kind(preset.kind)
    person = stage.member_for(turn.asked_by_id) or stage.host
    route = stage.route(seat, person.user, turn.options.get("model", ""))
    stickers = persona.pictures.filter(is_sticker=True).values_list("name", flat=True)
    protocol = Protocol.of(
        preset,
        scene,
        name=str(seat),
        private=stage.is_private,
        stickers=stickers if "sticker" in preset.elements else (),
        rule_patterns=(
            one.rule.search
            for channel in ("user", "character")
            for one in stage.book.chain("character", channel).rules
        ),
    )
    return Play(stage, turn, lease, seat, persona, preset, scene, person, route, protocol)
