"""The director's turn: it picks who speaks, and may narrate and change the state."""

from typing import Any

from chatsettings.core.prompts import Place, render_prompt
from rpstudio.llm.client import complete
from rpstudio.llm.core.calls import Purpose, Request
from rpstudio.llm.core.errors import ModelError
from rpstudio.problems import Refused
from sessions.context.composing import variables_for
from sessions.context.transcript import Line, transcript
from sessions.ledger.reading import DIRECTOR
from sessions.ledger.writing import append, commit, new_message, plan, storable
from sessions.memory.remembering import has_memories
from sessions.models import Entry, Trace, Turn
from sessions.posting import MESSAGE_LIMIT
from sessions.speaking import core, waking
from sessions.speaking.core import direction
from sessions.speaking.core.direction import Cue, Said
from sessions.speaking.core.judging import as_script
from sessions.stage import Stage
from sessions.status.board import Board
from sessions.turns.leases import Lease, holding, load_stage
from sessions.turns.play import EndTurn
from sessions.turns.queue import close

#: The director reads no more of the chat than this many characters.
HISTORY_CHARACTERS = 16_000
#: The start of what it reads moves on by this many ledger positions at once, for the prefix cache.
_STRIDE = 32


class Direction:
    def __init__(self, stage: Stage, turn: Turn, lease: Lease) -> None:
        assert stage.session.group
        self.stage, self.turn, self.lease, self.group = stage, turn, lease, stage.session.group
        self.trace: dict[str, Any] = {}

    def prepare(self) -> None:
        stage = self.stage
        self.candidates = waking.candidates(stage)
        if not self.candidates:
            raise EndTurn
        person = stage.member_for(self.turn.asked_by_id) or stage.host
        self.route = stage.route(None, person.user)
        self.lines = lines = self._history()
        state = stage.book.values(stage.state) if self.group.director_edits_state else {}
        most = waking.turns_left(stage)
        self.sections = {
            "instructions": self._briefing(),
            "history": as_script((self._signature(line), line.text) for line in lines),
            "question": direction.question(self.candidates, most, state),
        }

    async def generate(self) -> None:
        briefing, history, question = self.sections.values()
        request = Request(
            Purpose.DIRECTOR,
            [
                {"role": "system", "content": briefing},
                {"role": "user", "content": f"{history}\n\n{question}"},
            ],
            json=True,
            cache_key=f"{self.stage.session.pk}:director",
            thinking=False,
        )
        self.trace["prompt"] = self.sections
        try:
            answer = (await complete(self.route, request)).text
        except ModelError as error:
            # If the model is really out of reach, the speaker's own turn will say so.
            answer, self.trace["error"] = "", error.cause.value
        self.cue = direction.read_cue(answer, self.candidates)
        self.trace |= {"answer": storable(answer), "fell_back": self.cue is None}

    def settle(self) -> None:
        stage = self.stage = load_stage(self.lease)
        cue = self.cue or self._fallback()
        text = storable(cue.narration)[:MESSAGE_LIMIT]
        narration = new_message(stage.host.user, text=text, sender=DIRECTOR.name)
        narration.variant = self.turn.variant
        with holding(stage, self.lease) as turn:
            close(stage, turn, Turn.State.DONE)
            self._patch(cue)
            if text and commit(stage, plan(stage, [narration], stage.state)).stops:
                return
            for seat_id in cue.speakers[: waking.turns_left(stage)]:
                if seat := stage.seat_for(seat_id):
                    waking.decide(
                        stage, seat, core.Picked, asked_by=turn.asked_by_id, due_at=stage.now
                    )

    def salvage(self) -> bool:
        return False

    def keep_trace(self) -> None:
        if self.trace and self.stage.session.turns.filter(pk=self.turn.pk).exists():
            session, variant = self.stage.session, self.turn.variant
            Trace.objects.create(session=session, variant=variant, data=self.trace)

    def _history(self) -> list[Line]:
        # A quarter of the window, for a model whose tokens are as short as characters.
        room = min(HISTORY_CHARACTERS, self.route.context_window // 4)
        read = transcript(self.stage, DIRECTOR, None, characters=room)
        lines = [line for line in read if line.kind == Entry.Kind.MESSAGE]
        if sum(len(line.text) for line in lines) <= room:
            return lines
        return [ln for ln in lines if ln.seq // _STRIDE > lines[0].seq // _STRIDE] or lines

    def _signature(self, line: Line) -> str:
        quoted = self.stage.seat_for(_quoted_seat(line))
        return f"{line.sender}, replying to {quoted}" if quoted else line.sender

    def _fallback(self) -> Cue:
        said = [
            Said(line.text, line.source == Entry.Source.USER, line.seat_id, _quoted_seat(line))
            for line in self.lines
        ]
        return direction.fallback(said, self.candidates, waking.names_in(self.stage))

    def _briefing(self) -> str:
        stage, group = self.stage, self.group
        # It costs queries for each character, so it is looked up only for a prompt that asks.
        remembers = "haslongtermmemory" in group.director_prompt.lower() and any(
            has_memories(Board(stage, seat), stage.host) for seat in stage.cast
        )
        variables = variables_for(stage, stage.host, group.name, has_long_term_memory=remembers)
        own, _ = render_prompt(
            group.director_prompt,
            Place.DIRECTOR_PROMPT,
            variables,
            stage.book,
            stage.state,
            seed=stage.seed,
        )
        may_patch = group.director_edits_state and bool(stage.book.fields)
        parts = [
            direction.instructions(may_patch=may_patch),
            "Characters:",
            *(f"- {seat}: {seat.persona.tagline}" for seat in stage.cast if seat.persona),
            f"People: {', '.join(member.name for member in stage.members)}",
        ]
        if may_patch:
            fields = stage.book.fields.values()
            parts += ["Fields:", *(f"- {f.model_dump_json(exclude_defaults=True)}" for f in fields)]
        return "\n".join([*parts, "", own]).strip()

    def _patch(self, cue: Cue) -> None:
        """A patch is applied whole or not at all, like a message's changes."""
        stage = self.stage
        if not (cue.patch and self.group.director_edits_state):
            return
        try:
            effect = stage.book.edit(stage.state, cue.patch)
        except Refused as refusal:
            self.trace["refused_patch"] = str(refusal)
        else:
            append(stage, Entry(kind=Entry.Kind.PATCH, sender=DIRECTOR.name), effect)


def _quoted_seat(line: Line) -> int | None:
    seat_id: int | None = line.data.get("quote", {}).get("seat")
    return seat_id
