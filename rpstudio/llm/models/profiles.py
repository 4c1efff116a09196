from dataclasses import fields
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from rpstudio.accounts.models import User
from rpstudio.llm.core.calls import Sampling


def _dial(label: Any, low: float, high: float, help_text: Any) -> Any:
    limits = [MinValueValidator(low), MaxValueValidator(high)]
    return models.FloatField(label, null=True, blank=True, validators=limits, help_text=help_text)


class SamplingProfile(models.Model):
    """How a person likes replies to be written. An empty field is left to the model."""

    owner = models.ForeignKey(
        User, models.CASCADE, related_name="sampling_profiles", editable=False
    )
    name = models.CharField(_("name"), max_length=200)
    max_tokens = models.PositiveIntegerField(
        _("reply length, in tokens"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text=_("A token is about three quarters of a word. Thinking often counts too."),
    )
    reasoning_effort = models.CharField(
        _("reasoning effort"),
        max_length=10,
        blank=True,
        choices=[
            ("none", _("None")),
            ("low", _("Low")),
            ("medium", _("Medium")),
            ("high", _("High")),
        ],
        help_text=_("How long a reasoning model thinks before it answers."),
    )
    temperature = _dial(_("temperature"), 0, 2, _("0 to 2. Higher is more surprising."))
    top_p = _dial(_("top P"), 0, 1, _("0 to 1. Lower keeps to the likeliest words."))
    top_k = models.PositiveIntegerField(
        _("top K"), null=True, blank=True, help_text=_("Choose among this many words.")
    )
    min_p = _dial(_("min P"), 0, 1, _("0 to 1. Higher rules out more unlikely words."))
    frequency_penalty = _dial(
        _("frequency penalty"), -2, 2, _("-2 to 2. Higher avoids words that were used often.")
    )
    presence_penalty = _dial(
        _("presence penalty"), -2, 2, _("-2 to 2. Higher avoids words that were used at all.")
    )
    repetition_penalty = _dial(
        _("repetition penalty"), 0.1, 2, _("1 is off. A little higher discourages loops.")
    )
    opening_prompt = models.TextField(
        _("opening prompt"),
        max_length=200_000,
        blank=True,
        help_text=_("Sent before the persona, in every chat that uses this profile."),
    )
    closing_prompt = models.TextField(
        _("closing prompt"),
        max_length=200_000,
        blank=True,
        help_text=_("Sent after the chat history, where models heed it most."),
    )

    class Meta:
        verbose_name = _("reply profile")
        verbose_name_plural = _("reply profiles")
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def sampling(self) -> Sampling:
        values = {field.name: getattr(self, field.name, "") for field in fields(Sampling)}
        chosen: dict[str, Any] = {name: value for name, value in values.items() if value != ""}
        return Sampling(**chosen)
