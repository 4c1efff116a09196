"""The fields and rows that stand for a preset's frontmatter, and the way from each to the other."""

import re
from collections.abc import Iterable
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from characters.core.frontmatter.fields import COMMAS, as_number
from characters.core.rhythm import Hours

_ITEM = re.compile(r'\s*"([^"]*)"\s*(?=[,，、]|$)|([^,，、]+)')
_NUMBERS = ("initial", "min", "max", "maxDelta", "budget", "decayTo")
_CHOSEN = ("type", "scope", "writer", "visible")


class Words(forms.CharField):
    """A list on one line. An item that holds a comma stands in quotes."""

    def __init__(self, **kwargs: Any) -> None:
        widget = forms.TextInput({"placeholder": _("Separate them with commas.")})
        super().__init__(required=False, widget=widget, **kwargs)

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, list):
            return ", ".join(f'"{item}"' if COMMAS.search(item) else item for item in value)
        return value

    def clean(self, value: Any) -> list[str]:
        items = (quoted or bare for quoted, bare in _ITEM.findall(super().clean(value)))
        return list(dict.fromkeys(filter(None, map(str.strip, items))))


class Clock(forms.TimeField):
    """A time picker whose value is the text that a preset holds."""

    widget = forms.TimeInput({"type": "time"})

    def clean(self, value: Any) -> str:
        clock = super().clean(value)
        return f"{clock:%H:%M}" if clock else ""


class HoursRow(forms.Form):
    start = Clock(label=pgettext_lazy("of hours", "from"))
    end = Clock(label=pgettext_lazy("of hours", "until"))

    def clean(self) -> None:
        if self.cleaned_data.get("start", "") == self.cleaned_data.get("end") != "00:00":
            self.add_error("end", ValidationError(gettext("The two times are the same.")))


def hours_rows(hours: Iterable[Hours]) -> list[dict[str, str]]:
    return [{"start": f"{start:%H:%M}", "end": f"{end:%H:%M}"} for start, end in hours]


def hours_values(rows: Iterable[dict[str, str]]) -> list[str]:
    whole_day = {"00:00-00:00": "00:00-24:00"}
    return [whole_day.get(text, text) for text in (f"{r['start']}-{r['end']}" for r in rows)]


def _text(label: Any, help_text: Any = "", example: Any = "") -> forms.CharField:
    widget = forms.TextInput({"placeholder": example})
    return forms.CharField(label=label, help_text=help_text, required=False, widget=widget)


def _number(label: Any, help_text: Any = "") -> forms.CharField:
    widget = forms.TextInput({"inputmode": "decimal"})
    return forms.CharField(label=label, help_text=help_text, required=False, widget=widget)


def _choice(label: Any, help_text: Any, usual: Any, **others: Any) -> forms.ChoiceField:
    choices = {"": usual, **others}
    return forms.ChoiceField(label=label, help_text=help_text, required=False, choices=choices)


class StatusRow(forms.Form):
    """Its fields have the names of the frontmatter's keys. The preset's parser checks them."""

    key = forms.CharField(
        label=_("name, in one word"), widget=forms.TextInput({"placeholder": _("mood")})
    )
    initial = _text(_("starts at"), example=_("calm, or 80"))  # type: ignore[assignment]
    hint = _text(_("what changes it"), example=_("Better when praised, worse when rushed"))
    label = _text(_("shown as"), _("Left empty, people see its name."))
    type = _choice(
        _("kind"),
        _("Usually clear from what it starts at."),
        _("As it starts"),
        number=_("Number"),
        text=_("Text"),
    )
    min = _number(_("lowest"), _("Left empty, that is 0."))
    max = _number(_("highest"), _("For a text, its greatest length."))
    maxDelta = _number(_("largest step"), _("The most that one reply can move a number."))
    budget = _number(_("shorten past"), _("A longer text is shortened by the model."))
    scope = _choice(
        _("kept for"),
        _("Energy suits one chat. Fondness follows a person."),
        _("Each chat"),
        user=_("Each person in each chat"),
        person=_("Each person, across chats"),
        **{"global": _("Everyone together")},
    )
    writer = _choice(
        _("changed by"),
        _("A judge or memory is steadier, and takes another model call."),
        _("The character, as it replies"),
        compute=_("A formula"),
        judge=_("A judge, after the reply"),
        memory=_("Memory, when it is written"),
    )
    compute = _text(
        _("formula"), _("It may use the other keys, MessageCount, IdleMinutes and Hour.")
    )
    visible = _choice(
        _("the model sees it"),
        _("Hide what only a formula needs."),
        _("Always"),
        recent=_("For those who just spoke"),
        never=_("Never"),
    )
    decayTo = _text(_("drifts back to"), _("Left empty, that is where it started."))
    halfLife = _text(_("halfway back after"), _("Such as 30m, 2h or 1d. Left empty, it stays."))

    advanced = (
        "label", "type", "min", "max", "maxDelta", "budget", "scope", "writer", "compute",
        "visible", "decayTo", "halfLife",
    )  # fmt: skip


READY_STATUS = (
    (
        _("Add a mood"),
        {
            "key": _("mood"),
            "label": _("Mood"),
            "initial": _("calm"),
            "hint": _("Better when praised, worse when rushed"),
            "halfLife": "2h",
        },
    ),
    (
        _("Add energy"),
        {
            "key": _("energy"),
            "label": _("Energy"),
            "initial": "80",
            "hint": _("Long talks wear it down"),
            "max": "100",
            "maxDelta": "10",
            "halfLife": "4h",
        },
    ),
)

_USUAL = {"scope": "channel", "writer": "model", "visible": "always"}


def status_rows(declared: Any) -> list[dict[str, Any]]:
    """From the `status` of a valid preset, as it was typed. Unknown keys ride along."""
    rows = []
    for item in filter(None, declared if isinstance(declared, list) else [declared]):
        decay = item.get("decay") or {}
        typed = {**item, "decayTo": decay.get("to"), "halfLife": decay.get("halfLife")}
        row = item | {name: (typed.get(name) or "").strip() for name in StatusRow.base_fields}
        chosen = {name: row[name].lower() for name in _CHOSEN}
        rows.append(row | {k: "" if v == _USUAL.get(k) else v for k, v in chosen.items()})
    return rows


def status_values(rows: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """For `rewrite_preset`, where None takes a key out."""
    values = []
    for row in rows:
        value = row | {name: row[name] or None for name in StatusRow.base_fields}
        for name in _NUMBERS:
            number = as_number(row[name])
            if number is not None and f"{number:g}" == row[name]:
                value[name] = number
        decay = {"to": value.pop("decayTo"), "halfLife": value.pop("halfLife")}
        kept: Any = value["decay"] if isinstance(value.get("decay"), dict) else {}
        value["decay"] = kept | decay if decay != dict.fromkeys(decay) else None
        values.append(value)
    return values
