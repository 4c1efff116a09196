"""What a moderator can do. Each measure reaches open chats at once, and leaves an audit record."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext as _

from characters.models import ChatGroup, Persona, Playable, Preset
from characters.signals import reviewed
from rpstudio.accounts.models import User
from rpstudio.studio.models import Creation
from sessions.editing import erase
from sessions.ledger.notices import tell
from sessions.models import Entry, Mute, Session, Turn
from sessions.moderation.models import AuditRecord, Report
from sessions.speaking import waking
from sessions.stage import Stage
from sessions.turns.queue import cancel

Action = AuditRecord.Action

#: A page that is in view refreshes `last_opened_at` well within this. Others catch up when shown.
_IN_VIEW = timedelta(hours=1)


def record(
    moderator: User,
    action: Action,
    subject: object,
    session: Session | None = None,
    until: datetime | None = None,
) -> None:
    AuditRecord.objects.create(
        moderator=moderator.username,
        action=action,
        subject=f"{subject} ({subject.pk})" if isinstance(subject, Playable) else str(subject),
        chat=f"{session} ({session.pk})" if session else "",
        until=until,
    )


def note_reading(moderator: User, session: Session) -> None:
    record(moderator, Action.READ, session.host, session)


# Mutes


@transaction.atomic
def impose(moderator: User, mute: Mute, span: timedelta) -> None:
    mute.cause, mute.imposed_by = Mute.Cause.STAFF, moderator
    _end_at(moderator, Action.MUTED, mute, timezone.now() + span)


@transaction.atomic
def extend(moderator: User, mute: Mute, span: timedelta) -> None:
    """It is staff's from then on, so members can no longer lift it."""
    mute.cause, mute.imposed_by = Mute.Cause.STAFF, moderator
    _end_at(moderator, Action.EXTENDED, mute, max(mute.until, timezone.now()) + span)


@transaction.atomic
def lift(moderator: User, mute: Mute) -> None:
    if mute.until > (now := timezone.now()):
        _end_at(moderator, Action.LIFTED, mute, now)


def _end_at(moderator: User, action: Action, mute: Mute, until: datetime) -> None:
    require_rank(moderator, mute.person)
    mute.until = until
    mute.save()
    record(moderator, action, mute.persona or mute.person, mute.session, until)
    if mute.session_id:
        chats = Session.objects.filter(pk=mute.session_id)
    else:
        chats = _live(
            Q(seats__persona=mute.persona) if mute.persona else Q(members__user=mute.person)
        )
    for stage in _each(chats):
        with stage.changing():
            waking.silence_muted(stage)


# Accounts


@transaction.atomic
def set_suspended(moderator: User, user_id: int, suspended: bool) -> None:
    user = User.objects.get(pk=user_id)
    require_rank(moderator, user)
    if user.is_active != suspended:
        return
    for stage in _each(_live(Q(host=user)) if suspended else Session.objects.none()):
        with stage.changing():
            cancel(stage, stage.turns)
    user.is_active = not suspended
    user.save(update_fields=["is_active"])
    record(moderator, Action.SUSPENDED if suspended else Action.REINSTATED, user)


def require_rank(moderator: User, user: User | None) -> None:
    if user is None:
        return
    is_staff = user.is_staff or user.is_superuser
    if user.pk == moderator.pk or (is_staff and not moderator.is_superuser):
        raise PermissionDenied(
            _("You cannot moderate yourself, and only an owner moderates staff.")
        )


# Content


@transaction.atomic
def remove_message(moderator: User, session: Session, seq: int) -> None:
    """From every branch and every variant that holds its text."""
    reported = session.entries.filter(seq=seq).first()
    copies = _copies_of(reported) if reported else Entry.objects.none()
    for stage in _each(Session.objects.filter(pk__in=copies.values("session"))):
        with stage.changing():
            held = copies.filter(session=stage.session)
            if messages := list(held.filter(erased=False).order_by("seq")):
                for message in messages:
                    erase(stage, message)
                tell(stage, "moderated")
                record(moderator, Action.REMOVED, messages[0], stage.session)
        uphold(moderator, Report.objects.filter(session=stage.session, seq__in=held.values("seq")))


def _copies_of(message: Entry) -> QuerySet[Entry]:
    """A branch keeps its chat's seed, and each message's place and time.

    A variant that continues a message repeats its text, and keeps its slot and its random value.
    """
    copied = Q(seq=message.seq, created_at=message.created_at)
    slot = message.slot or message.seq
    continued = Q(Q(slot=slot) | Q(seq=slot), kind=Entry.Kind.MESSAGE, random=message.random)
    return Entry.objects.filter(copied | continued, session__seed=message.session.seed)


@transaction.atomic
def take_down(moderator: User, creation: Persona | ChatGroup, reason: str) -> None:
    creation.take_down(reason)
    _after_review(creation, moderator, "down")


@receiver(reviewed)
def _after_review(creation: Creation, by: User, verdict: str, **details: Any) -> None:
    """The gallery's review queue takes things down too."""
    record(by, Action.TOOK_DOWN if verdict == "down" else Action.REVIEWED, creation)
    if verdict != "down":
        return
    if isinstance(creation, Persona):
        chats, reports = Q(seats__persona=creation), Q(persona=creation, seq=None)
    elif isinstance(creation, Preset):
        chats, reports = Q(seats__persona__preset=creation), Q(persona__preset=creation, seq=None)
    elif isinstance(creation, ChatGroup):
        chats, reports = Q(group=creation), Q(group=creation)
    else:
        return  # Chats go on without a chat setting.
    uphold(by, Report.objects.filter(reports))
    for stage in _each(_live(chats)):
        with stage.changing():
            cancel(stage, (t for t in stage.turns if t.seat_id and not stage.seat_for(t.seat_id)))


# Reports


def uphold(moderator: User, reports: QuerySet[Report]) -> None:
    reports.exclude(status=Report.Status.UPHELD).update(
        status=Report.Status.UPHELD, closed_by=moderator
    )


@transaction.atomic
def dismiss(moderator: User, report: Report) -> None:
    waiting = Report.objects.filter(pk=report.pk, status=Report.Status.OPEN)
    if waiting.update(status=Report.Status.DISMISSED, closed_by=moderator):
        record(moderator, Action.DISMISSED, f"{report.subject} (#{report.pk})", report.session)


def _live(which: Q) -> QuerySet[Session]:
    """Those of the chats that somebody may be looking at, or in which a reply is on its way."""
    at_work = Turn.objects.unfinished().values("session")
    in_view = Q(last_opened_at__gt=timezone.now() - _IN_VIEW)
    return Session.objects.filter(which, in_view | Q(pk__in=at_work)).distinct()


def _each(sessions: QuerySet[Session]) -> Iterator[Stage]:
    # One order for everybody, so that two moderators never wait for each other's locks.
    return map(Stage, sessions.order_by("pk"))
