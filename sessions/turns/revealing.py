"""The end of a turn that spoke: its later bubbles appear one by one, and then the others hear."""

from functools import partial
from uuid import UUID

from django.db.models import QuerySet

from rpstudio.compiled import compiled
from sessions.ledger.signals import turn_spoken
from sessions.ledger.writing import amend, note_if_newest
from sessions.models import Entry, Turn
from sessions.speaking import core, waking
from sessions.stage import Stage
from sessions.turns.queue import abandon, close


def reveal_due(session_id: UUID) -> None:
    stage = Stage.load(session_id)
    with stage.changing():
        for turn in _revealing(stage):
            advance(stage, turn)


def reveal_all(stage: Stage) -> None:
    """A person's new message must not overtake bubbles that were written before it."""
    for turn in _revealing(stage):
        advance(stage, turn, everything=True)


def _revealing(stage: Stage) -> list[Turn]:
    return [turn for turn in stage.turns if turn.state == Turn.State.REVEALING]


def advance(stage: Stage, turn: Turn, *, everything: bool = False) -> None:
    entries = _said(stage.session.pk, turn.slot, turn.variant)
    if not entries and turn.replaces is not None:
        # A rule deleted the whole variant, which leaves no message to page back from.
        abandon(stage, turn, Turn.State.CANCELLED)
        turn.options.pop("later", None)
        tell_rules(stage, turn, "silent")
        return
    for entry in entries:
        if entry.reveal_at and entry.reveal_at > stage.now and not everything:
            turn.state, turn.due_at, turn.lease_token = Turn.State.REVEALING, entry.reveal_at, None
            turn.save(update_fields=["state", "due_at", "lease_token", "options"])
            return
        if entry.reveal_at:
            amend(stage, entry, reveal_at=None)
            note_if_newest(stage, entry)
    close(stage, turn, Turn.State.DONE)
    turn_spoken.send(Turn, stage=stage, turn=turn, entries=entries)
    if entries:
        waking.drop_answered(stage, turn)
    tell_rules(stage, turn, "spoke" if entries else "silent")
    if speaker := stage.seat_for(turn.seat_id):
        messages = [entry for entry in entries if entry.kind == Entry.Kind.MESSAGE]
        waking.characters_hear(stage, speaker, messages, answer=not turn.options.get("ends_round"))


@compiled
def _said(session_id: UUID, slot: int, variant: int) -> QuerySet[Entry]:
    written = Entry.objects.filter(session=session_id, slot=slot, variant=variant, active=True)
    return written.filter(kind__in=Entry.SHOWN_KINDS, erased=False).order_by("seq")


def tell_rules(stage: Stage, turn: Turn, outcome: core.Outcome) -> None:
    seat = stage.seat_for(turn.seat_id)
    if seat is None:
        return
    if outcome == "spoke" and turn.options.get("ends_round"):
        outcome = "stopped"
    later = turn.options.get("later") or {}
    ended = partial(
        core.TurnEnded, kind=turn.occasion, outcome=outcome, later_minutes=later.get("minutes")
    )
    options = {"about": later["about"]} if later else {}
    waking.decide(stage, seat, ended, asked_by=turn.asked_by_id, options=options)
