from decimal import Decimal

from django import template
from django.utils.translation import gettext as _

from rpstudio.llm.core.errors import Cause, explain
from rpstudio.llm.core.money import MILLION
from rpstudio.llm.models.meter import PURPOSES

register = template.Library()


@register.filter
def purpose_name(purpose: str) -> str:
    return str(PURPOSES[purpose])


@register.filter
def failure_words(cause: str) -> str:
    """For staff, who are not the person whose call failed."""
    return _("The payer's daily quota was used up.") if cause == Cause.QUOTA else explain(cause, _)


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
