from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from sessions.context.core.cutting import FIRST_ESTIMATE
from sessions.models import Seat


class Window(models.Model):
    """Which part of a chat one character's prompt holds. Positions are those of the ledger."""

    seat = models.OneToOneField(Seat, models.CASCADE, primary_key=True, related_name="+")
    #: The character's last reset. Nothing up to it is read, summarised or pinned.
    since = models.PositiveIntegerField(default=0)
    #: The history is what follows this.
    start = models.PositiveIntegerField(default=0)
    #: A summary is wanted through here: the present cut, or the next.
    goal = models.PositiveIntegerField(default=0)
    #: The characters that there was room for at the last cut. With many more, history comes back.
    room = models.PositiveIntegerField(default=0)
    tokens_per_character = models.FloatField(default=FIRST_ESTIMATE)

    #: Until then, a worker is writing the summary or is waiting to try again.
    busy_until = models.DateTimeField(default=timezone.now)
    failures = models.PositiveSmallIntegerField(default=0)
    #: Why the last attempt failed, as a `Cause`.
    failure = models.CharField(max_length=40, blank=True)

    #: The fields that turns write. The others are the summariser's.
    PLACE = ("since", "start", "goal", "room", "tokens_per_character")

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(since__lte=F("start"), start__lte=F("goal")), name="window_in_order"
            )
        ]

    def __str__(self) -> str:
        return f"window after {self.start}"


class Summary(models.Model):
    """All that one character read up to a position. Earlier ones are kept, for rewinds."""

    class Kind(models.TextChoices):
        HISTORY = "history"
        #: The narrative engine's script, shortened.
        SCRIPT = "script"

    seat = models.ForeignKey(Seat, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.HISTORY)
    through = models.PositiveIntegerField()
    text = models.TextField()
    #: The rules that it was read under. Under others it could hold what is now hidden.
    rules = models.CharField(max_length=32)
    #: The names of the people who could read all that it was written from. Null for everyone.
    readers = models.JSONField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["seat", "kind", "through"], name="summarised_once")
        ]

    def __str__(self) -> str:
        return f"{self.kind} through {self.through}"
