from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from rpstudio.accounts.models import User
from rpstudio.llm.core.calls import Purpose
from rpstudio.llm.core.routes import Source

PURPOSES = {
    Purpose.REPLY.value: _("Replies"),
    Purpose.SUMMARY.value: _("Summaries"),
    Purpose.MEMORY.value: _("Memory updates"),
    Purpose.JUDGE.value: _("Deciding whether to speak"),
    Purpose.DIRECTOR.value: _("The director"),
    Purpose.DELEGATE.value: _("Tool work"),
    Purpose.NARRATOR.value: _("The narrator"),
    Purpose.DECODER.value: _("The action decoder"),
    Purpose.REPLYER.value: _("Narrative replies"),
    Purpose.ASSISTANT.value: _("The studio's assistant"),
    Purpose.CHECK.value: _("Connection tests"),
}
SOURCES = {
    Source.SITE.value: _("The site's providers"),
    Source.PERSONAL.value: _("People's own keys"),
    Source.BUILT_IN.value: _("The built-in model"),
}


class Call(models.Model):
    """One request to a model, retries each counting as one. It holds no chat text."""

    at = models.DateTimeField(_("time"), default=timezone.now, db_index=True)
    payer = models.ForeignKey(
        User, models.SET_NULL, null=True, related_name="+", verbose_name=_("payer")
    )
    purpose = models.CharField(_("purpose"), max_length=20, choices=PURPOSES)
    proactive = models.BooleanField(_("proactive"), default=False)
    #: It ended by calling a tool, so the turn that it belongs to went on.
    used_tools = models.BooleanField(_("used tools"), default=False)
    model = models.CharField(_("model"), max_length=200)
    source = models.CharField(_("source"), max_length=10, choices=SOURCES)
    # Empty when the provider did not say.
    prompt_tokens = models.PositiveIntegerField(_("input tokens"), null=True)
    cached_tokens = models.PositiveIntegerField(_("cached tokens"), null=True)
    completion_tokens = models.PositiveIntegerField(_("output tokens"), null=True)
    #: In millionths of the currency. Empty for a model without prices.
    cost = models.PositiveBigIntegerField(_("cost"), null=True)
    first_word_ms = models.PositiveIntegerField(_("first word, ms"), null=True)
    duration_ms = models.PositiveIntegerField(_("duration, ms"))
    #: A `Cause`, or empty. A call that its caller stopped is not an error.
    error = models.CharField(_("error"), max_length=30, blank=True)

    class Meta:
        verbose_name = _("model call")
        verbose_name_plural = _("model calls")

    def __str__(self) -> str:
        return f"{self.purpose}: {self.model}"


class Tally(models.Model):
    """What one account's finished calls have spent of a day's quota."""

    SITE = 0

    day = models.DateField()
    #: A user's id, or `SITE`.
    account = models.BigIntegerField()
    tokens = models.BigIntegerField()
    money = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["day", "account"], name="one_tally_a_day")]

    def __str__(self) -> str:
        return f"{self.day}: {self.account}"
