from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from characters.core.status import Value, Variable, rounded
from characters.core.status.variables import USUAL_LENGTH
from sessions.access import Visit
from sessions.ledger.notices import tell_room
from sessions.ledger.writing import storable
from sessions.status.board import Board, correct
from sessions.status.showing import label_of, readings


class TextField(forms.CharField):
    def to_python(self, value: Any) -> str:
        """A browser counts a line break as one character, and then sends it as two."""
        return storable(super().to_python(value) or "")


def field_for(variable: Variable, value: Value) -> forms.Field:
    common: dict[str, Any] = {"label": label_of(variable), "initial": value}
    if variable.is_number:
        if variable.maximum is not None:
            limits = {"least": rounded(variable.minimum), "most": rounded(variable.maximum)}
            common["help_text"] = _("From %(least)s to %(most)s.") % limits
        return forms.FloatField(min_value=variable.minimum, max_value=variable.maximum, **common)
    length = int(variable.maximum or USUAL_LENGTH)
    widget = forms.Textarea({"rows": 4}) if variable.accumulates else forms.TextInput()
    return TextField(max_length=length, required=False, widget=widget, **common)


class StatusForm(forms.Form):
    """The values that belong to one chat. Those that other chats share are not a host's to set."""

    def __init__(self, chat: Visit, board: Board, data: Mapping[str, Any] | None) -> None:
        super().__init__(data, prefix="status", label_suffix="")
        self.chat, self.seat = chat, board.seat
        editable = [each for each in readings(chat, board) if each.is_editable]
        self.variables = {each.variable.key: each.variable for each in editable}
        for each in editable:
            self.fields[each.variable.key] = field = field_for(each.variable, each.value)
            # Values move while the page is open. Only what the person changed is saved.
            field.show_hidden_initial = True

    def save(self) -> None:
        self._set({key: self.cleaned_data[key] for key in self.changed_data})

    def reset(self) -> None:
        self._set(dict.fromkeys(self.variables))

    def _set(self, values: Mapping[str, Value | None]) -> None:
        chat, person = self.chat, self.chat.user.pk
        with chat.changing():
            chat.require_director()
            board = Board(chat, self.seat, [])
            board.lock((self.variables[key], person) for key in values)
            for key, value in values.items():
                if cell := board.cell(self.variables[key], person):
                    correct(cell, value, chat.now)
            if values:
                tell_room(chat, "edited-state", chat.member.name)
