"""From pasted text to a document, and from a document to a checked `Setting`."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import accumulate, islice
from typing import Any

from chatsettings.core import checks, limits
from chatsettings.core.failures import Failure, excerpt, too_long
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
    read = {key: [read_part(LISTS[key][0], one) for one in lists[key]] for key in lists}
    setting, misshapen = read_part(
        Setting, {**document, **{key: [part for part, _faults in read[key]] for key in read}}
    )
    entries = [(f"{k}[{i}]", *entry) for k in read for i, entry in enumerate(read[k])]
    if any(total > limits.SETTING_PIECES for total in accumulate(_pieces(setting))):
        wording = _("The patterns, tags and keywords come to over %(limit)s pieces. Use fewer.")
        raise Refused(Problem("setting.too-large", wording, {"limit": limits.SETTING_PIECES}))
    fields = {field.id for field in setting.fields}

    def errors() -> Iterator[Problem]:
        yield from misshapen
        yield from _repeated_ids(setting)
        for path, part, faults in entries:
            wrong = {fault.path for fault in faults}
            if None not in wrong:
                faults = [*faults, *(p for p in checks.errors(part, fields) if p.path not in wrong)]
            yield from checks.about(part, path, faults)

    def warnings() -> Iterator[Problem]:
        yield from checks.warnings(setting, fields)
        for path, part, _faults in entries:
            yield from checks.about(part, path, checks.warnings(part, fields))

    problems = [*islice(errors(), limits.PROBLEMS), *islice(warnings(), limits.PROBLEMS)]
    setting.warnings.extend(refuse_errors(problems))
    return setting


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


def _pieces(setting: Setting) -> Iterator[int]:
    """The size of each thing as it is compiled. The caller stops the work by not reading on."""
    for part in setting.rules_and_injections:
        yield from (template.size for _key, template, _place in checks.templates_of(part))
        if isinstance(part, Injection):
            keys = (*(part.keys or ()), *part.secondary_keys)
            yield sum(len(key) if "/" in key else 1 for key in keys)
            yield sum(key.pattern.size for key in (*part.primary, *part.secondary) if key.pattern)
        try:
            test = part.pattern if isinstance(part, Rule) else part.test
        except Failure:
            yield len(part.search if isinstance(part, Rule) else part.condition)
        else:
            yield test.size if test else 0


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
