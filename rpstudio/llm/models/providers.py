from collections.abc import Collection
from dataclasses import astuple
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator, RegexValidator
from django.db import models, transaction
from django.db.models import Q
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from rpstudio.accounts.models import User
from rpstudio.llm.core.dialects import DIALECTS
from rpstudio.llm.core.money import Prices
from rpstudio.llm.core.routes import Strategy
from rpstudio.llm.keys import seal, unseal


def kinds() -> list[tuple[str, str]]:
    return [(kind, gettext(dialect.label)) for kind, dialect in DIALECTS.items()]


def validate_address(address: str) -> None:
    # Django's own validator refuses one-word hosts, which is what containers are called.
    try:
        url = urlsplit(address)
        valid = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        valid = False
    if not valid or any(mark in address for mark in " @?#") or not address.isprintable():
        raise ValidationError(
            _("Enter an address like https://api.example.com/v1, with no password or query in it.")
        )


class Connection(models.Model):
    kind = models.CharField(_("provider"), max_length=20, choices=kinds, default="other")
    address = models.CharField(_("address"), max_length=300, validators=[validate_address])
    sealed_key = models.TextField(editable=False, blank=True)

    class Meta:
        abstract = True

    @property
    def key(self) -> str | None:
        return unseal(self.sealed_key)

    @key.setter
    def key(self, key: str) -> None:
        self.sealed_key = seal(key)


class Provider(Connection):
    name = models.CharField(_("name"), max_length=100, unique=True)
    concurrency = models.PositiveIntegerField(
        _("calls at once"),
        default=64,
        validators=[MinValueValidator(1)],
        help_text=_("Further calls wait their turn, replies first."),
    )
    patience = models.PositiveIntegerField(
        _("seconds to wait for the first word"),
        default=120,
        validators=[MinValueValidator(1)],
        help_text=_("A reply that pauses for half as long is given up too."),
    )

    class Meta:
        verbose_name = _("provider")
        verbose_name_plural = _("providers")
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Offer(models.Model):
    """A model or a group. They share this table so that a name, and the default, mean one thing."""

    name = models.CharField(
        _("name"),
        max_length=100,
        unique=True,
        validators=[RegexValidator("^@", _("A name cannot start with @."), inverse_match=True)],
        help_text=_("People pick it by this name, and personas refer to it by this name."),
    )
    is_default = models.BooleanField(_("the site's default"), default=False)
    #: Apart from the groups, so that deleting the last of them does not open it to everyone.
    is_restricted = models.BooleanField(_("only for staff and the groups below"), default=False)
    allowed_groups = models.ManyToManyField(
        Group, blank=True, related_name="+", verbose_name=_("allowed user groups")
    )

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                fields=["is_default"], condition=Q(is_default=True), name="one_default_model"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @transaction.atomic
    def save(self, **options: Any) -> None:
        if self.is_default:
            Offer.objects.filter(is_default=True).exclude(pk=self.pk).update(is_default=False)
        super().save(**options)

    def validate_constraints(self, exclude: Collection[str] | None = None) -> None:
        # A new default takes over from the old one as it is saved.
        super().validate_constraints({*(exclude or ()), "is_default"})


def _price(label: Any) -> Any:
    return models.DecimalField(
        label,
        max_digits=12,
        decimal_places=6,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
    )


class Abilities(models.Model):
    model_id = models.CharField(
        _("model id"), max_length=200, help_text=_("Exactly as the provider spells it.")
    )
    context_window = models.PositiveIntegerField(
        _("context window"),
        default=128_000,
        validators=[MinValueValidator(1024)],
        help_text=_("How many tokens it can read and write in one call."),
    )
    accepts_images = models.BooleanField(_("can see images"), default=False)

    class Meta:
        abstract = True


class ChatModel(Offer, Abilities):
    provider = models.ForeignKey(
        Provider, models.CASCADE, related_name="chat_models", verbose_name=_("provider")
    )
    max_output = models.PositiveIntegerField(
        _("longest reply, in tokens"), default=8192, validators=[MinValueValidator(16)]
    )
    supports_tools = models.BooleanField(_("can use tools"), default=True)
    input_price = _price(_("input price"))
    output_price = _price(_("output price"))
    cached_price = _price(_("cached input price"))
    cache_write_price = _price(_("cache write price"))
    extra_body = models.JSONField(
        _("extra request fields"),
        default=dict,
        blank=True,
        help_text=_("A JSON object that is added to every request."),
    )

    class Meta:
        verbose_name = _("model")
        verbose_name_plural = _("models")

    def clean(self) -> None:
        if (self.input_price is None) != (self.output_price is None):
            raise ValidationError(_("Give both an input and an output price, or neither."))
        self.extra_body = self.extra_body or {}
        if not isinstance(self.extra_body, dict):
            raise ValidationError({"extra_body": _("Enter a JSON object, in curly brackets.")})

    @property
    def prices(self) -> Prices | None:
        if self.input_price is None or self.output_price is None:
            return None
        return Prices(
            self.input_price, self.output_price, self.cached_price, self.cache_write_price
        )

    @prices.setter
    def prices(self, prices: Prices | None) -> None:
        each = astuple(prices) if prices else (None,) * 4
        self.input_price, self.output_price, self.cached_price, self.cache_write_price = each


class ModelGroup(Offer):
    strategy = models.CharField(
        _("strategy"),
        max_length=20,
        default=Strategy.FAILOVER.value,
        choices=[
            (Strategy.FAILOVER.value, _("Failover: the first member that works")),
            (Strategy.ROUND_ROBIN.value, _("Round-robin: each member in turn")),
            (Strategy.RANDOM.value, _("Random: any member")),
        ],
    )

    class Meta:
        verbose_name = _("model group")
        verbose_name_plural = _("model groups")


class Member(models.Model):
    group = models.ForeignKey(ModelGroup, models.CASCADE, related_name="members")
    model = models.ForeignKey(ChatModel, models.CASCADE, related_name="+", verbose_name=_("model"))
    position = models.PositiveIntegerField(_("position"), default=0, db_index=True)

    class Meta:
        verbose_name = _("member")
        verbose_name_plural = _("members")
        ordering = ["position", "pk"]
        constraints = [models.UniqueConstraint(fields=["group", "model"], name="member_once")]

    def __str__(self) -> str:
        return self.model.name


class PersonalModel(Connection, Abilities):
    """A person's own key, address and model, for the calls that they pay for."""

    owner = models.OneToOneField(User, models.CASCADE, related_name="personal_model")

    def __str__(self) -> str:
        return self.model_id
