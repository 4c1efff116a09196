"""Turns text with SillyTavern's macros into a template."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from chatsettings.core import limits as language_limits
from chatsettings.core.failures import too_long
from chatsettings.core.language.places import Place
from chatsettings.core.schema import digest
from rpstudio.transfer.core.foreign import Json
from rpstudio.transfer.core.macros.conditions import (
    remembered,
)
from rpstudio.transfer.core.macros.pieces import (
    Pieces,
    changes,
    shown,
    written,
)
from rpstudio.transfer.core.macros.reading import Reader
from rpstudio.transfer.core.macros.sources import Source
from rpstudio.transfer.core.macros.syntax import parse
from rpstudio.transfer.core.macros.variables import Variable

#: The templates of a popular add-on, which are JavaScript.
EJS = re.compile(r"<%[\s=_-]")


@dataclass
class Macros(Source):
    """Translates all the texts of one file, which share their variables."""

    _switches: dict[str, None] = field(default_factory=dict)

    def template(self, text: str, place: Place, groups: Sequence[str | None] = ()) -> str:
        """`groups` are the names of a rule's groups, in their order."""
        return _within_limit(written(self._read(text, place, groups), place))

    def template_and_statements(self, text: str, place: Place) -> tuple[str, str]:
        """For a place that cannot change state itself."""
        pieces = self._read(text, place)
        template, statements = (written(part(pieces), place) for part in (shown, changes))
        return _within_limit(template), _within_limit(statements)

    @property
    def fields(self) -> list[Json]:
        """The state that the templates so far need."""
        switch = {"type": "boolean", "visibility": "hidden"}
        return [
            *(one.as_field() for one in self.variables.values() if isinstance(one, Variable)),
            *({"id": name, "displayName": name, **switch} for name in self._switches),
        ]

    def _read(self, text: str, place: Place, groups: Sequence[str | None] = ()) -> Pieces:
        if EJS.search(_within_limit(text)):
            self.note_unknown("<% %>")
        pieces = Reader(self, place, groups).read(parse(text))
        # A prompt is written before its changes are made, as in SillyTavern.
        if place is Place.PERSONA_PROMPT or not changes(pieces):
            return pieces
        return remembered(pieces, partial(self._new_switch, digest(text, size=3)), set())

    def _new_switch(self, salt: str) -> str:
        self._switches[name := f"if_{salt}_{len(self._switches) + 1}"] = None
        return name


def _within_limit(text: str) -> str:
    if len(text) > language_limits.TEMPLATE_CHARACTERS:
        raise too_long(language_limits.TEMPLATE_CHARACTERS)
    return text
