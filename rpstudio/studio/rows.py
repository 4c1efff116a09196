"""A list of like things, edited as rows that can be added, moved and removed."""

import json
from collections.abc import Sequence
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.template.loader import render_to_string
from django.utils.functional import Promise
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _


class Rows(forms.Widget):
    """The list travels as JSON in one input, so that no number of rows is too many fields."""

    use_fieldset = True
    field: "RowsField"

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        context = {
            "name": name,
            "value": value if isinstance(value, str) else json.dumps(value or []),
            "row": self.field.row(auto_id=False),
            "advanced": getattr(self.field.form, "advanced", ()),
            "field": self.field,
            "ready": [(label, json.dumps(row, default=str)) for label, row in self.field.ready],
        }
        return render_to_string("studio/rows.html", context)

    def id_for_label(self, id_: str) -> str:
        return ""


class RowsField(forms.Field):
    """Each row is a dict that `form` checks. Keys that the form does not have are kept.

    With `plain`, the form has one field and the list holds its values. A row's fields that are
    named in the form's `advanced` are folded away. Each of `ready` is a button's label and the
    filled-in row that it adds.
    """

    widget = Rows

    def __init__(
        self,
        form: Any,
        *,
        add: str | Promise = "",
        ready: Sequence[tuple[str | Promise, dict[str, Any]]] = (),
        plain: bool = False,
        unique: str | None = None,
        most: int = 200,
        **kwargs: Any,
    ) -> None:
        super().__init__(**{"required": False, **kwargs})
        self.form, self.add, self.unique, self.most = form, add or _("Add"), unique, most
        self.ready = ready
        self.only = next(iter(form.base_fields)) if plain else None
        self.form_kwargs: dict[str, Any] = {}
        self.widget.field = self

    def __deepcopy__(self, memo: dict[int, Any]) -> "RowsField":
        copy = super().__deepcopy__(memo)
        copy.widget.field = copy
        return copy

    def row(self, data: Any = None, **kwargs: Any) -> forms.Form:
        return self.form(data, use_required_attribute=False, **self.form_kwargs, **kwargs)

    def to_python(self, value: Any) -> list[Any]:
        try:
            items = json.loads(value or "[]") if isinstance(value, str | None) else value
        except (ValueError, RecursionError):
            items = None
        if not isinstance(items, list) or not (self.only or all(type(i) is dict for i in items)):
            raise ValidationError(gettext("These rows cannot be read. Reload the page."))
        if len(items) > self.most:
            raise ValidationError(gettext("There can be %(limit)s at most.") % {"limit": self.most})
        return items

    def clean(self, value: Any) -> list[Any]:
        rows = [{self.only: item} if self.only else item for item in super().clean(value)]
        errors, cleaned, seen = [], [], set()
        for number, row in enumerate(rows, 1):
            form = self.row(row)
            if not any(row.get(name) for name in form.fields if _is_typed(form.fields[name])):
                continue  # A row that was added and never filled in.
            if form.is_valid() and self.unique:
                if form.cleaned_data[self.unique] in seen:
                    form.add_error(self.unique, gettext("An earlier row has this already."))
                seen.add(form.cleaned_data.get(self.unique))
            errors += _errors_of(form, number)
            cleaned.append(row | form.cleaned_data)
        if errors:
            raise ValidationError(errors)
        return [row[self.only] for row in cleaned] if self.only else cleaned

    def describe(self, value: list[Any]) -> list[Any]:
        fields = self.row().fields

        def worded(name: str, item: Any) -> Any:
            describe = getattr(fields[name], "describe", None)
            return describe(item) if describe else item

        if self.only:
            return [worded(self.only, item) for item in value]
        return [
            {str(fields[k].label): worded(k, item) for k, item in row.items() if k in fields}
            for row in value
        ]


def _is_typed(field: forms.Field) -> bool:
    return not isinstance(field, forms.BooleanField) and field.initial is None


def _errors_of(form: forms.Form, number: int) -> list[str]:
    return [
        gettext("Row %(number)s, %(field)s: %(message)s")
        % {
            "number": number,
            "field": form[name].label if name in form.fields else "",
            "message": message,
        }
        for name, messages in form.errors.items()
        for message in messages
    ]
