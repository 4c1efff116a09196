"""Works out what an expression comes to."""

import math
import operator
from collections.abc import Callable, Mapping
from random import Random
from typing import Any

from chatsettings.core.failures import Failure
from chatsettings.core.language.expressions import Call, Chain, Constant, Expression, Name, Unary
from chatsettings.core.language.values import (
    Value,
    as_number,
    as_text,
    quoted,
    require_number,
    require_short,
    same,
    tidy,
)
from rpstudio.problems import gettext_noop as _

#: Where the chat's lasting seed is kept among the names. No template can spell it.
SEED = "#seed"

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
ORDERING: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
ROUNDING: dict[str, Callable[[float], float]] = {
    "floor": math.floor,
    "ceil": math.ceil,
    "round": lambda number: math.copysign(math.floor(abs(number) + 0.5), number),
}


def evaluate(expression: Expression, names: Mapping[str, Value]) -> Value:
    """`names` has lower-case keys; one that it lacks is null. Raises `Failure`, a `Refused`."""
    match expression:
        case Constant(value=value):
            return value
        case Name(name=name):
            return names.get(name)
        case Unary(operator="!", operand=operand):
            return not evaluate(operand, names)
        case Unary(operator=sign, operand=operand):
            return _apply(sign, 0, require_number(evaluate(operand, names)))
        case Chain(operators=("&&", *_), operands=operands):
            return all(evaluate(operand, names) for operand in operands)
        case Chain(operators=("||", *_), operands=operands):
            return any(evaluate(operand, names) for operand in operands)
        case Chain(operators=symbols, operands=operands):
            result = evaluate(operands[0], names)
            for symbol, operand in zip(symbols, operands[1:], strict=True):
                result = _apply(symbol, result, evaluate(operand, names))
            return result
        case Call():
            return _call(expression, names)


def lot(seed: object, salt: object) -> float:
    """A number from 0 up to 1 that depends on these two alone."""
    return Random(f"{seed}:{salt}").random()


def _apply(symbol: str, left: Value, right: Value) -> Value:
    if symbol in ("==", "!="):
        return _equal(left, right) == (symbol == "==")
    if symbol in ORDERING:
        return _order(symbol, left, right)
    if symbol == "+" and (_is_words(left) or _is_words(right)):
        return require_short(as_text(left) + as_text(right))
    one, other = require_number(left), require_number(right)
    if symbol == "/" and other == 0:
        raise Failure("value.division-by-zero", _("A number cannot be divided by zero."))
    return tidy(ARITHMETIC[symbol](float(one), other))


def _is_words(value: Value) -> bool:
    return isinstance(value, str) and as_number(value) is None


def _equal(left: Value, right: Value) -> bool:
    if isinstance(left, str) != isinstance(right, str) and as_number(left) is not None:
        return as_number(left) == as_number(right)
    return same(left, right)


def _order(symbol: str, left: Value, right: Value) -> bool:
    numbers = as_number(left), as_number(right)
    if None not in numbers:
        return ORDERING[symbol](*numbers)
    if isinstance(left, str) and isinstance(right, str):
        return ORDERING[symbol](left, right)
    wording = _("%(left)s cannot be compared with %(right)s.")
    raise Failure("value.not-comparable", wording, left=quoted(left), right=quoted(right))


def _call(call: Call, names: Mapping[str, Value]) -> Value:
    if call.name in ("pick", "oneof"):
        index = _between(0, len(call.arguments) - 1, _own_lot(call, names))
        return evaluate(call.arguments[int(index)], names)
    numbers = [require_number(evaluate(argument, names)) for argument in call.arguments]
    if call.name in ROUNDING:
        return tidy(ROUNDING[call.name](numbers[0]))
    if call.name == "roll":
        return _between(1, numbers[0], _own_lot(call, names))
    return _between(numbers[0], numbers[1], require_number(names.get("random")))


def _own_lot(call: Call, names: Mapping[str, Value]) -> float:
    """`Pick` keeps to the chat's seed. The others follow `Random`, where there is one."""
    lasting, fresh = names.get(SEED), names.get("random")
    keeps = fresh is None or (call.name == "pick" and lasting is not None)
    return lot(lasting if keeps else fresh, call.salt)


def _between(low: float, high: float, random: float) -> int | float:
    if low % 1 or high % 1 or low > high:
        wording = _("No number can be drawn from %(low)s to %(high)s: give whole numbers in order.")
        raise Failure("value.impossible-range", wording, low=low, high=high)
    return tidy(min(high, low + tidy(random * (high - low + 1)) // 1))
