"""Tells the many kinds of JSON file apart."""

from collections.abc import Callable, Iterator
from typing import Any

from chatsettings.core.documents import LISTS, TELLTALES
from chatsettings.core.shapes import unstorable
from rpstudio.problems import refuse_errors
from rpstudio.transfer.core import backups, chats, ours, settings
from rpstudio.transfer.core.cards import is_card
from rpstudio.transfer.core.characters import read_card
from rpstudio.transfer.core.completions import is_completion_preset, read_completion_preset
from rpstudio.transfer.core.contents import Content
from rpstudio.transfer.core.lorebooks import is_lorebook
from rpstudio.transfer.core.reading import Kind, Reading
from rpstudio.transfer.core.text import unrecognised


def read_json_file(reading: Reading, text: str, data: Any) -> Content:
    reading.kind = kind = next(_kinds(data), None)
    if kind is None:
        raise unrecognised()
    if kind == "chat-setting":
        return settings.read_setting(reading, text)
    if kind == "chat":
        return chats.read_chat(reading, enumerate(data if isinstance(data, list) else [data], 1))
    refuse_errors(unstorable(data))
    is_foreign = kind in TAVERN_READERS and data.get("spec") not in tuple(ours.SPECS)
    return (TAVERN_READERS if is_foreign else JSON_READERS)[kind](reading, data)


JSON_READERS: dict[Kind, Callable[[Reading, Any], Content]] = {
    "card": read_card,
    "group": ours.read_group,
    "account": ours.read_account,
    "lorebook": settings.read_lorebook,
    "regex": settings.read_scripts,
    "completion-preset": read_completion_preset,
}
#: For the kinds that we have a format of our own for, too.
TAVERN_READERS: dict[Kind, Callable[[Reading, Any], Content]] = {
    "group": backups.read_group,
    "account": backups.read_settings,
}


def _kinds(data: Any) -> Iterator[Kind]:
    """The surest signs first."""
    first = data[0] if isinstance(data, list) and data else data
    if not isinstance(first, dict):
        return
    if first is data and (kind := ours.SPECS.get(str(data.get("spec")))):
        yield kind
    if first is data and backups.is_group(data):
        yield "group"
    if first is data and backups.is_settings(data):
        yield "account"
    if first.keys() & {"findRegex", "scriptName"}:
        yield "regex"
    if chats.is_chat_line(first):
        yield "chat"
    if first is data:
        yield from _kinds_of_object(first)
    elif first.keys() & TELLTALES.keys():
        yield "chat-setting"
    elif "content" in first and first.keys() & {"key", "keys", "keywords"}:
        yield "lorebook"


def _kinds_of_object(data: dict[str, Any]) -> Iterator[Kind]:
    if data.keys() & LISTS.keys():
        yield "chat-setting"
    if is_lorebook(data):
        yield "lorebook"
    if is_completion_preset(data):
        yield "completion-preset"
    if is_card(data):
        yield "card"
    if data.keys() == {"version", "name"}:
        yield "chat-setting"
