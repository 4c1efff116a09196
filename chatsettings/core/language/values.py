"""The four kinds of value, how they convert, and what a typed variable may hold."""

import math
import re
from dataclasses import dataclass
from typing import Literal

from chatsettings.core import limits
from chatsettings.core.failures import Failure, excerpt, too_long
from rpstudio.problems import gettext_noop as _

Value = str | int | float | bool | None
ValueType = Literal["text", "number", "boolean", "enum"]

NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def tidy(number: float) -> int | float:
    """Numbers are doubles. Whole ones are kept as `int`, so that JSON shows 5 and not 5.0."""
    if not abs(number) < 1e308:
        raise Failure("value.too-large", _("The number is too large."))
    return int(number) if number % 1 == 0 and abs(number) < 2**53 else float(number)


def as_number(value: object) -> int | float | None:
    """The number that a value counts as, if any."""
    if isinstance(value, str) and NUMBER.fullmatch(text := value.strip()):
        value = float(text)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return tidy(value) if abs(value) < 1e308 else None


def as_text(value: Value) -> str:
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return "true" if value else "false"
    digits = f"{value:.10f}".rstrip("0").rstrip(".")
    return "0" if digits == "-0" else digits


def quoted(value: object) -> str:
    """A value as an error message shows it."""
    if value is None or isinstance(value, bool):
        return as_text(value) or "null"
    return f'"{excerpt(value)}"' if isinstance(value, str) else excerpt(str(value))


def same(one: object, other: object) -> bool:
    """Equality without Python's `True == 1`."""
    return one == other and isinstance(one, bool) == isinstance(other, bool)


@dataclass(frozen=True, slots=True)
class Domain:
    """What a variable may hold. State fields and status variables share it."""

    type: ValueType
    minimum: float | None = None
    maximum: float | None = None
    options: tuple[str, ...] = ()

    def fit(self, value: object) -> Value:
        """The value as the variable keeps it: converted, trimmed or clamped. Null clears it."""
        if value is None:
            return None
        if not isinstance(value, str | int | float) or (
            not isinstance(value, str | bool) and as_number(value) is None
        ):
            wording = _("%(value)s is not a text, a number, true or false.")
            raise Failure("value.wrong-type", wording, value=quoted(value))
        match self.type:
            case "number":
                return self.clamp(require_number(value))
            case "boolean":
                return _boolean(value)
            case "enum":
                return self._option(value)
        return _text(value)

    def clamp(self, number: float) -> int | float:
        lowest = -math.inf if self.minimum is None else self.minimum
        highest = math.inf if self.maximum is None else self.maximum
        return tidy(min(max(number, lowest), highest))

    def _option(self, value: Value) -> str:
        if (text := as_text(value)) in self.options:
            return text
        wording = _("%(value)s is not one of the options: %(options)s.")
        options = excerpt(", ".join(self.options), 200)
        raise Failure("value.not-an-option", wording, value=quoted(value), options=options)


def require_number(value: Value) -> int | float:
    if (number := as_number(value)) is None:
        raise Failure("value.not-a-number", _("%(value)s is not a number."), value=quoted(value))
    return number


def require_short(text: str) -> str:
    if len(text) > limits.VALUE_CHARACTERS:
        raise too_long(limits.VALUE_CHARACTERS)
    return text


def _boolean(value: str | float) -> bool:
    found = BOOLEANS.get(value.strip().lower()) if isinstance(value, str) else bool(value)
    if found is None:
        wording = _("%(value)s is neither true nor false.")
        raise Failure("value.not-a-boolean", wording, value=quoted(value))
    return found


def _text(value: Value) -> str | None:
    return require_short(as_text(value).strip()) or None
