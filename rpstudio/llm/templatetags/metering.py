from decimal import Decimal

from django import template
from django.utils.translation import gettext_lazy as _

from rpstudio.llm.core.calls import Purpose
from rpstudio.llm.core.money import MILLION

register = template.Library()

PURPOSES = {
    Purpose.REPLY: _("Replies"),
    Purpose.SUMMARY: _("Summaries"),
    Purpose.MEMORY: _("Memory updates"),
    Purpose.JUDGE: _("Deciding whether to speak"),
    Purpose.DIRECTOR: _("The director"),
    Purpose.DELEGATE: _("Tool work"),
    Purpose.NARRATOR: _("The narrator"),
    Purpose.DECODER: _("The action decoder"),
    Purpose.REPLYER: _("Narrative replies"),
    Purpose.ASSISTANT: _("The studio's assistant"),
    Purpose.CHECK: _("Connection tests"),
}


@register.filter
def purpose_name(purpose: str) -> str:
    return str(PURPOSES[Purpose(purpose)])


@register.filter
def money(millionths: int | None, currency: str) -> str:
    """A single call costs a fraction of a cent, which must not read as nothing."""
    if millionths is None:
        return "–"
    places = 4 if 0 < millionths < MILLION // 10 else 2
    return f"{currency}{Decimal(millionths) / MILLION:,.{places}f}"


@register.filter
def whole(number: float | None) -> str:
    return "–" if number is None else f"{number:,.0f}"
