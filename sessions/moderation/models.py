from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from characters.models import ChatGroup, Persona
from rpstudio.accounts.models import User
from sessions.models import Entry, Member, Mute, Seat, Session


class Report(models.Model):
    """Somebody's complaint, with a copy of its subject that no later edit or deletion touches."""

    class Kind(models.TextChoices):
        MESSAGE = "message", _("Message")
        PERSONA = "persona", _("Persona")
        GROUP = "group", _("Group")
        PERSON = "person", _("Person")

    class Reason(models.TextChoices):
        ABUSE = "abuse", _("Harassment, threats or hate")
        MINORS = "minors", _("Sexual content that involves minors")
        UNRATED = "unrated", _("Mature content that is not marked as such")
        PRIVACY = "privacy", _("Somebody's private details or likeness")
        COPIED = "copied", _("Somebody else's work")
        SPAM = "spam", _("Spam or a scam")
        OTHER = "other", _("Something else")

    class Status(models.TextChoices):
        OPEN = "open", _("Waiting")
        DISMISSED = "dismissed", _("Dismissed")
        UPHELD = "upheld", _("Acted on")

    kind = models.CharField(_("kind"), max_length=10, choices=Kind)
    reason = models.CharField(_("what is wrong"), max_length=10, choices=Reason)
    note = models.TextField(_("anything to add"), max_length=2000, blank=True)
    reporter = models.ForeignKey(
        User, models.SET_NULL, "+", null=True, verbose_name=_("reported by")
    )
    created_at = models.DateTimeField(_("reported"), default=timezone.now)

    subject = models.CharField(_("about"), max_length=200)
    snapshot = models.TextField(_("as it was"))
    #: The messages before it, as the reporter saw them.
    context = models.TextField(_("what came before"), blank=True)
    #: Small copies of the avatar or of a message's pictures, as data URLs.
    pictures = models.JSONField(default=list)

    session = models.ForeignKey(Session, models.SET_NULL, "+", null=True, verbose_name=_("chat"))
    #: The message's position in the session.
    seq = models.PositiveIntegerField(null=True)
    persona = models.ForeignKey(Persona, models.SET_NULL, "+", null=True)
    group = models.ForeignKey(ChatGroup, models.SET_NULL, "+", null=True)
    #: The person who was reported, or who wrote or published what was.
    accused = models.ForeignKey(User, models.SET_NULL, "+", null=True, verbose_name=_("account"))

    status = models.CharField(
        _("status"), max_length=10, choices=Status, default=Status.OPEN, db_index=True
    )
    closed_by = models.ForeignKey(
        User, models.SET_NULL, "+", null=True, verbose_name=_("decided by")
    )

    class Meta:
        verbose_name = _("report")
        verbose_name_plural = _("reports")
        default_permissions = ("view", "change")

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.subject}"


class AuditRecord(models.Model):
    """One thing that a moderator did. It names people and chats in text, and so outlives them."""

    class Action(models.TextChoices):
        MUTED = "muted", _("Muted")
        EXTENDED = "extended", _("Extended a mute")
        LIFTED = "lifted", _("Lifted a mute")
        SUSPENDED = "suspended", _("Suspended an account")
        REINSTATED = "reinstated", _("Reinstated an account")
        READ = "read", _("Opened a chat")
        REMOVED = "removed", _("Removed a message")
        TOOK_DOWN = "took-down", _("Took down")
        REVIEWED = "reviewed", _("Reviewed for the gallery")
        DISMISSED = "dismissed", _("Dismissed a report")

    created_at = models.DateTimeField(_("when"), default=timezone.now)
    moderator = models.CharField(_("moderator"), max_length=150)
    action = models.CharField(_("action"), max_length=12, choices=Action)
    subject = models.TextField(_("about"))
    #: Empty for an action that holds everywhere.
    chat = models.TextField(_("chat"), blank=True)
    until = models.DateTimeField(_("until"), null=True)

    class Meta:
        verbose_name = _("audit record")
        verbose_name_plural = _("audit log")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"{self.get_action_display()}: {self.subject}"


# Moderators reach other apps' rows through these, so that their permissions open nothing else.


class ModeratedMute(Mute):
    class Meta:
        proxy = True
        verbose_name = _("mute")
        verbose_name_plural = _("mutes")
        default_permissions = ("view", "add", "change")


class ModeratedSeat(Seat):
    class Meta:
        proxy = True
        verbose_name = _("character in a chat")
        verbose_name_plural = _("characters in chats")
        default_permissions = ("view", "change")


class ModeratedMember(Member):
    class Meta:
        proxy = True
        verbose_name = _("person in a room")
        verbose_name_plural = _("people in rooms")
        default_permissions = ("view", "change")


class ModeratedMessage(Entry):
    class Meta:
        proxy = True
        verbose_name = _("message")
        verbose_name_plural = _("messages")
        default_permissions = ("view", "change")


class ModeratedAccount(User):
    class Meta:
        proxy = True
        verbose_name = _("account")
        verbose_name_plural = _("accounts")
        default_permissions = ("view", "change")
