"""Asks for a seat's background reviews. Everything here runs inside `Stage.changing()`."""

from collections.abc import Iterable
from datetime import timedelta

from celery import signature
from django.db import transaction
from django.db.models import F, QuerySet

from characters.core.status import Change
from sessions.models import Seat
from sessions.stage import Stage
from sessions.status.board import Board
from sessions.status.models import Review

#: After a rewind the next reply usually follows, and its review reads the same messages.
PAUSE_AFTER_REWIND = timedelta(seconds=30)


def request(stage: Stage, seat: Seat, kind: Review.Kind, person: int | None) -> None:
    """Have the chat read up to here. A worker that is already at it goes on until it has."""
    review, _ = Review.objects.select_for_update().get_or_create(seat=seat, kind=kind)
    review.wanted_to, review.person_id = stage.session.last_seq, person
    if review.token is None:
        review.due_at, review.attempts = stage.now, 0
        start(review)
    review.save()


def shorten_if_needed(board: Board, changes: Iterable[Change], person: int | None) -> None:
    if any(change.variable.over_budget(change.after) for change in changes):
        request(board.stage, board.seat, Review.Kind.SHORTEN, person)


def read_again(stage: Stage, seat_id: int, kind: str, since: int, *, at_once: bool) -> None:
    """What was written from the messages after `since` has been withdrawn, but they still stand.

    The seat may be in another chat, whose memory was built on this one's.
    """
    review, is_new = Review.objects.select_for_update().get_or_create(seat_id=seat_id, kind=kind)
    review.read_to = since if is_new else min(review.read_to, since)
    own = any(seat.pk == seat_id for seat in stage.seats)
    review.wanted_to = (stage.session if own else review.seat.session).last_seq
    review.due_at = stage.now if at_once else stage.now + PAUSE_AFTER_REWIND
    review.token, review.attempts = None, 0
    review.save()
    if at_once:
        start(review)


def interrupt(stage: Stage) -> None:
    """A worker may hold messages that have just changed. Without its token it saves nothing."""
    running = Review.objects.filter(seat__in=stage.seats).exclude(token=None)
    running.update(token=None, due_at=stage.now + PAUSE_AFTER_REWIND)


def pass_over(reviews: QuerySet[Review]) -> None:
    """What these have yet to read is never to be read."""
    reviews.update(read_to=F("wanted_to"), token=None, due_at=None, failure="")


def start(review: Review) -> None:
    # By name, since the task comes back through this module.
    task = signature("sessions.status.tasks.run_review", args=(review.pk,))
    transaction.on_commit(lambda: task.delay(), robust=True)
