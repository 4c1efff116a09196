"""Merges a burst of messages into one answer."""

from dataclasses import replace
from datetime import timedelta

from sessions.speaking.core.events import TurnKind
from sessions.speaking.core.reasons import Reason, because
from sessions.speaking.core.situation import ANSWERS, Decision, Situation, ms
from sessions.speaking.core.state import PlannedTurn

#: A turn that nobody asked for is dropped when it could not start within this time.
PATIENCE = timedelta(minutes=10)


def is_lively(here: Situation) -> bool:
    scene = here.scene
    recent = [ln for ln in here.state.lines if here.within(ms(scene.active_window_ms), ln.at)]
    return (
        0 < scene.active_group_lines <= len(recent)
        and len({line.sender for line in recent}) >= scene.active_group_speakers
    )


def answer(here: Situation, reason: Reason, kind: TurnKind) -> Decision:
    """Queue an answer, or fold this one into the answer that is already waiting."""
    scale = here.scene.active_group_batch_scale if is_lively(here) else 1
    if here.room.people == 1:
        scale = 0
    deadline = here.now + ms(here.scene.batch_max_ms * scale)
    if (waiting := here.state.batch) and here.within(PATIENCE, waiting.deadline):
        deadline = waiting.deadline
        kind = "reply" if waiting.kind == "reply" else kind
    turn = PlannedTurn(kind, min(here.now + ms(here.scene.batch_ms * scale), deadline), deadline)
    here.state = replace(here.state, batch=turn, misses=0)
    return Decision(here.state, reason, "queue", ANSWERS, turn=turn)


def keep_listening(here: Situation) -> Decision | None:
    """Put off the waiting answer, if there is one, since people have more to say."""
    waiting = here.state.batch
    if waiting and here.now < waiting.due_at:
        return answer(here, because("merged"), waiting.kind)
    return None
