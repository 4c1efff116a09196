"""A turn's last check before it runs, and the ways in which it ends without a word."""

from functools import partial
from typing import Any

from django.utils.translation import gettext as _

from rpstudio.llm.core.errors import Cause, ModelError, explain
from rpstudio.problems import Problem, Refused
from sessions.models import Turn
from sessions.models.turns import DIRECTOR
from sessions.speaking import core, waking
from sessions.stage import Stage
from sessions.turns.leases import Lease, LeaseLost, holding, load_stage
from sessions.turns.play import EndTurn
from sessions.turns.queue import abandon
from sessions.turns.revealing import tell_rules

#: A turn that has outlived this many runners is probably what kills them.
MOST_ATTEMPTS = 5


def begin(lease: Lease) -> tuple[Stage, Turn]:
    stage = load_stage(lease)
    with holding(stage, lease, quietly=True) as turn:
        goes_ahead = admit(stage, turn)
        # One person who has just asked already sees the typing indicator.
        if not (goes_ahead and turn.is_owed and stage.is_private):
            stage.announce()
    if not goes_ahead:
        raise LeaseLost
    if turn.state == Turn.State.STOPPING:
        raise EndTurn("stopped")
    if turn.attempts > MOST_ATTEMPTS:
        raise RuntimeError("The turn was interrupted too often")
    return stage, turn


def admit(stage: Stage, turn: Turn) -> bool:
    """Things may have changed since the turn was queued."""
    if not (goes_ahead := _still_wanted(stage, turn)):
        abandon(stage, turn, Turn.State.CANCELLED)
    return goes_ahead


def _still_wanted(stage: Stage, turn: Turn) -> bool:
    if not stage.host.user.is_active:
        return False
    if turn.kind == DIRECTOR:
        return bool(stage.cast)
    seat = stage.seat_for(turn.seat_id)
    if seat is None:
        return False
    if turn.attempts > 1:
        return not stage.muted_until(seat)
    starting = partial(core.TurnStarting, kind=turn.occasion, due_at=turn.due_at)
    return waking.decide(stage, seat, starting).action == "start"


def end_unspoken(lease: Lease, outcome: core.Outcome) -> None:
    stage = load_stage(lease)
    with holding(stage, lease) as turn:
        abandon(stage, turn, Turn.State.CANCELLED)
        tell_rules(stage, turn, outcome)


def fail(lease: Lease, error: Exception) -> None:
    """The cause goes on the session, never in the ledger. If nobody asked, nobody is told."""
    stage = load_stage(lease)
    with holding(stage, lease) as turn:
        abandon(stage, turn, Turn.State.FAILED)
        tell_rules(stage, turn, "failed")
        if turn.is_owed:
            retry = {"seat": turn.seat_id, "retake": turn.replaces is not None}
            stage.session.failure = _cause(error) | retry | {"options": turn.options}


def _cause(error: Exception) -> dict[str, Any]:
    if isinstance(error, ModelError):
        return {"cause": error.cause.value, "detail": error.detail}
    if isinstance(error, Refused):
        problem = error.problems[0]
        blanks = {name: str(value) for name, value in problem.blanks.items()}
        return {"code": problem.code, "wording": problem.wording, "blanks": blanks}
    return {}


def describe_failure(failure: dict[str, Any]) -> dict[str, str]:
    if "cause" in failure:
        message = explain(Cause(failure["cause"]), _)
        return {"message": message, "cause": failure["cause"], "detail": failure["detail"]}
    if "code" in failure:
        problem = Problem(failure["code"], failure["wording"], failure["blanks"])
        return {"message": problem.message(_), "detail": problem.code}
    return {"message": _("The site ran into a fault of its own. Its log has the details.")}
