"""Forms that take an API key. None of them ever writes one back into a page."""

from typing import Any

from django import forms
from django.core.validators import RegexValidator
from django.utils.translation import gettext_lazy as _

from rpstudio.llm.core.addresses import tidy_address
from rpstudio.llm.core.dialects import DIALECTS
from rpstudio.llm.models.providers import kinds, validate_address


class KeyField(forms.CharField):
    widget = forms.PasswordInput(attrs={"autocomplete": "new-password"})
    default_validators = [
        RegexValidator(r"^[!-~]+\Z", _("A key has no spaces or accents in it. Copy it again."))
    ]

    def __init__(self, **options: Any) -> None:
        super().__init__(label=_("API key"), required=False, max_length=4000, **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").removeprefix("Bearer ")


class AddressField(forms.CharField):
    default_validators = [validate_address]

    def to_python(self, value: Any) -> str:
        return tidy_address(super().to_python(value) or "")


class ConnectionForm(forms.Form):
    """A provider and one of its models, for the whole site or for one person."""

    kind = forms.ChoiceField(label=_("Provider"), choices=kinds, initial=next(iter(DIALECTS)))
    address = AddressField(label=_("Address"), max_length=300)
    key = KeyField()
    model_id = forms.CharField(
        label=_("Model"),
        required=False,
        max_length=200,
        widget=forms.TextInput(attrs={"autocomplete": "off"}),
    )
    context_window = forms.IntegerField(
        label=_("Context window"),
        required=False,
        min_value=1024,
        max_value=100_000_000,
        help_text=_("In tokens. Leave it empty to go by what the provider says."),
    )
