"""Queueing turns and ending them. Everything here runs inside `Stage.changing()`."""

from collections.abc import Iterable
from datetime import datetime

from django.db.models import Q

from sessions import events
from sessions.ledger import rewinding
from sessions.ledger.writing import next_seq
from sessions.models import Seat, Turn
from sessions.stage import Stage


def queue_turn(
    stage: Stage, seat: Seat | None, kind: str, due_at: datetime | None = None, **fields: object
) -> Turn:
    unfinished, variant = stage.turns, next_seq(stage)
    turn = Turn.objects.create(
        session=stage.session,
        seat=seat,
        kind=kind,
        due_at=due_at or stage.now,
        **{"slot": variant, "variant": variant} | fields,
    )
    unfinished.append(turn)
    if turn.is_owed:
        stage.session.failure = None
    return turn


def close(stage: Stage, turn: Turn, state: Turn.State) -> None:
    """Revokes the lease too, so a runner that is still at work can store nothing."""
    turn.state, turn.finished_at, turn.lease_token = state, stage.now, None
    turn.save(update_fields=["state", "finished_at", "lease_token"])
    stage.turns[:] = [other for other in stage.turns if other.pk != turn.pk]


def abandon(stage: Stage, turn: Turn, state: Turn.State) -> None:
    """End a turn that came to nothing: its steps go, and the reply that it replaced returns."""
    close(stage, turn, state)
    if turn.attempts:
        rewinding.take_back(stage, Q(slot=turn.slot, variant=turn.variant), for_good=True)
    if turn.replaces is not None:
        rewinding.bring_back(stage, turn.slot, turn.replaces)


def cancel(stage: Stage, turns: Iterable[Turn]) -> None:
    """Bubbles that have appeared stay. The rest go, with the state that they changed."""
    for turn in list(turns):
        if turn.state == Turn.State.REVEALING:
            close(stage, turn, Turn.State.DONE)
            rewinding.take_back(stage, Q(slot=turn.slot, reveal_at__isnull=False), for_good=True)
            continue
        if turn.state in Turn.LEASED:
            events.interrupt(turn.pk)
        abandon(stage, turn, Turn.State.CANCELLED)


def cancel_since(stage: Stage, seq: int) -> None:
    """Whatever is under way, and the afterthoughts that came of what followed this position."""
    cancel(stage, (turn for turn in stage.turns if turn.keeps_busy or turn.variant > seq))


def restart_running(stage: Stage) -> None:
    """What the running turn is answering has changed, so it begins again."""
    for turn in stage.turns:
        if turn.state == Turn.State.RUNNING:
            turn.lease_token, turn.lease_until, turn.attempts = None, stage.now, 1
            turn.save(update_fields=["lease_token", "lease_until", "attempts"])
            rewinding.take_back(stage, Q(slot=turn.slot, variant=turn.variant), for_good=True)
            events.interrupt(turn.pk)
