import secrets
from datetime import datetime, timedelta
from typing import Self

from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from rpstudio.accounts.models.people import User


class SitePolicy(models.Model):
    """The site's one row of rules for people. Until it is saved, the defaults hold."""

    class SignUp(models.TextChoices):
        CLOSED = "closed", _("Closed: staff make every account")
        INVITED = "invited", _("By invitation")
        OPEN = "open", _("Open to anyone")

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    sign_up = models.CharField(_("sign-up"), max_length=10, choices=SignUp, default=SignUp.INVITED)
    members_may_invite = models.BooleanField(
        _("members may invite"),
        default=True,
        help_text=_(
            "The link to anyone's room lets a newcomer sign up. Otherwise only staff's do."
        ),
    )
    storage_mb = models.PositiveIntegerField(
        _("storage per person, MB"), default=2000, help_text=_("Owners have no limit.")
    )
    rules = models.TextField(
        _("site rules"), blank=True, help_text=_("Newcomers agree to them when they sign up.")
    )
    allow_mature = models.BooleanField(
        _("allow mature content"),
        default=False,
        help_text=_("It is listed only for people who have confirmed that they are adults."),
    )
    require_review = models.BooleanField(
        _("review before listing"),
        default=False,
        help_text=_("What people publish waits for staff before it appears in the gallery."),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("site policy")
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_site_policy")]

    def __str__(self) -> str:
        return str(_("Site policy"))

    @classmethod
    def current(cls) -> Self:
        return cls.objects.first() or cls()


def new_secret() -> str:
    return secrets.token_urlsafe(18)


def in_two_weeks() -> datetime:
    return timezone.now() + timedelta(weeks=2)


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def usable(self) -> Self:
        return self.filter(used__lt=F("places"), expires_at__gt=timezone.now())


class Invitation(models.Model):
    """A link from staff that lets so many people sign up."""

    secret = models.CharField(max_length=32, unique=True, default=new_secret, editable=False)
    note = models.CharField(_("note"), max_length=200, help_text=_("Whom it is for."))
    places = models.PositiveIntegerField(_("places"), default=1)
    used = models.PositiveIntegerField(_("used"), default=0, editable=False)
    expires_at = models.DateTimeField(_("expires"), default=in_two_weeks)
    made_by = models.ForeignKey(User, models.CASCADE, editable=False, related_name="+")

    objects = InvitationQuerySet.as_manager()

    class Meta:
        verbose_name = _("invitation")
        verbose_name_plural = _("invitations")

    def __str__(self) -> str:
        return self.note

    def get_absolute_url(self) -> str:
        return reverse("invitation", args=[self.secret])

    @property
    def is_usable(self) -> bool:
        return self.used < self.places and self.expires_at > timezone.now()
