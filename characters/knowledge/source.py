"""A base's source tab: its name and entries as JSON."""

import json
from typing import Any, NamedTuple

from django import forms
from django.utils.translation import gettext_lazy as _

from characters.knowledge.documents import MAX_CHARACTERS
from characters.knowledge.models import MAX_ENTRY_CHARACTERS, KnowledgeBase, KnowledgeEntry
from characters.studio.source import WithSource, read_object
from rpstudio.problems import Problem, Refused, gettext_noop
from rpstudio.studio.forms import Text, invalid
from rpstudio.studio.live import LiveText
from rpstudio.studio.models import Content

#: Of entries' text. The entries that do not fit are listed without theirs.
SHOWN_CHARACTERS = 300_000
MOST_CHANGED = 5_000

_LENGTHS = {"title": 200, "text": MAX_ENTRY_CHARACTERS}
_WORDING = {
    "shape": gettext_noop("The source needs a “name” and a list of “entries”."),
    "entry": gettext_noop("Entry %(number)s needs a “title” and a “text”."),
    "repeated": gettext_noop("Entry %(number)s has the id of an earlier one. Take its id out."),
    "long": gettext_noop("The “%(key)s” of entry %(number)s is over %(limit)s characters."),
    "much": gettext_noop(
        "One save can change %(entries)s entries and %(characters)s characters at most."
    ),
}


class Changes(NamedTuple):
    saving: list[KnowledgeEntry]
    deleting: list[int]
    extras: Content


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
        source = read_object(edited) if edited else _source_of(self.instance)
        source["name"] = self.cleaned_data.get("name", "")
        return json.dumps(source, ensure_ascii=False, indent=2)

    def values_from_source(self, data: Any) -> dict[str, list[str]]:
        source = read_object(text := data.get("json", ""))
        _changes(self.instance, source)
        return {"name": [source["name"]], "edited": [text], "json_is_newer": [""]}

    def clean_edited(self) -> Changes:
        try:
            if text := self.cleaned_data["edited"]:
                return _changes(self.instance, read_object(text))
        except Refused as refusal:
            self.add_error("json", invalid(refusal.problems))
        return Changes([], [], self.instance.extras)


def _source_of(base: KnowledgeBase) -> Content:
    listed, room = [], SHOWN_CHARACTERS
    for entry in base.entries.iterator(chunk_size=50):
        listed.append({"id": entry.pk, **entry.as_source()})
        if len(entry.text) <= room:
            room -= len(entry.text)
        else:
            del listed[-1]["text"]
    return {"name": base.name, **base.extras, "entries": listed}


def _changes(base: KnowledgeBase, source: Content) -> Changes:
    if not (isinstance(source.get("name"), str) and isinstance(source.get("entries"), list)):
        raise _refusal("shape")
    unlisted, listed, changed = base.entries.in_bulk(), set(), []
    for number, given in enumerate(source["entries"], 1):
        if not isinstance(given, dict):
            raise _refusal("entry", number=number)
        # An id from another base, or from another program, makes a new entry here.
        pk = given["id"] if type(given.get("id")) is int else None
        if pk in listed:
            raise _refusal("repeated", number=number)
        if old := unlisted.pop(pk, None):
            listed.add(pk)
        before = old.content() if old else {}
        content = {key: given.get(key, before.get(key)) for key in _LENGTHS}
        content["extras"] = _without(given, "id", *_LENGTHS)
        if content != before:
            _check(content, number)
            changed.append(KnowledgeEntry(pk=pk if old else None, **content))
    if len(changed) > MOST_CHANGED or sum(len(entry.text) for entry in changed) > MAX_CHARACTERS:
        raise _refusal("much", entries=MOST_CHANGED, characters=MAX_CHARACTERS)
    return Changes(changed, list(unlisted), _without(source, "name", "entries"))


def _without(given: Content, *known: str) -> Content:
    return {key: value for key, value in given.items() if key not in known}


def _check(entry: Content, number: int) -> None:
    if not (all(isinstance(entry[key], str) for key in _LENGTHS) and entry["title"].strip()):
        raise _refusal("entry", number=number)
    for key, limit in _LENGTHS.items():
        if len(entry[key]) > limit:
            raise _refusal("long", key=key, number=number, limit=limit)


def _refusal(code: str, **blanks: Any) -> Refused:
    return Refused(Problem(f"knowledge.source-{code}", _WORDING[code], blanks))
