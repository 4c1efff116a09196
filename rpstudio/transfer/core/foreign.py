"""The base of other programs' records, which are read as loosely as those programs read them."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Self, TypeVar
from unicodedata import normalize

from pydantic import AfterValidator, BeforeValidator, ConfigDict
from pydantic.alias_generators import to_snake

from chatsettings.core.conditions import split_keys
from chatsettings.core.schema import Part
from chatsettings.core.shapes import read_part
from rpstudio.problems import Refused
from rpstudio.problems import gettext_noop as _
from rpstudio.transfer.core.notes import LEFT_OUT, Notes
from rpstudio.transfer.core.text import plain_lines

T = TypeVar("T")
Json = dict[str, Any]

ABSENT: tuple[object, ...] = (None, "", [])

_snake = lru_cache(maxsize=1024)(to_snake)


def _listed(value: object) -> list[object]:
    return [one for one in value if one is not None] if isinstance(value, list) else [value]


def _words(value: object) -> list[object]:
    """Composed, as keyboards type them and as macOS does not always save them."""
    words = split_keys(value) if isinstance(value, str) else _listed(value)
    return [normalize("NFC", one).strip() if isinstance(one, str) else one for one in words]


def keyword(value: object) -> object:
    """One of a few fixed words, however it was typed."""
    return normalize("NFKC", value).strip().casefold() if isinstance(value, str) else value


Text = Annotated[str, AfterValidator(plain_lines)]
#: A list, or one item where a list belongs.
Several = Annotated[list[T], BeforeValidator(_listed)]
#: A list, or one text with commas in it.
Words = Annotated[list[str], BeforeValidator(_words)]
Keyword = Annotated[str, BeforeValidator(keyword)]


class Foreign(Part):
    """Keys may be in either case style. Null, empty text and an empty list mean no value."""

    model_config = ConfigDict(alias_generator=None)

    #: Other spellings of keys, in snake case. The field's own name wins over them.
    synonyms: ClassVar[Mapping[str, str]] = {}
    #: Keys that are another program's bookkeeping, and no loss to anyone.
    idle: ClassVar[frozenset[str]] = frozenset()

    @classmethod
    def read(cls, data: object, path: str = "", notes: Notes | None = None) -> Self:
        """With `notes`, a value that makes no sense is noted and left out. Without, it refuses."""
        part, problems = read_part(cls, cls.respelled(data) if isinstance(data, dict) else data)
        problems = [problem.under(path) if path else problem for problem in problems]
        if notes is not None:
            notes.warn(problems, LEFT_OUT)
        elif problems:
            raise Refused(*problems)
        return part

    @classmethod
    def respelled(cls, data: Json) -> Json:
        given = {_snake(key[:80]): value for key, value in data.items() if value not in ABSENT}
        others = {cls.synonyms[key]: given.pop(key) for key in cls.synonyms if key in given}
        return others | given

    def unread(self) -> Iterator[str]:
        """The keys that say something, and that nothing here has a use for."""
        extra = self.model_extra or {}
        return (key for key, value in extra.items() if key not in self.idle and _says(value))

    def note_unread(self, notes: Notes) -> None:
        for key in self.unread():
            wording = _("These fields do nothing here, and stay with the original: %(names)s.")
            notes.left_out("field", wording, key)


def _says(value: object) -> bool:
    if isinstance(value, dict):
        return any(one not in (None, False, "", [], {}) for one in value.values())
    return bool(value)
