"""The shape of a chat setting's JSON. Each part compiles its own source, once, when asked."""

import json
from functools import cache, cached_property
from hashlib import blake2b
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator
from pydantic.alias_generators import to_camel

from chatsettings.core.conditions import Key, Terms, parse_terms, split_keys
from chatsettings.core.failures import Failure
from chatsettings.core.language.places import PARTY_NAMES, Place
from chatsettings.core.language.templates import Template
from chatsettings.core.language.values import Domain, Value, ValueType
from chatsettings.core.patterns.matching import Pattern, with_names
from rpstudio.problems import Problem

Source = Literal["user", "character", "system"]
Channel = Literal["user", "character", "system", "speech"]
Count = Annotated[int, Field(ge=0, le=10**9)]
Number = Annotated[float, Field(gt=-1e300, lt=1e300)]
Filled = Annotated[str, Field(pattern=r"\S")]

#: The names that `namesInSearch` fills in, with stand-ins for checking the pattern.
SEARCH_NAMES = dict.fromkeys(map(str.lower, (*PARTY_NAMES, "SenderName")), "name")
#: What an entry takes in memory besides its text, in characters, for caches to go by.
ENTRY_WEIGHT = 1_000


def digest(*parts: object, size: int = 6) -> str:
    return blake2b(json.dumps(parts, default=str).encode(), digest_size=size).hexdigest()


class Part(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, extra="allow", frozen=True, coerce_numbers_to_str=True
    )

    #: What takes the place of a required value that is wrong, so that the rest can be checked.
    stand_ins: ClassVar[dict[str, object]] = {}

    @model_validator(mode="before")
    @classmethod
    def without_nulls(cls, data: Any) -> Any:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data


@cache
def keys_of(kind: type[Part]) -> dict[str, str]:
    """Each attribute's key in JSON."""
    return {name: field.alias or name for name, field in kind.model_fields.items()}


class StateField(Part):
    stand_ins = {"id": "_", "displayName": "_", "type": "text"}

    id: str
    display_name: Filled
    type: ValueType
    visibility: Literal["visible", "hidden"] = "visible"
    description: str = ""
    enum_options: tuple[str, ...] = ()
    min_value: Number | None = None
    max_value: Number | None = None
    default_value: Any = None

    @property
    def label(self) -> str:
        return self.display_name

    @cached_property
    def domain(self) -> Domain:
        return Domain(self.type, self.min_value, self.max_value, self.enum_options)

    @cached_property
    def default(self) -> Value:
        return self.fit_or(self.default_value, None)

    def fit_or(self, value: object, otherwise: Value) -> Value:
        try:
            return self.domain.fit(value)
        except Failure:
            return otherwise


class Rule(Part):
    stand_ins = {"title": "", "search": "_", "replace": ""}

    title: str
    search: Annotated[str, Field(min_length=1)]
    replace: str
    source_type: Source = "character"
    target_channels: tuple[Channel, ...] = ("user", "character")
    escape_newline_only: bool = False
    enabled: bool = True
    case_sensitive: bool = False
    is_global: bool = Field(True, alias="global")

    # Beyond the plain format.
    dot_all: bool = False
    multi_line: bool = False
    unicode: bool = False
    min_depth: Count = 0
    max_depth: Count | None = None
    trim_strings: tuple[str, ...] = ()
    names_in_search: bool = False
    #: It was a script that rewrote messages for good, so history from elsewhere is past it.
    skips_imported: bool = False

    @property
    def flags(self) -> str:
        switches = (not self.case_sensitive, self.multi_line, self.dot_all, self.unicode)
        return "".join(flag for flag, on in zip("imsu", switches, strict=True) if on)

    @cached_property
    def pattern(self) -> Pattern:
        if self.names_in_search:
            return with_names(self.search, self.flags, SEARCH_NAMES)
        return Pattern(self.search, self.flags)

    @cached_property
    def template(self) -> Template:
        return Place.RULE.read(self.replace, escaped_newlines_only=self.escape_newline_only)

    def reaches(self, depth: int) -> bool:
        return self.min_depth <= depth and (self.max_depth is None or depth <= self.max_depth)


