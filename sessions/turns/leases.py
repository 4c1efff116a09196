"""Who runs a turn. A claim is a conditional update, so of all the processes exactly one wins."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from threading import Lock
from uuid import UUID, uuid4

from cachetools import TTLCache
from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils import timezone

from sessions.models import Session, Turn
from sessions.stage import Stage
from sessions.turns.revealing import reveal_due

#: How long after a process dies its turns are taken over.
LEASE = timedelta(seconds=10)
_LOOK_AHEAD = timedelta(seconds=5)

#: Too short a time for anybody to have saved a persona or a setting and expect to see it.
_passed_on: TTLCache[UUID, Stage] = TTLCache(200, ttl=0.25)
_passed_on_lock = Lock()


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
    turns = Turn.objects.unfinished().filter(due_at__lt=now + _LOOK_AHEAD).order_by("due_at", "pk")
    rows = turns.values_list("pk", "session_id", "state", "due_at", "lease_until", named=True)
    occupied = {row.session_id for row in rows if row.state != Turn.State.QUEUED}
    leases, look_again = [], now + _LOOK_AHEAD
    for row in rows:
        ready_at = row.lease_until if row.state in Turn.LEASED and row.lease_until else row.due_at
        if ready_at > now:
            look_again = min(look_again, ready_at)
        elif row.state == Turn.State.REVEALING:
            reveal_due(row.session_id)
            look_again = now
        elif row.state != Turn.State.QUEUED or row.session_id not in occupied:
            occupied.add(row.session_id)
            lease = Lease(row.pk, row.session_id, uuid4())
            if _claim(lease, row.state, row.lease_until, now):
                leases.append(lease)
    return leases, look_again


def _claim(lease: Lease, state: str, lease_until: datetime | None, now: datetime) -> bool:
    unchanged = Turn.objects.filter(pk=lease.turn_id, state=state, lease_until=lease_until)
    try:
        with transaction.atomic():
            won = unchanged.update(
                state=Turn.State.RUNNING if state == Turn.State.QUEUED else state,
                lease_token=lease.token,
                lease_until=now + LEASE,
                attempts=F("attempts") + 1,
            )
    except IntegrityError:  # Another turn of the session got there first.
        return False
    return bool(won)


def renew(tokens: Collection[UUID]) -> set[UUID | None]:
    """Extend these leases, and return the tokens of the turns that should keep running."""
    held = Turn.objects.unfinished().filter(lease_token__in=tokens)
    held.update(lease_until=timezone.now() + LEASE)
    return set(held.filter(state=Turn.State.RUNNING).values_list("lease_token", flat=True))


def hand_over(lease: Lease) -> bool:
    """If the turn should still run, let the next dispatcher take it up at once."""
    held = Turn.objects.filter(pk=lease.turn_id, lease_token=lease.token, state=Turn.State.RUNNING)
    return bool(held.update(lease_token=None, lease_until=timezone.now(), attempts=1))


def pass_on(stage: Stage) -> None:
    """Give up a stage that has just queued a turn, which need not then load it all again.

    If another process claims the turn, or the session changes first, it simply goes unused.
    """
    with _passed_on_lock:
        _passed_on[stage.session.pk] = stage


def take_stage(lease: Lease) -> Stage:
    with _passed_on_lock:
        stage = _passed_on.pop(lease.session_id, None)
    return stage or load_stage(lease)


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
