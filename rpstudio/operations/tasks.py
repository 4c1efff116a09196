from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.sessions.models import Session as SignIn
from django.db.models import QuerySet
from django.utils import timezone

from rpstudio.accounts.models import Invitation
from rpstudio.celery import every
from rpstudio.operations import pulse
from sessions.models import Trace, Turn

#: Well past the day within which a finished turn's key stops a greeting from being sent again.
KEEP_TURNS = timedelta(days=7)
KEEP_INVITATIONS = timedelta(days=30)
#: SQLite has one writer at a time, and chats must not wait long for this one.
BATCH = 500


@every(pulse.TICK_SECONDS)
def tick() -> None:
    pulse.tick()


@every(3600)
def prune() -> None:
    now = timezone.now()
    _delete(Trace.objects.filter(created_at__lt=now - timedelta(days=settings.TRACE_DAYS)))
    _delete(Turn.objects.filter(finished_at__lt=now - KEEP_TURNS))
    _delete(Invitation.objects.filter(expires_at__lt=now - KEEP_INVITATIONS))
    _delete(SignIn.objects.filter(expire_date__lt=now))


def _delete(rows: QuerySet[Any]) -> None:
    while batch := list(rows.values_list("pk", flat=True)[:BATCH]):
        rows.filter(pk__in=batch).delete()
