from itertools import product

from django.db import models
from django.db.models import Q

from characters.core.status import Stored
from characters.models import Persona
from rpstudio.accounts.models import User
from sessions.models import Seat


def _one_cell(*, of_seat: bool, of_person: bool) -> models.UniqueConstraint:
    """SQL counts every null as different, so each scope needs a constraint of its own."""
    fields = ["persona", *["seat"] * of_seat, *["person"] * of_person, "key"]
    condition = Q(seat__isnull=not of_seat, person__isnull=not of_person)
    name = f"one_cell_per_{'_'.join(fields)}"
    return models.UniqueConstraint(fields=fields, condition=condition, name=name)


class Cell(models.Model):
    """Where one variable's value is kept. Its scope is told by which of the two links it has."""

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="+", db_index=False)
    #: Empty for a value that all the persona's chats share.
    seat = models.ForeignKey(Seat, models.CASCADE, null=True, related_name="+")
    person = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    key = models.CharField(max_length=40)

    #: What the active changes come to, as of `at`. Empty while the initial value holds.
    value = models.JSONField(null=True)
    at = models.DateTimeField(null=True)
    #: What a person last set by hand. The changes start from there, so no rewind undoes it.
    correction = models.JSONField(null=True)
    corrected_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            _one_cell(of_seat=seat, of_person=person)
            for seat, person in product((False, True), repeat=2)
        ]
        indexes = [models.Index(fields=["persona", "person", "seat"], name="cells_of_persona")]

    def __str__(self) -> str:
        return self.key

    @property
    def stored(self) -> Stored | None:
        return None if self.value is None or self.at is None else Stored(self.value, self.at)

    def store(self, stored: Stored | None) -> None:
        self.value, self.at = stored or (None, None)
        self.save(update_fields=["value", "at"])


class Change(models.Model):
    """An amount added to a number, or a version of a text. It stands and falls with one entry."""

    cell = models.ForeignKey(Cell, models.CASCADE, related_name="changes")
    value = models.JSONField()
    at = models.DateTimeField()
    writer = models.CharField(max_length=10)

    #: Where it came from. Empty once that chat has been deleted with its memories kept.
    seat = models.ForeignKey(Seat, models.SET_NULL, null=True, related_name="+", db_index=False)
    seq = models.PositiveIntegerField()
    #: For a review's change, the position after which the review began to read.
    since = models.PositiveIntegerField(null=True)
    active = models.BooleanField(default=True)

    class Meta:
        indexes = [models.Index(fields=["seat", "seq"], name="changes_of_seat")]

    def __str__(self) -> str:
        return f"change at #{self.seq}"

    @property
    def is_text(self) -> bool:
        return isinstance(self.value, str)


class Consent(models.Model):
    """A person lets a persona use what it knows of them in rooms, and take away what it learns."""

    person = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    persona = models.ForeignKey(Persona, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "persona"], name="consents_once")]

    def __str__(self) -> str:
        return f"consent {self.pk}"


class Review(models.Model):
    """A seat's standing background job. Celery only carries the hint that it is due."""

    class Kind(models.TextChoices):
        JUDGE = "judge"
        MEMORY = "memory"
        #: Shortens the texts that are over their budget.
        SHORTEN = "shorten"

    seat = models.ForeignKey(Seat, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    #: The person last answered, who pays. With nobody, the host does.
    person = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    #: The ledger is to be read from one position to the other.
    read_to = models.PositiveIntegerField(default=0)
    wanted_to = models.PositiveIntegerField(default=0)
    #: Messages may be read again for their words, but they move a number only once.
    counted_to = models.PositiveIntegerField(default=0)
    #: An edit undid what had been read up to here, so none of it is skipped, however long it is.
    reread_to = models.PositiveIntegerField(default=0)

    #: While a worker holds `token`, this is when another may take over.
    due_at = models.DateTimeField(null=True)
    token = models.UUIDField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    #: Why the last attempt came to nothing, until one succeeds.
    failure = models.CharField(max_length=40, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["seat", "kind"], name="one_review_per_kind")]
        indexes = [
            models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="reviews_due")
        ]

    def __str__(self) -> str:
        return f"{self.kind} review {self.pk}"
