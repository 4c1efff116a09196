"""Formats of our own. Anyone can write a file that claims to be one, so each is checked in full."""

from typing import TypeVar

from pydantic import ValidationError

from characters.core.presets import parse_preset
from characters.core.scenes import check_overrides
from chatsettings.core.documents import parse_setting
from chatsettings.core.schema import Part
from chatsettings.core.shapes import problems_of
from rpstudio.problems import Refused
from rpstudio.transfer.core import pictures
from rpstudio.transfer.core.contents import Account, Group, GroupDefinition, Playable
from rpstudio.transfer.core.foreign import Json
from rpstudio.transfer.core.reading import Kind, Reading
from rpstudio.transfer.core.text import from_base64, json_bytes

P = TypeVar("P", bound=Part)

SPECS: dict[str, Kind] = {"rpstudio_group": "group", "rpstudio_account": "account"}
GROUP_SUFFIX = ".group.json"


def strictly(kind: type[P], data: object, path: str) -> P:
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        raise Refused(*(problem.under(path) for problem in problems_of(error))) from None


def check(reading: Reading, playable: Playable) -> None:
    check_overrides(playable.scene)
    for document in playable.settings:
        parse_setting(document)
        reading.count(document)


def read_group(reading: Reading, given: Json) -> Group:
    definition = strictly(GroupDefinition, given.get("data"), "data")
    reading.name = definition.name
    check(reading, definition)
    avatar = from_base64(definition.avatar)
    return Group(definition, pictures.avatar(avatar) if avatar else None)


def read_account(reading: Reading, given: Json) -> Account:
    account = strictly(Account, given.get("data"), "data")
    for preset in account.presets:
        parse_preset(preset.source)
    for document in account.settings:
        parse_setting(document)
    return account


def write_ours(part: GroupDefinition | Account) -> bytes:
    spec = "rpstudio_account" if isinstance(part, Account) else "rpstudio_group"
    data = part.model_dump(mode="json", by_alias=True)
    return json_bytes({"spec": spec, "spec_version": "1.0", "data": data}, indent=2)
