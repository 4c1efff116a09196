"""How an option is declared, and how it is described to forms and to the manual."""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel
from pydantic.fields import FieldInfo

PresetKind = Literal["character", "plain"]
Thinking = Literal["tag", "native", "off"]
ToolMode = Literal["delegate", "native", "search", "off"]

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE


@dataclass(frozen=True)
class Quieter:
    """Which changes make a chat quieter or cheaper. An option without this is the owner's."""

    holds: Callable[[Any, Any], bool]  # (proposed, current)


def towards(*quietest_first: object) -> Quieter:
    def rank(value: object) -> int:
        return (*quietest_first, value).index(value)

    return Quieter(lambda proposed, current: rank(proposed) < rank(current))


LOWER = Quieter(operator.lt)
HIGHER = Quieter(operator.gt)
#: A person's own consent. They set it either way, and no creator can set it for them.
PERSONAL = Quieter(lambda proposed, current: True)


class Labels:
    """What a form calls each value of a `Literal`."""

    def __init__(self, **by_value: str) -> None:
        self.by_value = by_value


Switch = Annotated[bool, LOWER]
Chance = Annotated[float, Field(ge=0, le=1), LOWER]
DailyMax = Annotated[int, Field(ge=0, le=10_000), LOWER]
Wait = Annotated[int, Field(ge=0, le=30 * 24 * HOUR), HIGHER]
ModelName = Annotated[str, Field(max_length=200)]


def option(default: Any, title: str, help_text: str, **bounds: Any) -> Any:
    return Field(default, title=title, description=help_text, **bounds)


class Options(BaseModel):
    model_config = ConfigDict(
        frozen=True, strict=True, extra="forbid", alias_generator=to_camel, allow_inf_nan=False
    )
    #: The heading that forms put over the options which this class declares.
    section: ClassVar[str]


@dataclass(frozen=True, slots=True)
class Option:
    """One option. `section`, `title`, `help` and the labels of `choices` await translation."""

    path: str  # as it is written: context.standard.maxTokens
    attribute: str  # as it is read: context.standard.max_tokens
    section: str
    title: str
    help: str
    type: Literal["boolean", "integer", "number", "text", "choice", "switches"]
    default: Any
    minimum: float | None
    maximum: float | None
    max_length: int | None
    choices: Mapping[str, str]
    quieter: Quieter | None

    @property
    def personal(self) -> bool:
        return self.quieter is PERSONAL

    def value_in(self, scene: Options) -> Any:
        return operator.attrgetter(self.attribute)(scene)


_TYPES: dict[Any, Any] = {
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "text",
    Literal: "choice",
    dict: "switches",
}


def describe(options: type[Options], path: str = "", attribute: str = "") -> Iterator[Option]:
    for name, field in options.model_fields.items():
        here, read_as = f"{path}{field.alias}", f"{attribute}{name}"
        if isinstance(field.default, Options):
            yield from describe(type(field.default), f"{here}.", f"{read_as}.")
            continue
        home = next(base for base in options.__mro__ if name in base.__annotations__)
        assert issubclass(home, Options)
        yield Option(
            path=here,
            attribute=read_as,
            section=home.section,
            title=str(field.title),
            help=str(field.description),
            type=_TYPES.get(get_origin(field.annotation) or field.annotation)
            or _TYPES[get_args(field.annotation)[0]],
            default=field.default,
            minimum=_declared(field, "ge"),
            maximum=_declared(field, "le"),
            max_length=_declared(field, "max_length"),
            choices=_declared(field, "by_value") or {},
            quieter=next((mark for mark in field.metadata if isinstance(mark, Quieter)), None),
        )


def _declared(field: FieldInfo, name: str) -> Any:
    return next((getattr(mark, name) for mark in field.metadata if hasattr(mark, name)), None)
