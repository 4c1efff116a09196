from typing import Self, cast

from django.db import models
from django.db.models import Q
from django.utils import timezone

from rpstudio.accounts.models import User
from sessions.models.sessions import Seat, Session
from sessions.speaking.core import ANSWERS, OWED, TurnKind

#: Kinds of turn besides those of the speaking rules: the director's, and a helper's report.
DIRECTOR, REPORT = "director", "report"


class TurnQuerySet(models.QuerySet["Turn"]):
    def unfinished(self) -> Self:
        return self.filter(finished_at=None)


class Turn(models.Model):
    """One chance for one persona, or the director, to speak."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        #: A person pressed stop. The runner keeps its lease just to store what was written.
        STOPPING = "stopping"
        #: Settled, with bubbles still to appear. `due_at` is the next one's time.
        REVEALING = "revealing"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    LEASED = (State.RUNNING, State.STOPPING)

    session = models.ForeignKey(Session, models.CASCADE, related_name="turns", db_index=False)
    seat = models.ForeignKey(Seat, models.CASCADE, null=True, related_name="+")
    kind = models.CharField(max_length=20)
    #: The person being answered, who pays for the turn. With nobody, the host does.
    asked_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    #: What only some turns have: an instruction, another model, the message to continue.
    options = models.JSONField(default=dict)

    slot = models.PositiveIntegerField()
    variant = models.PositiveIntegerField()
    #: The variant that was showing, which returns if this turn comes to nothing.
    replaces = models.PositiveIntegerField(null=True)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    due_at = models.DateTimeField(default=timezone.now)
    dedupe_key = models.CharField(max_length=100, blank=True)
    lease_token = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    finished_at = models.DateTimeField(null=True)

    objects = TurnQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["session"],
                condition=Q(state__in=["running", "stopping", "revealing"]),
                name="one_turn_at_a_time",
            ),
            models.UniqueConstraint(
                fields=["seat", "dedupe_key"], condition=~Q(dedupe_key=""), name="scheduled_once"
            ),
            models.CheckConstraint(
                condition=~Q(state__in=["running", "stopping"], lease_until=None),
                name="running_turn_has_lease",
            ),
        ]
        indexes = [
            models.Index(fields=["due_at"], condition=Q(finished_at=None), name="turns_due"),
            models.Index(fields=["session", "finished_at"], name="turns_of_session"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} turn {self.pk}"

    @property
    def occasion(self) -> TurnKind:
        """The kind, as the speaking rules know it."""
        return cast(TurnKind, "reply" if self.kind in (DIRECTOR, REPORT) else self.kind)

    @property
    def is_owed(self) -> bool:
        """Somebody asked for it, and is told if it fails."""
        return self.kind in OWED or self.kind == DIRECTOR

    @property
    def is_waiting(self) -> bool:
        """For a dispatcher: to claim it, or to reveal its next bubble."""
        return self.lease_token is None

    @property
    def keeps_busy(self) -> bool:
        return self.state != self.State.QUEUED or self.kind in {*ANSWERS, DIRECTOR, REPORT}


class Trace(models.Model):
    """How a turn went, for the persona's creator. Traces expire; messages do not."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="traces", db_index=False)
    variant = models.PositiveIntegerField()
    seat = models.ForeignKey(Seat, models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    data = models.JSONField(default=dict)

    class Meta:
        indexes = [models.Index(fields=["session", "variant"], name="traces_of_session")]

    def __str__(self) -> str:
        return f"trace {self.pk}"
