"""A form for one layer of a scene. It needs no script, so it suits any page."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from characters.core.frontmatter.fields import COMMAS
from characters.core.scenes import OPTIONS, Layer, Option, check_overrides, origins, patched
from characters.option_fields import field_for, typed, worded
from rpstudio.problems import Refused

SOURCES = {
    None: _("the default"),
    "site": _("the site"),
    "persona": _("the persona"),
    "group": _("the group"),
}
ENGINES = ("context.engine", "toolcall.engine")


@dataclass(frozen=True)
class Row:
    field: forms.BoundField
    #: What applies while the field is left empty, and where that comes from.
    inherited: str
    source: str
    is_set: bool


@dataclass(frozen=True)
class Section:
    title: str
    rows: list[Row]

    @property
    def set_here(self) -> int:
        return sum(row.is_set for row in self.rows)

    @property
    def has_errors(self) -> bool:
        return any(row.field.errors for row in self.rows)


def shared_options(option: Option) -> bool:
    return not option.personal


class SceneForm(forms.Form):
    """Edits `layer`, which lies on those `beneath` it. An empty field inherits.

    Options that `offers` turns down are not shown, and keep what the layer says of them.
    `models` are the references and labels that an option which names a model may choose from.
    Show it with the template characters/scene_form.html, and read `cleaned_layer`.
    """

    use_required_attribute = False
    cleaned_layer: dict[str, Any]

    def __init__(
        self,
        data: Any = None,
        *,
        layer: Layer | None,
        beneath: Mapping[str, Layer | None],
        offers: Callable[[Option], bool] = shared_options,
        models: Mapping[str, str] | None = None,
        prefix: str = "scene",
    ) -> None:
        super().__init__(data, prefix=prefix)
        self.layer, self.beneath = layer, beneath
        self.inherited = origins({**beneath, "here": None})
        self.own = {
            path: origin.value
            for path, origin in origins({**beneath, "here": layer}).items()
            if origin.layer == "here"
        }
        for path, option in OPTIONS.items():
            if offers(option):
                own = self.own.get(path)
                self.fields[path] = field_for(option, self.inherited[path].value, own, models or {})
                self.initial[path] = typed(option, own)

    def clean(self) -> None:
        changes = {
            path: self.cleaned_data.get(path) if str(self[path].data or "").strip() else None
            for path in self.changed_data
        }
        changes |= self._paired_engine(changes)
        if "plugins" in changes:
            changes["plugins"] = self._switches(changes["plugins"] or "")
        try:
            self.cleaned_layer = check_overrides(
                patched(self.layer, changes), self.beneath.values()
            )
        except Refused as refusal:
            self.add_refusal(refusal)

    def add_refusal(self, refusal: Refused) -> None:
        """Each problem shows beside its option, if that option is offered."""
        for problem in refusal.problems:
            field = problem.path if problem.path in self.fields else None
            self.add_error(field, problem.message(gettext))

    def _paired_engine(self, changes: dict[str, Any]) -> dict[str, str | None]:
        """The narrative engines work only together, so choosing or leaving one does both."""
        changed = [path for path in ENGINES if path in changes]
        if len(changed) != 1:
            return {}
        [one], [other] = changed, {*ENGINES} - {*changed}
        chosen = changes[one] or self.inherited[one].value
        beside = self.own.get(other, self.inherited[other].value)
        return {other: changes[one]} if (chosen == "narrative") != (beside == "narrative") else {}

    def _switches(self, names: str) -> dict[str, bool | None]:
        were_off = {name: None for name, on in self.own.get("plugins", {}).items() if not on}
        return were_off | {name.strip(): False for name in COMMAS.split(names) if name.strip()}

    def sections(self) -> Iterator[Section]:
        for title, paths in groupby(self.fields, lambda path: OPTIONS[path].section):
            yield Section(gettext(title), [self._row(path) for path in paths])

    def _row(self, path: str) -> Row:
        field, origin = self[path], self.inherited[path]
        inherited = worded(OPTIONS[path], origin.value)
        return Row(field, inherited, str(SOURCES[origin.layer]), field.value() not in (None, ""))
