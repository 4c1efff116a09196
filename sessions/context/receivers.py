"""Keeps windows, summaries and scripts true to a story that is rewound, reworded or branched."""

from typing import Any

from django.db.models import Q
from django.dispatch import receiver

from sessions.context import corrections, summaries
from sessions.context.models import Summary, Window
from sessions.context.narrative.script import void
from sessions.context.transcript import STEPS, Viewpoint
from sessions.ledger import signals
from sessions.models import Entry, Seat
from sessions.stage import Stage


@receiver(signals.story_rewound)
def rewind(stage: Stage, seq: int, **kwargs: Any) -> None:
    Summary.objects.filter(seat__in=stage.seats, through__gte=seq).delete()
    for window in Window.objects.filter(seat__in=stage.seats, goal__gte=seq):
        _draw_back(window, _viewpoint(stage, window), seq)
        window.save(update_fields=["since", "start", "goal"])


@receiver(signals.message_reworded)
def renew(stage: Stage, entry: Entry, **kwargs: Any) -> None:
    void(stage, Q(seq__gt=entry.seq))
    # Thoughts and tool steps may quote it, and nobody can edit those.
    _withhold(stage, Q(seq__gt=entry.seq))
    if Summary.objects.filter(seat__in=stage.seats, through__gte=entry.seq).delete()[0]:
        for window in Window.objects.filter(seat__in=stage.cast):
            summaries.ask_for(_viewpoint(stage, window), window, stage.session.host_id)


@receiver(signals.room_opened)
def forget_what_was_unsaid(stage: Stage, **kwargs: Any) -> None:
    """Scripts, thoughts and tool steps may tell of what the character learned in other chats."""
    void(stage, Q())
    _withhold(stage, Q())
    Summary.objects.filter(seat__in=stage.seats, kind=Summary.Kind.SCRIPT).delete()


@receiver(signals.story_branched)
def copy(stage: Stage, branch: Stage, seq: int, seats: dict[int, int], **kwargs: Any) -> None:
    kept = list(Summary.objects.filter(seat__in=seats, through__lte=seq))
    for summary in kept:
        summary.pk, summary.seat_id = None, seats[summary.seat_id]
    Summary.objects.bulk_create(kept)
    corrections.copy(stage, branch, seats)
    for old in Window.objects.filter(seat__in=seats):
        place = {name: getattr(old, name) for name in Window.PLACE}
        window = Window(seat_id=seats[old.seat_id], **place)
        _draw_back(window, _viewpoint(branch, window), seq)
        window.save(force_insert=True)


@receiver(signals.seat_vacated)
def forget(seat: Seat, **kwargs: Any) -> None:
    Summary.objects.filter(seat=seat).delete()
    Window.objects.filter(seat=seat).delete()


def _withhold(stage: Stage, which: Q) -> None:
    unsaid = (Entry.Kind.THOUGHT, *STEPS)
    entries = stage.session.entries.filter(which, kind__in=unsaid, hidden_from_model=False)
    entries.update(hidden_from_model=True, revision=stage.session.revision)


def _draw_back(window: Window, viewpoint: Viewpoint, seq: int) -> None:
    """The next turn cuts afresh if it must, and where a summary ends if it can."""
    if window.start >= seq:
        window.since = window.start = viewpoint.last_reset()
    if window.goal >= seq:
        window.goal = window.start


def _viewpoint(stage: Stage, window: Window) -> Viewpoint:
    seat = next(seat for seat in stage.seats if seat.pk == window.seat_id)
    return Viewpoint.of(stage, seat)
