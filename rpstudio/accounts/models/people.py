from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _


class User(AbstractUser):
    is_superuser = models.BooleanField(
        _("site owner"), default=False, help_text=_("Has every power, and hands powers out.")
    )
    language = models.CharField(
        _("language"), max_length=10, choices=settings.LANGUAGES, default=settings.LANGUAGE_CODE
    )
    time_zone = models.CharField(_("time zone"), max_length=64, default="UTC")
    #: Until a person chooses, their language and time zone follow their browser.
    chose_language = models.BooleanField(default=False, editable=False)
    chose_time_zone = models.BooleanField(default=False, editable=False)
    age_confirmed_at = models.DateTimeField(_("confirmed being an adult"), null=True, blank=True)
    invited_by = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        editable=False,
        related_name="guests",
        verbose_name=_("invited by"),
    )
    storage_mb = models.PositiveIntegerField(
        _("storage, MB"), null=True, blank=True, help_text=_("Leave it empty for the site's quota.")
    )
    keeps_limits = models.BooleanField(
        _("keeps personal limits as staff"),
        default=False,
        help_text=_(
            "Without this, staff have no daily quota, storage quota or rate limits of their own. "
            "Owners never have them."
        ),
    )

    class Meta:
        verbose_name = _("account")
        verbose_name_plural = _("accounts")

    @property
    def is_exempt(self) -> bool:
        """From a person's own quotas and rate limits. The site's quota holds for everyone."""
        return self.is_superuser or (self.is_staff and not self.keeps_limits)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)


class Identity(models.Model):
    """Who a person plays: the name behind `{{User}}`."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="identities")
    name = models.CharField(_("name"), max_length=60, help_text=_("What characters call you."))
    description = models.TextField(
        _("description"),
        max_length=10_000,
        blank=True,
        help_text=_("What characters know about you from the start."),
    )
    is_default = models.BooleanField(_("use in new chats"), default=False)

    class Meta:
        verbose_name = _("identity")
        verbose_name_plural = _("identities")
        ordering = ["-is_default", "pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["owner"], condition=Q(is_default=True), name="one_default_identity"
            )
        ]

    def __str__(self) -> str:
        return self.name
