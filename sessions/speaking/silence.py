"""Why a character is not speaking, for the chat's members and for moderators."""

from sessions.models import Seat
from sessions.speaking import floor
from sessions.speaking.core import Reason, because
from sessions.stage import Stage


def explain(stage: Stage, seat: Seat) -> Reason:
    """For any seat, even one that has dropped out of the cast."""
    if seat in stage.cast:
        return floor.why_silent(stage, seat)
    if seat.has_left:
        return because("left")
    is_down = any(each and each.is_silenced for each in (seat.persona, stage.session.group))
    return because("taken-down" if is_down else "withdrawn")


def explain_all(stage: Stage) -> dict[Seat, Reason]:
    return {seat: explain(stage, seat) for seat in stage.seats if not seat.has_left}
