"""The form field for one behaviour option, in the units that people think in."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from django import forms
from django.utils.functional import Promise
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from characters.core.scenes import Option
from characters.core.scenes.options import HOUR, MINUTE, SECOND
from rpstudio.studio.forms import Text

SWITCH = {"true": _("On"), "false": _("Off")}
#: Stands for the empty model name, since an empty field inherits.
NO_MODEL = "-"
LONGEST_LINE = 200


class Unit(NamedTuple):
    name: str | Promise
    #: How much of the stored value makes one.
    size: float

    def shown(self, value: float) -> float:
        # Enough places for any number of milliseconds to come back from hours.
        return _whole(round(value / self.size, 8))


MINUTES = _("minutes")
_SPANS = (Unit(_("hours"), HOUR), Unit(MINUTES, MINUTE), Unit(_("seconds"), SECOND))


def unit_of(option: Option) -> Unit | None:
    if option.path.endswith("Ms"):
        return next((unit for unit in _SPANS if option.default > unit.size), _SPANS[-1])
    if option.path.endswith("Minutes"):
        return Unit(MINUTES, 1)
    return Unit("%", 0.01) if option.maximum and option.maximum <= 1 else None


class Measure(forms.FloatField):
    """Typed in its unit, and cleaned to the value that a scene holds."""

    def __init__(self, option: Option, unit: Unit, **kwargs: Any) -> None:
        least, most = (typed(option, bound) for bound in (option.minimum, option.maximum))
        super().__init__(min_value=least, max_value=most, **kwargs)
        self.unit, self.places = unit, None if option.type == "integer" else 10

    def clean(self, value: Any) -> float | None:
        number = super().clean(value)
        return None if number is None else round(number * self.unit.size, self.places)


def field_for(option: Option, inherited: Any, own: Any, models: Mapping[str, str]) -> forms.Field:
    common: Any = {
        "label": gettext(option.title),
        "help_text": gettext(option.help),
        "required": False,
    }
    shown = worded(option, inherited)
    if named := _choices(option, own, models):
        choices = {"": gettext("Inherit (%(value)s)") % {"value": shown}, **named}
        coerce: Any = "true".__eq__ if named is SWITCH else lambda v: "" if v == NO_MODEL else v
        return forms.TypedChoiceField(choices=choices, coerce=coerce, empty_value=None, **common)
    field: forms.Field
    if unit := unit_of(option):
        field, shown = Measure(option, unit, **common), str(typed(option, inherited) or 0)
    elif option.type in ("integer", "number"):
        kind: Any = forms.IntegerField if option.type == "integer" else forms.FloatField
        field = kind(min_value=option.minimum, max_value=option.maximum, **common)
    elif option.type == "text" and (option.max_length or 0) > LONGEST_LINE:
        field = Text(widget=forms.Textarea({"rows": 3}), max_length=option.max_length, **common)
    else:
        field = forms.CharField(**common)
    field.widget.attrs["placeholder"] = gettext("not set") if inherited is None else shown
    return field


def _choices(option: Option, own: Any, models: Mapping[str, str]) -> Mapping[str, Any]:
    if option.type == "boolean":
        return SWITCH
    if _names_a_model(option):
        return {NO_MODEL: gettext("None"), **({own: own} if own else {}), **models}
    return {value: gettext(label) for value, label in option.choices.items()}


def typed(option: Option, value: Any) -> Any:
    """The value as its field shows it."""
    if value is None:
        return None
    if option.type == "boolean":
        return "true" if value else "false"
    if option.type == "switches":
        return ", ".join(name for name, on in value.items() if not on)
    if _names_a_model(option):
        return value or NO_MODEL
    unit = unit_of(option)
    return unit.shown(value) if unit else _whole(value)


def worded(option: Option, value: Any) -> str:
    shown, unit = typed(option, value), unit_of(option)
    if option.type == "boolean":
        return str(SWITCH[shown])
    if option.type == "choice":
        return gettext(option.choices[shown])
    if shown in (None, "", NO_MODEL):
        return gettext("not set")
    return f"{shown} {unit.name}".replace(" %", "%") if unit else str(shown)


def _names_a_model(option: Option) -> bool:
    return option.path.endswith("Model")


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value
