"""A base's source tab: its name and entries as JSON."""

import json
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from characters.knowledge.documents import MAX_CHARACTERS
from characters.knowledge.models import MAX_ENTRY_CHARACTERS, KnowledgeBase, KnowledgeEntry
from characters.studio.source import WithSource, read_object
from rpstudio.problems import Problem, Refused, gettext_noop
from rpstudio.studio.forms import Text, invalid
from rpstudio.studio.live import LiveText

#: Of entries' text. The entries that do not fit are listed without theirs.
SHOWN_CHARACTERS = 300_000
MOST_CHANGED = 5_000

_LENGTHS = {"title": 200, "text": MAX_ENTRY_CHARACTERS}
_WORDING = {
    "shape": gettext_noop("The source needs a “name” and a list of “entries”, and nothing else."),
    "entry": gettext_noop(
        "Entry %(number)s needs a “title” and a “text”. Its only other key can be a whole “id”."
    ),
    "repeated": gettext_noop("Entry %(number)s has the id of an earlier one. Take its id out."),
    "long": gettext_noop("The “%(key)s” of entry %(number)s is over %(limit)s characters."),
    "much": gettext_noop(
        "One save can change %(entries)s entries and %(characters)s characters at most."
    ),
}


class BaseForm(WithSource):
    json = Text(
        label=_("JSON"),
        required=False,
        widget=LiveText("json", {"rows": 16}),
        help_text=_(
            "An entry without an id is new, and one that you take out is deleted. "
            "In a large base some are listed without their text, and keep it."
        ),
    )
    #: The source as it was last edited, until it is saved. Empty if it was left alone.
    edited = forms.CharField(label=_("JSON"), required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, instance: KnowledgeBase | None = None, **kwargs: Any) -> None:
        # The revision rises with a change to any entry, too.
        self._version = str(instance and instance.revision)
        super().__init__(*args, instance=instance, **kwargs)

    def as_source(self) -> str:
        edited = self.data.get("edited")
        entries = read_object(edited)["entries"] if edited else _listed(self.instance)
        source = {"name": self.cleaned_data.get("name", ""), "entries": entries}
        return json.dumps(source, ensure_ascii=False, indent=2)

    def values_from_source(self, data: Any) -> dict[str, list[str]]:
        source = read_object(text := data.get("json", ""))
        _changes(self.instance, source)
        return {"name": [source["name"]], "edited": [text], "json_is_newer": [""]}

    def clean_edited(self) -> tuple[list[KnowledgeEntry], list[int]]:
        text = self.cleaned_data["edited"]
        try:
            return _changes(self.instance, read_object(text)) if text else ([], [])
        except Refused as refusal:
            self.add_error("json", invalid(refusal.problems))
            return [], []


def _listed(base: KnowledgeBase) -> list[dict[str, Any]]:
    listed, room = [], SHOWN_CHARACTERS
    for entry in base.entries.iterator(chunk_size=50):
        listed.append({"id": entry.pk, "title": entry.title})
        if len(entry.text) <= room:
            listed[-1]["text"] = entry.text
            room -= len(entry.text)
    return listed


def _changes(base: KnowledgeBase, source: dict[str, Any]) -> tuple[list[KnowledgeEntry], list[int]]:
    """The entries to save, and the ids of those to delete."""
    if {key: type(value) for key, value in source.items()} != {"name": str, "entries": list}:
        raise _refusal("shape")
    rows = base.entries.values("id", "title", "text")
    unlisted, listed, changed = {row["id"]: dict(row) for row in rows}, set(), []
    for number, given in enumerate(source["entries"], 1):
        if not isinstance(given, dict) or type(given.get("id", 0)) is not int:
            raise _refusal("entry", number=number)
        if given.get("id") in listed:
            raise _refusal("repeated", number=number)
        # An id from another base makes a new entry here.
        old = unlisted.pop(given.pop("id", 0), {})
        if old:
            listed.add(old["id"])
        if not old or old | given != old:
            _check({key: old.get(key) for key in _LENGTHS} | given, number)
            changed.append(KnowledgeEntry(**old | given))
    if len(changed) > MOST_CHANGED or sum(len(entry.text) for entry in changed) > MAX_CHARACTERS:
        raise _refusal("much", entries=MOST_CHANGED, characters=MAX_CHARACTERS)
    return changed, list(unlisted)


def _check(entry: dict[str, Any], number: int) -> None:
    shape = {key: type(value) for key, value in entry.items()}
    if shape != dict.fromkeys(_LENGTHS, str) or not entry["title"].strip():
        raise _refusal("entry", number=number)
    for key, limit in _LENGTHS.items():
        if len(entry[key]) > limit:
            raise _refusal("long", key=key, number=number, limit=limit)


def _refusal(code: str, **blanks: Any) -> Refused:
    return Refused(Problem(f"knowledge.source-{code}", _WORDING[code], blanks))
