from decimal import Decimal
from typing import Self
from uuid import uuid4

from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from rpstudio.llm.core.money import MILLION, Amount


class Policy(models.Model):
    """The site's one row of rules for using models. Until it is saved, the defaults hold."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    #: Changes with anything that routing depends on; see `catalogue`.
    stamp = models.UUIDField(default=uuid4, editable=False)

    # A thousand replies at a 32,000-token context come to about 33 million tokens.
    person_tokens = models.PositiveBigIntegerField(_("tokens per person"), default=50 * MILLION)
    site_tokens = models.PositiveBigIntegerField(_("tokens for the site"), default=500 * MILLION)
    person_money = models.DecimalField(
        _("money per person"),
        max_digits=12,
        decimal_places=2,
        default=Decimal(25),
        validators=[MinValueValidator(0)],
    )
    site_money = models.DecimalField(
        _("money for the site"),
        max_digits=12,
        decimal_places=2,
        default=Decimal(150),
        validators=[MinValueValidator(0)],
    )
    currency = models.CharField(
        _("currency sign"), max_length=5, default="$", help_text=_("Of all prices and quotas.")
    )
    allow_personal_models = models.BooleanField(_("people may use their own key"), default=True)
    private_hosts = models.TextField(
        _("private addresses that they may use"),
        blank=True,
        help_text=_("One host and port a line, such as localhost:11434."),
    )
    local_model = models.CharField(
        _("built-in model"),
        max_length=300,
        blank=True,
        help_text=_("A Hugging Face name or a folder. Leave it empty to choose by memory."),
    )

    class Meta:
        verbose_name = _("quotas and rules")
        verbose_name_plural = _("quotas and rules")
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_model_policy")]

    def __str__(self) -> str:
        return str(_("Quotas and rules"))

    @classmethod
    def current(cls) -> Self:
        return cls.objects.first() or cls()

    @property
    def person_quota(self) -> Amount:
        return Amount(self.person_tokens, int(self.person_money * MILLION))

    @property
    def site_quota(self) -> Amount:
        return Amount(self.site_tokens, int(self.site_money * MILLION))
