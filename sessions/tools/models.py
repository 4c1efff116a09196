from django.contrib.auth.models import Group
from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from characters.models import Persona
from rpstudio.llm.models.providers import validate_address
from sessions.models import Entry, Member


class ToolServer(models.Model):
    """An MCP server, reached over Streamable HTTP."""

    name = models.CharField(
        _("name"),
        max_length=20,
        unique=True,
        validators=[RegexValidator(r"^[a-z][a-z0-9]*\Z", _("Use lower-case letters and digits."))],
        help_text=_("Its tools are named after it, like weather_forecast."),
    )
    address = models.CharField(_("address"), max_length=300, validators=[validate_address])
    sealed_token = models.TextField(editable=False, blank=True)
    enabled = models.BooleanField(_("enabled"), default=True)

    for_everyone = models.BooleanField(
        _("everyone may use it"),
        default=False,
        help_text=_("Otherwise only staff, and the groups below."),
    )
    groups = models.ManyToManyField(
        Group, blank=True, related_name="+", verbose_name=_("groups that may use it")
    )
    personas = models.ManyToManyField(
        Persona,
        blank=True,
        related_name="+",
        verbose_name=_("only these personas"),
        help_text=_("Leave it empty to offer the tools to every persona."),
    )

    #: What it last said that it offers, so that no turn waits to ask.
    tools = models.JSONField(default=list, editable=False)
    problem = models.TextField(_("problem"), blank=True, editable=False)

    class Meta:
        verbose_name = _("tool server")
        verbose_name_plural = _("tool servers")
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Errand(models.Model):
    """A task that a character gave its assistant. The row goes when the report is in."""

    #: The step that asked for it. Once that is taken back, the errand is dropped.
    call = models.ForeignKey(Entry, models.CASCADE, related_name="+")
    person = models.ForeignKey(Member, models.CASCADE, related_name="+")
    task = models.TextField()
    #: Also the token of whoever has claimed it.
    attempts = models.PositiveSmallIntegerField(default=0)
    lease_until = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.task
