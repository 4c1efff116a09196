"""From pasted text to a document, and from a document to a checked `Setting`."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import chain, islice
from typing import Any

from chatsettings.core import checks, limits
from chatsettings.core.entries import ReadEntry, read_entry
from chatsettings.core.failures import excerpt, too_long
from chatsettings.core.schema import Injection, Part, Rule, Setting, StateField, keys_of
from chatsettings.core.shapes import LIST, OBJECT, read_json, read_part, unstorable
from rpstudio.problems import Problem, Refused, refuse_errors
from rpstudio.problems import gettext_noop as _

Document = dict[str, Any]

FIELDS, RULES, INJECTIONS = "stateFieldDefinitions", "regexEntries", "promptInjectionEntries"
LISTS: dict[str, tuple[type[Part], int]] = {
    FIELDS: (StateField, limits.FIELDS),
    RULES: (Rule, limits.RULES),
    INJECTIONS: (Injection, limits.INJECTIONS),
}
#: A key that tells which list a bare array is.
TELLTALES = {"displayName": FIELDS, "search": RULES, "template": INJECTIONS}


def read_document(text: str, *, name: str = "") -> Document:
    """Read a whole setting or a partial list, bare or in code fences. `parse_setting` checks it.

    With `name`, a partial list becomes a setting of that name. Several fenced pieces are merged.
    """
    pieces = [_as_document(piece) for piece in read_json(text)]
    document = reduce(merge, pieces)
    if name and all(map(is_partial, pieces)):
        return {**document, "name": name}
    return document


def named(document: Document, name: str = "") -> Document:
    """For checking a setting that is still being written, and may have no name yet."""
    return {**document, "name": document.get("name") or name or "Untitled"}


def is_partial(document: Mapping[str, Any]) -> bool:
    return "name" not in document and sum(key in document for key in LISTS) == 1


def merge(document: Mapping[str, Any], addition: Mapping[str, Any]) -> Document:
    """Add a partial list. An entry replaces the one with its id or title, or else goes last."""
    merged = {**addition, **document}
    if addition.get("version", 1) != 1:
        merged["version"] = addition["version"]
    for key in LISTS.keys() & addition.keys():
        entries, added = document.get(key) or [], addition[key] or []
        if not isinstance(entries, list) or not isinstance(added, list):
            raise Refused(Problem("value.invalid", LIST, path=key))
        merged[key] = entries = list(entries)
        places: dict[str, deque[int]] = defaultdict(deque)
        for index, entry in enumerate(entries):
            places[label_of(entry)].append(index)
        for entry in added:
            if label_of(entry) and (taken := places[label_of(entry)]):
                entries[taken.popleft()] = entry
            else:
                entries.append(entry)
    return merged


def parse_setting(document: Mapping[str, Any]) -> Setting:
    """Raises `Refused` with every problem at once. Warnings alone are left on the result."""
    if not isinstance(document, dict):
        raise Refused(Problem("value.invalid", OBJECT))
    refuse_errors(islice(unstorable(document), limits.PROBLEMS))
    if _characters(document) > limits.DOCUMENT_CHARACTERS:
        raise Refused(too_long(limits.DOCUMENT_CHARACTERS).problem)

    lists = {key: document[key] for key in LISTS if isinstance(document.get(key), list)}
    refuse_errors(_too_many(lists))
    read = _read_entries(lists)
    parts = {key: [entry.part for entry in read[key]] for key in read}
    setting, misshapen = read_part(Setting, {**document, **parts})
    fields = frozenset(field.id for field in setting.fields)

    def of_entries(severity: str) -> Iterator[Problem]:
        for key, entries in read.items():
            for index, entry in enumerate(entries):
                if found := entry.problems(severity, fields):
                    yield from checks.about(entry.part, f"{key}[{index}]", found)

    errors = chain(misshapen, _repeated_ids(setting), of_entries("error"))
    warnings = chain(checks.warnings(setting, fields), of_entries("warning"))
    problems = [*islice(errors, limits.PROBLEMS), *islice(warnings, limits.PROBLEMS)]
    setting.warnings.extend(refuse_errors(problems))
    return setting


def _read_entries(lists: Mapping[str, list[object]]) -> dict[str, list[ReadEntry]]:
    read: dict[str, list[ReadEntry]] = {key: [] for key in lists}
    pieces = 0
    for key, entries in lists.items():
        for data in entries:
            read[key].append(entry := read_entry(LISTS[key][0], data))
            if (pieces := pieces + entry.pieces) > (limit := limits.SETTING_PIECES):
                wording = _(
                    "The patterns, tags and keywords come to over %(limit)s pieces. Use fewer."
                )
                raise Refused(Problem("setting.too-large", wording, {"limit": limit}))
    return read


def write_document(document: Mapping[str, Any]) -> str:
    """JSON with the known keys in their usual order, which a database does not keep."""
    ordered = _in_order(Setting, document)
    for key, (kind, _limit) in LISTS.items():
        if isinstance(entries := ordered.get(key), list):
            ordered[key] = [_in_order(kind, e) if isinstance(e, dict) else e for e in entries]
    return json.dumps(ordered, ensure_ascii=False, indent=2)


def entries_of(setting: Setting) -> Iterator[tuple[str, Part]]:
    """Each field, rule and injection, with its path."""
    lists = {FIELDS: setting.fields, RULES: setting.rules, INJECTIONS: setting.injections}
    for key, parts in lists.items():
        yield from ((f"{key}[{index}]", part) for index, part in enumerate(parts))


def _in_order(kind: type[Part], data: Mapping[str, Any]) -> Document:
    return {key: data[key] for key in keys_of(kind).values() if key in data} | dict(data)


def _as_document(piece: object) -> Document:
    if isinstance(piece, list) and piece and isinstance(piece[0], dict):
        for telltale, key in TELLTALES.items():
            if telltale in piece[0]:
                return {"version": 1, key: piece}
    if not isinstance(piece, dict):
        raise Refused(Problem("value.invalid", OBJECT))
    return piece


def label_of(entry: object) -> str:
    return str(entry.get("title", entry.get("id", ""))) if isinstance(entry, dict) else ""


def _characters(value: object) -> int:
    if isinstance(value, dict | list):
        return 1 + sum(map(_characters, value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str) else 1


def _too_many(lists: Mapping[str, list[object]]) -> Iterator[Problem]:
    for key, entries in lists.items():
        if len(entries) > (limit := LISTS[key][1]):
            wording = _("This list can hold %(limit)s entries at most.")
            yield Problem("setting.too-many", wording, {"limit": limit}, path=key)


def _repeated_ids(setting: Setting) -> Iterator[Problem]:
    seen = set()
    for index, field in enumerate(setting.fields):
        if field.id in seen and checks.ID.fullmatch(field.id):
            wording = _("An earlier field already has the id %(id)s.")
            blanks = {"id": excerpt(field.id)}
            yield Problem("field.repeated-id", wording, blanks, path=f"{FIELDS}[{index}].id")
        seen.add(field.id)
