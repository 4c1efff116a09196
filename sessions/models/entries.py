from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from rpstudio.accounts.models import User
from sessions.models.sessions import Seat, Session


class EntryQuerySet(models.QuerySet["Entry"]):
    def shown(self) -> Self:
        """What members can see now. The database's side of `Entry.is_shown`."""
        return self.filter(active=True, erased=False, reveal_at=None, kind__in=Entry.SHOWN_KINDS)

    def messages(self) -> Self:
        return self.shown().filter(kind=Entry.Kind.MESSAGE)


class Entry(models.Model):
    """One line of a session's ledger. Rows are never deleted alone: clients learn by revision."""

    class Kind(models.TextChoices):
        MESSAGE = "message"
        #: A sticker, a poke or a reaction.
        ACTION = "action"
        #: What a turn thought and did besides speaking, with the pending fields that it used up.
        THOUGHT = "thought"
        TOOL_CALL = "tool_call"
        TOOL_RESULT = "tool_result"
        NARRATIVE = "narrative"
        #: A change of state by the director.
        PATCH = "patch"
        #: A change of state by a person. It outlasts a rewind.
        EDIT = "edit"
        #: An announcement to the members. It outlasts a rewind, and no model reads it.
        NOTICE = "notice"
        #: One character's context starts afresh from here.
        RESET = "reset"

    class Source(models.TextChoices):
        USER = "user"
        CHARACTER = "character"
        SYSTEM = "system"

    SHOWN_KINDS = (Kind.MESSAGE, Kind.ACTION, Kind.NOTICE, Kind.RESET)
    LASTING_KINDS = (Kind.EDIT, Kind.NOTICE)

    session = models.ForeignKey(Session, models.CASCADE, related_name="entries", db_index=False)
    seq = models.PositiveIntegerField()
    #: The session's revision when this row last changed.
    revision = models.PositiveIntegerField()
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.MESSAGE)
    created_at = models.DateTimeField(default=timezone.now)

    source = models.CharField(max_length=10, choices=Source, default=Source.SYSTEM)
    sender = models.CharField(max_length=200, blank=True)
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    seat = models.ForeignKey(Seat, models.CASCADE, null=True, related_name="+")
    client_id = models.CharField(max_length=100, blank=True)

    #: As it was written. What each reader gets is derived from this and the fields below.
    text = models.TextField(blank=True)
    effect = models.JSONField(default=dict)
    state_after = models.JSONField(default=dict)
    random = models.FloatField(default=0)
    time_zone = models.CharField(max_length=64, default="UTC")
    language = models.CharField(max_length=10, default="en")
    #: What only some kinds have: a quote, a slow rule's outcome, a tool's arguments.
    data = models.JSONField(default=dict)

    #: All that one turn wrote is one variant. Variants of one reply share a slot.
    slot = models.PositiveIntegerField(null=True)
    variant = models.PositiveIntegerField(null=True)

    #: False once taken back: the entry has no part in the story, and neither has its effect.
    active = models.BooleanField(default=True)
    #: Deleted, with its effect left standing.
    erased = models.BooleanField(default=False)
    #: A later bubble, still being "typed". Cleared when it is revealed.
    reveal_at = models.DateTimeField(null=True)
    hidden_from_model = models.BooleanField(default=False)
    pinned = models.BooleanField(default=False)

    objects = EntryQuerySet.as_manager()

    class Meta:
        verbose_name = _("message")
        verbose_name_plural = _("messages")
        constraints = [
            models.UniqueConstraint(fields=["session", "seq"], name="one_entry_per_position"),
            models.UniqueConstraint(
                fields=["session", "author", "client_id"],
                condition=~Q(client_id=""),
                name="a_send_is_stored_once",
            ),
        ]
        indexes = [
            models.Index(fields=["session", "seq"], condition=Q(active=True), name="story"),
            models.Index(fields=["session", "seq"], condition=Q(pinned=True), name="pins"),
            models.Index(fields=["session", "seq"], condition=Q(kind="reset"), name="resets"),
            models.Index(fields=["session", "revision"], name="changes"),
            models.Index(fields=["session", "slot", "seq"], name="variants"),
        ]

    def __str__(self) -> str:
        return f"{self.sender or self.kind} #{self.seq}"

    @property
    def is_shown(self) -> bool:
        return self.active and not (self.erased or self.reveal_at) and self.kind in self.SHOWN_KINDS
