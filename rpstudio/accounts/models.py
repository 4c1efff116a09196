import hashlib
import secrets
from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _


class User(AbstractUser):
    language = models.CharField(
        _("language"), max_length=10, choices=settings.LANGUAGES, default=settings.LANGUAGE_CODE
    )
    time_zone = models.CharField(_("time zone"), max_length=64, default="UTC")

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


def digest(secret: str) -> str:
    # The secrets are long and random, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


class ApiTokenManager(models.Manager["ApiToken"]):
    def issue(self, user: User, name: str) -> str:
        """Return the token itself, which is stored only as a hash."""
        secret = f"rp_{secrets.token_urlsafe(32)}"
        self.create(user=user, name=name, digest=digest(secret))
        return secret


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(_("name"), max_length=60)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)

    objects = ApiTokenManager()

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")

    def __str__(self) -> str:
        return self.name
