"""SillyTavern's chat variables, as state fields."""

import re
from dataclasses import dataclass

from chatsettings.core.language.places import MATCH_NAME, PARTY_NAMES, RESERVED
from chatsettings.core.language.values import as_number
from chatsettings.core.schema import digest
from rpstudio.transfer.core.foreign import Json

TAKEN = {*RESERVED, *map(str.lower, PARTY_NAMES), "dayofweek", "messagedayofweek"}


def field_id(name: str) -> str:
    """The same for one name in every file, so that a card, its lore and its chats agree."""
    plain = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:40]
    if plain == name and name[:1].isalpha() and not (name in TAKEN or MATCH_NAME.fullmatch(name)):
        return name
    return "_".join(filter(None, ("v", plain, digest(name, size=2))))


@dataclass
class Variable:
    """Variables have no declarations, so a field's type follows from how it is used."""

    name: str
    initial: str | None = None
    counts: bool = False
    holds_numbers: bool = False
    holds_text: bool = False

    def receives(self, value: str | None, *, added: bool) -> None:
        """`value` is None when it is not known until the chat runs."""
        is_number = value is not None and as_number(value) is not None
        self.holds_numbers |= is_number
        self.holds_text |= not is_number
        self.counts |= added and (is_number or value is None)

    def as_field(self) -> Json:
        is_number = self.holds_numbers and not self.holds_text
        field = {"id": field_id(self.name), "displayName": self.name[:100]}
        default = self.initial or ("0" if self.counts else None)
        if is_number:
            return field | {"type": "number"} | _default(as_number(default))
        return field | {"type": "text"} | _default(default)


def _default(value: object) -> Json:
    return {} if value is None else {"defaultValue": value}
