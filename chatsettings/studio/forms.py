from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from chatsettings.core.documents import Document, read_document, write_document
from chatsettings.core.scripts import read_saved
from chatsettings.models import ChatSetting
from chatsettings.studio.entries import in_words
from chatsettings.studio.mounting import HostField
from rpstudio.problems import Refused
from rpstudio.studio.forms import EditorForm, Text, invalid
from rpstudio.studio.live import LiveText


class DocumentField(Text):
    """The whole setting as JSON. The rows of the editor read and write this one field."""

    widget = LiveText("setting", {"rows": 16})  # type: ignore[assignment]

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return write_document(value or {"version": 1, "name": ""})
        return value

    def clean(self, value: Any) -> Document:
        try:
            return read_document(self.to_python(value))
        except Refused as refusal:
            raise invalid(refusal.problems) from None

    def describe(self, document: Document) -> dict[str, Any]:
        return in_words(document)


class SettingForm(EditorForm):
    """The model's own `clean` checks the document."""

    document = DocumentField(label=_("Source"))
    rehearsals = forms.JSONField(required=False, widget=forms.HiddenInput)
    host = HostField()

    class Meta:
        model = ChatSetting
        fields = ["name", "document", "rehearsals"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if hasattr(self, "user"):
            none = _("Nobody yet") if self.instance._state.adding else _("Nobody new")
            self.fields["host"].offer(self.user, none)  # type: ignore[attr-defined]

    def clean_rehearsals(self) -> list[Any]:
        rehearsals = self.cleaned_data["rehearsals"] or []
        try:
            read_saved(rehearsals)
        except Refused as refusal:
            raise invalid(refusal.problems) from None
        return rehearsals
