"""A whole form that stands in another as one field, and gives it one value."""

import json
from collections.abc import Callable
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.template.loader import render_to_string
from django.utils.translation import gettext as _


class Subform(forms.Widget):
    use_fieldset = hides_label = True

    #: From the posted data, if any, and a prefix. The outer form sets it.
    make: Callable[[Any, str], forms.Form]

    def __init__(self, template: str) -> None:
        super().__init__()
        self.template = template

    def value_from_datadict(self, data: Any, files: Any, name: str) -> forms.Form:
        return self.make(data, name)

    def value_omitted_from_data(self, data: Any, files: Any, name: str) -> bool:
        return False

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        form = value if isinstance(value, forms.Form) else self.make(None, name)
        return render_to_string(self.template, {"form": form})


class SubformField(forms.Field):
    """Its value is the inner form's attribute of the name `result`."""

    def __init__(self, template: str, result: str, **kwargs: Any) -> None:
        super().__init__(widget=Subform(template), required=False, **kwargs)
        self.result = result

    def clean(self, value: forms.Form) -> Any:
        if not value.is_valid():
            raise ValidationError(_("Put right what is marked below."), code="subform")
        return getattr(value, self.result)


def as_posted(form: forms.BaseForm) -> dict[str, list[str]]:
    """What a browser would post for this unbound form if nobody touched it."""
    posted: dict[str, list[str]] = {}
    for field in form:
        widget, value = field.field.widget, field.value()
        if isinstance(widget, Subform):
            posted |= as_posted(widget.make(None, field.html_name))
        elif isinstance(widget, forms.CheckboxInput):
            posted[field.html_name] = ["on"] if value else []
        elif isinstance(widget, forms.CheckboxSelectMultiple):
            posted[field.html_name] = list(value or ())
        elif isinstance(value, list | dict):
            posted[field.html_name] = [json.dumps(value)]
        else:
            posted[field.html_name] = ["" if value is None else str(value)]
    return posted


def errors_of(form: forms.BaseForm) -> list[str]:
    """Every error with its field's label, those of inner forms included."""
    found = list(map(str, form.non_field_errors()))
    for field in form:
        if field.errors and isinstance(field.data, forms.Form):
            found += errors_of(field.data)
        else:
            found += (f"{field.label}: {message}" for message in field.errors)
    return found
