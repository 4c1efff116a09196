"""Greetings and cold openers. Each seat knows when one could next be due, and Beat asks no other.

A check happens under the session's lock and moves `check_at` on in the same transaction, so a
restart or a second Beat finds nothing left to do.
"""

import logging
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils import timezone

from characters.core.scenes import Scene
from characters.models import ChatGroup, Persona, Preset, SiteScene
from rpstudio.accounts.models import User
from sessions import dice
from sessions.models import Seat, Session, Turn
from sessions.speaking import core, waking
from sessions.stage import Stage

logger = logging.getLogger(__name__)

_AFTER_A_FAULT = timedelta(minutes=10)
#: A chat with nothing scheduled that was last opened before this is rescheduled when it reopens.
_RECENTLY = timedelta(days=7)
_INSTANT = timedelta(microseconds=1)


def check_due_seats() -> None:
    due = Seat.objects.filter(check_at__lte=timezone.now())
    seats = list(due.values_list("pk", "session_id", "persona_id"))
    # Which of a persona's groups gets its one cold opener is a matter of chance.
    dice.source.shuffle(seats)
    for seat_id, session_id, persona_id in seats:
        try:
            _check(seat_id, session_id, persona_id)
        except Session.DoesNotExist:
            continue
        except Exception:
            logger.exception("Seat %s could not be checked", seat_id)
            due.filter(pk=seat_id).update(check_at=timezone.now() + _AFTER_A_FAULT)


@transaction.atomic
def _check(seat_id: int, session_id: UUID, persona_id: UUID | None) -> None:
    # Two workers must not each open one of the same persona's groups.
    Persona.objects.select_for_update(no_key=True).filter(pk=persona_id).exists()
    stage = Stage.load(session_id)
    with stage.changing(quietly=True):
        seat = next(seat for seat in stage.seats if seat.pk == seat_id)
        if seat.check_at is None or seat.check_at > stage.now:
            return
        since, seat.check_at = seat.check_at, None
        seat.save(update_fields=["check_at"])
        if seat in stage.cast and stage.host.user.is_active:
            # A greeting breaks the silence as well as an opener would.
            if not _greet(stage, seat, since):
                _break_silence(stage, seat, since)
            waking.reschedule(stage)


def _greet(stage: Stage, seat: Seat, since: datetime) -> bool:
    here, greeted = waking.circumstances(stage, seat), False
    after = max(since, stage.now - timedelta(days=1)) - _INSTANT
    while (greeting := core.next_greeting(*here, after)) and greeting.at <= stage.now:
        after, day = greeting.at, greeting.at.astimezone(here.room.zone).date()
        due = partial(core.GreetingDue, greeting=greeting)
        greeted |= bool(waking.decide(stage, seat, due, dedupe_key=f"{greeting.kind} {day}").turn)
    return greeted


def _break_silence(stage: Stage, seat: Seat, since: datetime) -> None:
    here = waking.circumstances(stage, seat)
    check_at = core.next_idle_check(*here, since)
    if check_at and check_at <= stage.now:
        elsewhere = _opened_elsewhere(stage, seat, here.scene)
        waking.decide(stage, seat, partial(core.IdleCheck, opened_elsewhere=elsewhere))


def _opened_elsewhere(stage: Stage, seat: Seat, scene: Scene) -> bool:
    """Nobody sees it speak up in two groups at once. Strangers' groups do not hold it back."""
    return Turn.objects.filter(
        session__members__user__in=[member.user_id for member in stage.members],
        seat__persona=seat.persona_id,
        kind="opener",
        due_at__gte=core.check_began(stage.now, scene),
    ).exists()


# What changes the schedules of many chats at once


def check_soon(seats: Q) -> None:
    """Have Beat work these seats' schedules out again at its next tick."""

    def mark() -> None:
        now = timezone.now()
        private = Q(session__speaker_mode="", session__is_room=False)
        may_speak_up = ~private | Q(session__scene__has_key="privateGreetings")
        unscheduled = Q(check_at=None, has_left=False, session__last_opened_at__gt=now - _RECENTLY)
        stale = Q(check_at__gt=now) | (unscheduled & may_speak_up)
        Seat.objects.filter(seats, stale).update(check_at=now)

    transaction.on_commit(mark, robust=True)


@receiver(post_save, sender=Preset)
@receiver(post_save, sender=Persona)
@receiver(post_save, sender=ChatGroup)
def _creation_changed(sender: Any, instance: object, created: bool, **details: Any) -> None:
    if not created:
        path = {Preset: "persona__preset", Persona: "persona", ChatGroup: "session__group"}[sender]
        check_soon(Q(**{path: instance}))


@receiver(post_save, sender=SiteScene)
def _site_scene_changed(**details: Any) -> None:
    check_soon(Q())


@receiver(post_save, sender=User)
def _host_changed(
    instance: User, created: bool, update_fields: frozenset[str] | None, **details: Any
) -> None:
    if not created and (update_fields is None or update_fields & {"time_zone", "is_active"}):
        check_soon(Q(session__host=instance))