class Injection(Part):
    stand_ins = {"title": "", "template": ""}

    title: str
    enabled: bool = True
    depth: Count = 0
    condition_type: Literal["none", "plainText", "regex"] = "none"
    source_types: tuple[Source, ...] = ("user", "character", "system")
    recent_round_count: int = 8
    condition: str = ""
    source: str = Field(alias="template")
    regex_case_sensitive: bool = False

    # Beyond the plain format.
    keys: tuple[str, ...] | None = None
    secondary_keys: tuple[str, ...] = ()
    secondary_logic: Literal["any", "notAll", "none", "all"] = "any"
    keys_case_sensitive: bool = False
    whole_words: bool = False
    scan_depth: Count | None = None
    probability: Annotated[float, Field(ge=0, le=100)] = 100
    sticky: Count = 0
    cooldown: Count = 0
    delay: Count = 0
    groups: tuple[str, ...] = ()
    group_weight: Annotated[float, Field(ge=0, le=10**9)] = 100
    group_override: bool = False
    use_group_scoring: bool = False
    exclude_recursion: bool = False
    prevent_recursion: bool = False
    delay_until_recursion: bool = False
    order: Number = 100
    ignore_budget: bool = False
    on_use: str = ""

    @field_validator("keys", "secondary_keys", "groups", mode="before")
    @classmethod
    def typed_with_commas(cls, value: object) -> object:
        return split_keys(value) if isinstance(value, str) else value

    @property
    def place(self) -> Place:
        return Place.REGEX_INJECTION if self.condition_type == "regex" else Place.INJECTION

    @property
    def flags(self) -> str:
        return "" if self.regex_case_sensitive else "i"

    @cached_property
    def template(self) -> Template:
        return self.place.read(self.source)

    @cached_property
    def statements(self) -> Template | None:
        return Place.ON_USE.read(self.on_use) if self.on_use else None

    @cached_property
    def test(self) -> Pattern | Terms | None:
        if self.condition_type == "regex":
            return Pattern(self.condition, self.flags)
        return parse_terms(self.condition) if self.condition_type == "plainText" else None

    @cached_property
    def primary(self) -> list[Key]:
        return self._keys(self.keys or ())

    @cached_property
    def secondary(self) -> list[Key]:
        return self._keys(self.secondary_keys)

    @cached_property
    def needles(self) -> frozenset[str]:
        """Case-folded texts of which the chat must hold one. Empty if it can fire without any."""
        keys, test = self.primary, self.test
        if keys and all(key.needles for key in keys):
            return frozenset().union(*(key.needles for key in keys))
        if isinstance(test, Terms):
            return frozenset(() if test.hold_in("") else test)
        return test.needles if test else frozenset()

    def _keys(self, written: tuple[str, ...]) -> list[Key]:
        options = {"case_sensitive": self.keys_case_sensitive, "whole_words": self.whole_words}
        return [Key(key, **options) for key in written if key.strip()]


class Setting(Part):
    stand_ins = {"version": 1, "name": "_"}

    version: Literal[1]
    name: Annotated[Filled, Field(max_length=200)]
    fields: tuple[StateField, ...] = Field((), alias="stateFieldDefinitions")
    rules: tuple[Rule, ...] = Field((), alias="regexEntries")
    injections: tuple[Injection, ...] = Field((), alias="promptInjectionEntries")

    # Beyond the plain format.
    recursive_scanning: bool = False
    token_budget: Count = 0
    budget_percent: Annotated[float, Field(ge=0, le=100)] = 0

    _warnings: list[Problem] = []

    @field_validator("version", mode="before")
    @classmethod
    def read_as_number(cls, value: object) -> object:
        return {"1": 1, "1.0": 1}.get(str(value), str(value))

    @property
    def rules_and_injections(self) -> tuple[Rule | Injection, ...]:
        return *self.rules, *self.injections

    @property
    def warnings(self) -> list[Problem]:
        return self._warnings

    @property
    def weight(self) -> int:
        """Roughly how much memory it takes, in characters, for caches to go by."""
        entries = len(self.fields) + len(self.rules) + len(self.injections)
        return self._measures[0] + ENTRY_WEIGHT * (entries + 5)

    @property
    def fingerprint(self) -> str:
        return self._measures[1]

    @cached_property
    def _measures(self) -> tuple[int, str]:
        written = self.model_dump_json(exclude_unset=True)
        return len(written), blake2b(written.encode(), digest_size=12).hexdigest()
