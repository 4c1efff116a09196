from uuid import uuid4

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from characters.models import ChatGroup, Mount, Persona, SpeakerMode
from rpstudio.accounts.models import Identity, User
from rpstudio.llm.models import SamplingProfile


class Session(models.Model):
    """One running chat. Whoever writes to it holds the lock on this row."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    title = models.CharField(_("title"), max_length=200)
    host = models.ForeignKey(User, models.CASCADE, related_name="+", verbose_name=_("host"))
    group = models.ForeignKey(ChatGroup, models.SET_NULL, null=True, related_name="sessions")
    #: Empty in a chat with one persona.
    speaker_mode = models.CharField(_("who speaks"), max_length=10, choices=SpeakerMode, blank=True)
    #: Set for good once a second person joins, since the history is no longer one person's.
    is_room = models.BooleanField(default=False)

    scene = models.JSONField(default=dict, blank=True)
    model = models.CharField(_("model"), max_length=200, blank=True)
    profile = models.ForeignKey(
        SamplingProfile,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("reply profile"),
    )
    note = models.TextField(
        _("author's note"),
        max_length=10_000,
        blank=True,
        help_text=_("A standing instruction for this chat. It is not shown as a message."),
    )

    #: Fixes the lots that a prompt draws, so that it reads the same each turn. Branches keep it.
    seed = models.UUIDField(default=uuid4, editable=False)
    #: Raised by every visible change. Clients and caches catch up by it.
    revision = models.PositiveIntegerField(default=0)
    last_seq = models.PositiveIntegerField(default=0)
    #: The chat-settings state after the last active entry.
    state = models.JSONField(default=dict)
    #: Which rules each stretch of messages was written under: see `sessions.kept_rules`.
    kept_rules = models.JSONField(default=list, editable=False)
    #: Why the last reply that was owed did not come, until another is asked for.
    failure = models.JSONField(null=True, blank=True)

    created_at = models.DateTimeField(_("started"), default=timezone.now)
    last_message_at = models.DateTimeField(_("last message"), default=timezone.now)
    last_message_seq = models.PositiveIntegerField(default=0)
    last_opened_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = _("chat")
        verbose_name_plural = _("chats")

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("sessions:chat", args=[self.pk])

    @property
    def face(self) -> "ChatGroup | Persona | Session":
        """Whose picture stands for the chat."""
        personas = (seat.persona for seat in self.seats.all() if not seat.has_left)
        return self.group or next(filter(None, personas), None) or self


class Member(models.Model):
    """A person in a session."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    identity = models.ForeignKey(
        Identity,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("who you play"),
    )
    #: The host's powers over the story, granted to somebody else.
    is_cohost = models.BooleanField(default=False)
    read_seq = models.PositiveIntegerField(default=0)

    #: Set by the stage. Rules tell readers apart by name, so no two members may have the same.
    shares_name = False

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["session", "user"], name="joins_once")]

    def __str__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        chosen = self.identity.name if self.identity else self.user.username
        return f"{chosen} ({self.user.username})" if self.shares_name else chosen


class Seat(models.Model):
    """A persona's place in a session. It outlives the persona, so that the chat stays readable."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="seats")
    persona = models.ForeignKey(Persona, models.SET_NULL, null=True, related_name="seats")
    #: The persona's name when it took the seat.
    name = models.CharField(max_length=200)
    has_left = models.BooleanField(default=False)

    #: The speaking rules' counters and cooldowns.
    speaking = models.JSONField(default=dict)
    #: The latest decisions to speak or keep quiet, newest last, each with its reason.
    decisions = models.JSONField(default=list)
    #: When a greeting or a cold opener could next be due. Beat reads only the seats that are.
    check_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        indexes = [
            models.Index(
                fields=["check_at"], condition=Q(check_at__isnull=False), name="seats_to_check"
            )
        ]

    def __str__(self) -> str:
        return self.persona.name if self.persona else self.name


class PersonalMount(Mount):
    """A person's own chat setting, on one private chat or, with no session, on all of them."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    session = models.ForeignKey(Session, models.CASCADE, null=True, related_name="mounts")
