"""Who runs a turn. A claim is a conditional update, so of all the processes exactly one wins."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID, uuid4

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from rpstudio.compiled import compiled
from sessions.models import Session, Turn
from sessions.stage import Stage
from sessions.turns.revealing import reveal_due

#: How long after a process dies its turns are taken over.
LEASE = timedelta(seconds=10)
_LOOK_AHEAD = timedelta(seconds=5)


class LeaseLost(Exception):
    """The turn was cancelled, or another runner has it."""


@dataclass(frozen=True, slots=True)
class Lease:
    turn_id: int
    session_id: UUID
    token: UUID


def claim_due() -> tuple[list[Lease], datetime]:
    """Claim each turn that can start, reveal the bubbles that are due, and say when to return."""
    now = timezone.now()
    look_again = now + _LOOK_AHEAD
    leases, occupied = list[Lease](), set[UUID]()
    for turn in _coming(look_again):
        ready_at = turn.lease_until if turn.state in Turn.LEASED else turn.due_at
        if ready_at and ready_at > now:
            look_again = min(look_again, ready_at)
        elif turn.state == Turn.State.REVEALING:
            reveal_due(turn.session_id)
            look_again = now
        elif turn.session_id not in occupied:
            occupied.add(turn.session_id)
            # Another turn of the session may have got there first.
            with suppress(IntegrityError), transaction.atomic():
                leases += filter(None, [claim(turn, now)])
    return leases, look_again


@compiled
def _coming(before: datetime) -> QuerySet[Turn]:
    """Without those that are being run, and those that wait behind another of their session's."""
    unfinished, queued = Turn.objects.unfinished(), Q(state=Turn.State.QUEUED)
    ahead = unfinished.filter(~queued, session=OuterRef("session"))
    return unfinished.filter(
        (queued & ~Exists(ahead))
        | Q(state=Turn.State.REVEALING)
        | Q(state__in=Turn.LEASED, lease_until__lt=before),
        due_at__lt=before,
    ).order_by("due_at", "pk")


def claim(turn: Turn, now: datetime) -> Lease | None:
    """Unless it has changed since it was read."""
    lease = Lease(turn.pk, turn.session_id, uuid4())
    claimed = {
        "state": Turn.State.RUNNING if turn.state == Turn.State.QUEUED else turn.state,
        "lease_token": lease.token,
        "lease_until": now + LEASE,
        "attempts": turn.attempts + 1,
    }
    unchanged = Turn.objects.filter(pk=turn.pk, state=turn.state, lease_until=turn.lease_until)
    if not unchanged.update(**claimed):
        return None
    vars(turn).update(claimed)
    return lease


def renew(tokens: Collection[UUID]) -> set[UUID | None]:
    """Extend these leases, and return the tokens of the turns that should keep running."""
    held = Turn.objects.unfinished().filter(lease_token__in=tokens)
    held.update(lease_until=timezone.now() + LEASE)
    return set(held.filter(state=Turn.State.RUNNING).values_list("lease_token", flat=True))


def hand_over(lease: Lease) -> bool:
    """If the turn should still run, let the next dispatcher take it up at once."""
    held = Turn.objects.filter(pk=lease.turn_id, lease_token=lease.token, state=Turn.State.RUNNING)
    return bool(held.update(lease_token=None, lease_until=timezone.now(), attempts=1))


def load_stage(lease: Lease) -> Stage:
    try:
        return Stage.load(lease.session_id)
    except Session.DoesNotExist:
        raise LeaseLost from None


@contextmanager
def holding(stage: Stage, lease: Lease, *, quietly: bool = False) -> Iterator[Turn]:
    """`Stage.changing()` for a runner, which may write only while the lease is its own."""
    try:
        with stage.changing(quietly=quietly):
            # A claim leaves the session's revision alone, so the turns are read afresh.
            vars(stage).pop("turns", None)
            turn = next((turn for turn in stage.turns if turn.lease_token == lease.token), None)
            if turn is None:
                raise LeaseLost
            yield turn
    except Session.DoesNotExist:
        raise LeaseLost from None
