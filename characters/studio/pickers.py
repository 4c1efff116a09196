"""Choosing other creations: one's own, and those shared for reuse."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from characters.models.attachments import Attachment
from characters.studio.prompts import MOST_MOUNTS
from rpstudio.accounts.models import User
from rpstudio.studio.forms import EditorForm
from rpstudio.studio.rows import RowsField

#: Of what others share, a list offers the newest. Any of the rest can be duplicated.
OTHERS_OFFERED = 300

Choices = list[tuple[str, Any]]


def grouped(rows: QuerySet[Any], user: User) -> Choices:
    def named(some: QuerySet[Any]) -> Choices:
        return [(str(pk), name) for pk, name in some.values_list("pk", "name")]

    mine = named(rows.filter(owner=user).order_by("name"))
    others = named(rows.exclude(owner=user).order_by("-updated_at")[:OTHERS_OFFERED])
    groups = [(gettext("Mine"), mine), (gettext("Shared for reuse"), others)]
    return [(title, choices) for title, choices in groups if choices]


class PickRow(forms.Form):
    pick = forms.ChoiceField()

    def __init__(self, *args: Any, label: str, choices: Choices, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["pick"] = forms.ChoiceField(label=label, choices=choices)


class Picker(RowsField):
    def __init__(self, attachment: Attachment) -> None:
        self.kind = attachment.target._meta.verbose_name
        add = gettext("Add a %(kind)s") % {"kind": self.kind}
        super().__init__(
            PickRow, plain=True, unique="pick", most=MOST_MOUNTS, label=attachment.label, add=add
        )

    def offer(self, rows: QuerySet[Any], form: EditorForm, key: str) -> None:
        self.rows = rows
        chosen = dict(rows.filter(pk__in=form.content[key]).values_list("pk", "name"))
        # A draft may name something that has been deleted or hidden since.
        still_there = set(map(str, chosen))
        if form.initial[key] is form.content[key]:
            form.initial[key] = [pk for pk in form.content[key] if pk in still_there]
        choices: Choices = [("", _("Choose…")), *((str(pk), name) for pk, name in chosen.items())]
        others = grouped(rows.exclude(pk__in=list(chosen)), form.user)
        self.offered = [*chosen, *(pk for _title, group in others for pk, _name in group)]
        self.form_kwargs = {"label": self.kind, "choices": choices + others}

    def describe(self, value: list[Any]) -> list[Any]:
        found = self.rows.filter(pk__in=value).values_list("pk", "name")
        names = {str(pk): name for pk, name in found}
        return [names.get(pk, gettext("(not available)")) for pk in value]
