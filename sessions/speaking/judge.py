"""Asks a small model whether an unclear moment invites a character to join in."""

from functools import partial

from rpstudio.llm.client import complete_now
from rpstudio.llm.core.calls import Purpose, Request
from rpstudio.llm.core.errors import ModelError
from sessions.context.transcript import transcript
from sessions.ledger.reading import Reader
from sessions.models import Entry, Seat, Session
from sessions.speaking import core, waking
from sessions.speaking.core import judging
from sessions.stage import Stage

#: Of each message, the judge reads this many characters.
_EXCERPT = 500


def judge_atmosphere(seat_id: int) -> None:
    session = Session.objects.filter(seats=seat_id).first()
    if session is None:
        return
    stage = Stage(session)
    seat = stage.seat_for(seat_id)
    if seat is None:
        return
    score = _ask(stage, seat)
    with stage.changing():
        if seat := stage.seat_for(seat_id):
            waking.decide(stage, seat, partial(core.JudgeAnswered, score=score))


def _ask(stage: Stage, seat: Seat) -> float | None:
    assert seat.persona
    _state, _room, character, scene = waking.circumstances(stage, seat)
    wanted = scene.judge_messages
    lines = transcript(stage, Reader.character(seat), seat.pk, characters=wanted * 4 * _EXCERPT)
    said = [(ln.sender, ln.text[:_EXCERPT]) for ln in lines if ln.kind == Entry.Kind.MESSAGE]
    briefing = judging.instructions(character, seat.persona.preset.text.description)
    messages = [
        {"role": "system", "content": briefing},
        {"role": "user", "content": judging.as_script(said[-wanted:])},
    ]
    route = stage.route(seat, stage.host.user, scene.judge_model)
    request = Request(Purpose.JUDGE, messages, json=True, proactive=True, thinking=False)
    try:
        return judging.read_score(complete_now(route, request).text)
    except ModelError:
        return None
