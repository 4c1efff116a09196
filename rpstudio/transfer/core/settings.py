"""Chat settings: our own, and those that lore and scripts are gathered into."""

from collections.abc import Sequence
from typing import Any

from chatsettings.core.documents import (
    FIELDS,
    INJECTIONS,
    RULES,
    Document,
    parse_setting,
    read_document,
)
from chatsettings.core.linter import lint
from rpstudio.problems import Refused
from rpstudio.transfer.core.contents import Setting
from rpstudio.transfer.core.foreign import Json
from rpstudio.transfer.core.lorebooks import book_of, lore_of
from rpstudio.transfer.core.macros.translation import Macros
from rpstudio.transfer.core.macros.variables import optional_in
from rpstudio.transfer.core.names import short_name
from rpstudio.transfer.core.notes import LEFT_OUT
from rpstudio.transfer.core.reading import Reading
from rpstudio.transfer.core.scripts import rules_of


def read_setting(reading: Reading, text: str) -> Setting:
    document = read_document(text, name=reading.name)
    setting = parse_setting(document)
    reading.name = setting.name
    reading.count(document)
    reading.notes.warn(lint(setting))
    return Setting(document)


def read_lorebook(reading: Reading, data: Json | list[Any]) -> Setting:
    book = book_of(data, "", reading.notes)
    reading.name, reading.original = short_name(book.name) or reading.name, data
    macros = Macros(reading.notes, optional=optional_in(str(data)))
    document = gathered(reading.name, macros, lore_of(book, macros))
    reading.count(document)
    return Setting(document)


def read_scripts(reading: Reading, data: Json | list[Json]) -> Setting:
    scripts = data if isinstance(data, list) else [data]
    macros = Macros(reading.notes, optional=optional_in(str(data)))
    reading.original = data
    rules, faults = rules_of(scripts, macros)
    if not rules:
        raise Refused(*faults)
    reading.notes.warn(faults, LEFT_OUT)
    reading.name = short_name("; ".join(dict.fromkeys(rule["title"] for rule in rules)))
    document = gathered(reading.name, macros, {}, rules)
    reading.count(document, rules=len(scripts))
    return Setting(document)


def setting_of_scripts(reading: Reading, scripts: object, path: str) -> Document | None:
    """For those that come with a file of another kind."""
    if not (scripts and isinstance(scripts, list)):
        return None
    macros = Macros(reading.notes, optional=optional_in(str(scripts)))
    rules, faults = rules_of(scripts, macros, path)
    reading.notes.warn(faults, LEFT_OUT)
    document = gathered(reading.name, macros, {}, rules)
    reading.count(document, rules=len(scripts))
    return document


def gathered(
    name: str, macros: Macros, lore: Json, rules: Sequence[Json] = (), notes: Sequence[Json] = ()
) -> Document:
    """One checked setting. `notes` are injections that are no lore."""
    lists = {
        FIELDS: macros.fields,
        RULES: list(rules),
        INJECTIONS: [*lore.get(INJECTIONS, ()), *notes],
    }
    document = {"version": 1, "name": name, **lore, **{k: v for k, v in lists.items() if v}}
    macros.notes.warn(parse_setting(document).warnings)
    return document


def is_empty(document: Document) -> bool:
    return not any(document.get(key) for key in (FIELDS, RULES, INJECTIONS))
