"""SillyTavern's chat variables: as state fields or, where there is no state, as constants."""

import re
from dataclasses import dataclass

from chatsettings.core.language.places import MATCH_NAME, PARTY_NAMES, RESERVED, Place
from chatsettings.core.language.values import as_number, as_text
from chatsettings.core.schema import digest
from rpstudio.transfer.core.foreign import Json
from rpstudio.transfer.core.macros.pieces import (
    Change,
    Code,
    Pieces,
    formula,
    named,
    plain,
    value,
)

TAKEN = {*RESERVED, *map(str.lower, PARTY_NAMES), "dayofweek", "messagedayofweek"}
#: The macros to which a variable that is not set differs from one that is 0.
ASKS_IF_SET = re.compile(
    r"\{\{\s*+(?:[.$]\s*+([\w-]++)\s*+\?\?"
    r"|(?:(?:has|delete|flush)(?:global)?var|(?:global)?varexists)[\s:]++([^{}]*+)\}\})",
    re.IGNORECASE,
)


def field_id(name: str) -> str:
    """The same for one name in every file, so that a card, its lore and its chats agree."""
    bare = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:40]
    if bare == name and name[:1].isalpha() and not (name in TAKEN or MATCH_NAME.fullmatch(name)):
        return name
    return "_".join(filter(None, ("v", bare, digest(name, size=2))))


def optional_in(source: str) -> set[str]:
    """The variables that have to start with no value, since the file asks whether they have one."""
    return {"".join(names).strip() for names in ASKS_IF_SET.findall(source)}


@dataclass
class Variable:
    """Variables have no declarations, so a field's type follows from how it is used."""

    name: str
    is_optional: bool = False
    initial: str | None = None
    counts: bool = False
    holds_numbers: bool = False
    holds_text: bool = False

    def __post_init__(self) -> None:
        self.id = field_id(self.name)

    def get(self) -> Pieces:
        return [named(self.id)]

    def as_amount(self) -> Pieces:
        self.counts = True
        return [Code(f"{self._summand}+0", "")] if self.is_optional else self.get()

    def exists(self) -> Pieces:
        return [formula(f"{self.id} != null", is_test=True)]

    def start_at(self, text: str) -> None:
        self._receives([text])
        self.initial = text.strip()

    def set(self, given: Pieces, place: Place) -> Pieces:
        self._receives(given)
        return [Change(self.id, value(given, place))]

    def add(self, given: Pieces, place: Place) -> Pieces:
        self.counts |= self._receives(given) or plain(given) is None
        return [Change(self.id, f"{self._summand}+{value(given, place)}")]

    def delete(self) -> Pieces:
        return [Change(self.id, "null")]

    def as_field(self) -> Json:
        is_number = self.holds_numbers and not self.holds_text
        default = self.initial or ("0" if self.counts and not self.is_optional else None)
        start = as_number(default) if is_number else default
        return {
            "id": self.id,
            "displayName": self.name[:100],
            "type": "number" if is_number else "text",
            **({} if start is None else {"defaultValue": start}),
        }

    @property
    def _summand(self) -> str:
        """A sum with null fails, and one with empty text does not."""
        return f'""+{self.id}' if self.is_optional else self.id

    def _receives(self, given: Pieces) -> bool:
        is_number = as_number(plain(given)) is not None
        self.holds_numbers |= is_number
        self.holds_text |= not is_number
        return is_number


@dataclass
class Constant:
    """A variable that is worked out here and now."""

    pieces: Pieces | None = None

    def get(self) -> Pieces:
        return self.pieces or []

    as_amount = get

    def exists(self) -> Pieces:
        return [as_text(self.pieces is not None)]

    def set(self, given: Pieces, place: Place) -> Pieces:
        self.pieces = given
        return []

    def add(self, given: Pieces, place: Place) -> Pieces:
        one, other = as_number(plain(self.get())), as_number(plain(given))
        if one is None or other is None:
            return self.set(self.get() + given, place)
        return self.set([as_text(one + other)], place)

    def delete(self) -> Pieces:
        self.pieces = None
        return []
