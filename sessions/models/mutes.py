from datetime import datetime
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from characters.models import Persona
from rpstudio.accounts.models import User
from sessions.models.sessions import Session


class MuteQuerySet(models.QuerySet["Mute"]):
    def in_force(self, now: datetime) -> Self:
        return self.filter(until__gt=now)


class Mute(models.Model):
    """A persona or a person is silenced for a while, in one session or everywhere."""

    class Cause(models.TextChoices):
        PHRASE = "phrase", _("A mute phrase")
        MEMBER = "member", _("A member")
        STAFF = "staff", _("Staff")

    persona = models.ForeignKey(
        Persona, models.CASCADE, "mutes", null=True, blank=True, verbose_name=_("persona")
    )
    person = models.ForeignKey(
        User, models.CASCADE, "mutes", null=True, blank=True, verbose_name=_("person")
    )
    session = models.ForeignKey(
        Session,
        models.CASCADE,
        "mutes",
        null=True,
        blank=True,
        db_index=False,
        verbose_name=_("chat"),
        help_text=_("Leave it empty to mute in every chat."),
    )
    cause = models.CharField(_("cause"), max_length=10, choices=Cause)
    imposed_by = models.ForeignKey(User, models.SET_NULL, "+", null=True, verbose_name=_("by"))
    created_at = models.DateTimeField(_("since"), default=timezone.now)
    until = models.DateTimeField(_("until"), db_index=True)

    objects = MuteQuerySet.as_manager()

    class Meta:
        verbose_name = _("mute")
        verbose_name_plural = _("mutes")
        constraints = [
            models.CheckConstraint(
                condition=Q(persona=None) ^ Q(person=None),
                name="mutes_a_persona_or_a_person",
                violation_error_message=_("Choose either a persona or a person."),
            )
        ]
        # Every message reads its chat's mutes, and those with no chat of everyone in it.
        indexes = [
            models.Index(fields=["session", "persona", "until"], name="mutes_of_persona"),
            models.Index(fields=["session", "person", "until"], name="mutes_of_person"),
        ]

    def __str__(self) -> str:
        return str(self.persona or self.person)
