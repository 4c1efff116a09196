"""Turns a template back into text with SillyTavern's macros, as far as they reach."""

from collections.abc import Sequence

from chatsettings.core.language.expressions import Call, Chain, Constant, Expression, Name, Unary
from chatsettings.core.language.places import BUILT_INS, MATCH_NAME
from chatsettings.core.language.templates import (
    Assignment,
    Block,
    Branch,
    Capture,
    Node,
    Output,
    Template,
)
from chatsettings.core.language.values import as_text
from rpstudio.transfer.core.macros.conditions import COMPARISONS, FALSE

MACROS = {
    **dict.fromkeys(("user", "username"), "{{user}}"),
    **dict.fromkeys(("target", "charactername"), "{{char}}"),
    **dict.fromkeys(("datetime", "messagedatetime"), "{{isodate}} {{isotime}}"),
    **dict.fromkeys(("dayofweek", "messagedayofweek"), "{{weekday}}"),
    "messagedate": "{{isodate}}",
    "messagetime": "{{isotime}}",
}
CHOICES = {"oneof": "random", "pick": "pick"}


def with_macros(template: Template) -> str:
    """Without the conditions and formulas that no macro can say."""
    return "".join(_node(node) or "" for node in template.nodes)


def translates_whole(template: Template) -> bool:
    return _whole(template.nodes) is not None


def _whole(nodes: Sequence[Node]) -> str | None:
    texts = [text for text in map(_node, nodes) if text is not None]
    return "".join(texts) if len(texts) == len(nodes) else None


def _node(node: Node) -> str | None:
    match node:
        case str():
            return node
        case Capture(spelling=spelling):
            return spelling
        case Output(expression=expression):
            return _value(expression)
        case Assignment(field, Chain((Name(name), amount), ("+",))) if name == field:
            return _macro("addvar", field, _value(amount))
        case Assignment(field, Chain((Constant(""), Name(name), more), ("+", "+"))) if (
            name == field
        ):
            return _macro("addvar", field, _value(more))
        case Assignment(field, Constant(None)):
            return _macro("deletevar", field)
        case Assignment(field, expression):
            return _macro("setvar", field, _value(expression))
        case Block("if", branches):
            return _branches(branches)
    return None


def _branches(branches: Sequence[Branch]) -> str | None:
    """There is no macro for `elseif`, so each further condition opens inside an `else`."""
    opened = []
    for branch in branches:
        test = _test(branch.condition) if branch.condition else ""
        if test is None or (body := _whole(branch.body)) is None:
            return None
        opened.append(f"{{{{#if {test}}}}}{body}" if test else body)
    return "{{else}}".join(opened) + "{{/if}}" * sum(bool(one.condition) for one in branches)


def _test(condition: Expression) -> str | None:
    match condition:
        case Unary("!", Unary("!", inner)):
            return _test(inner)
        case Unary("!", inner):
            return (test := _test(inner)) and f"!{test}"
    return _value(condition)


def _is_not_false(name: str, tests: Sequence[Expression]) -> bool:
    """Whether these are the tests with which an import spells out SillyTavern's idea of true."""
    words = []
    for test in tests:
        match test:
            case Chain((Name(tested), Constant(word)), ("!=",)) if tested == name:
                words.append(word)
    return len(words) == len(tests) and tuple(words) == FALSE


def _is_field(name: str) -> bool:
    return not (name in MACROS or name in BUILT_INS or MATCH_NAME.fullmatch(name))


def _value(expression: Expression) -> str | None:
    match expression:
        case Constant(value):
            return as_text(value)
        case Unary("-", Constant(value)):
            return f"-{as_text(value)}"
        case Name(name) if MATCH_NAME.fullmatch(name):
            return name.replace("match", "$")
        case Name(name):
            return _macro("getvar", name) if _is_field(name) else MACROS.get(name)
        case Chain((Name(name) as first, *tests), ("&&", *_)) if _is_not_false(name, tests):
            return _value(first)
        case Chain((Name(name), Constant(None)), ("!=",)) if _is_field(name):
            return _macro("hasvar", name)
        case Chain((Name(name), other), (symbol,)) if symbol in COMPARISONS and _is_field(name):
            wanted = _value(other)
            return None if wanted is None else f"{{{{.{name} {symbol} {wanted}}}}}"
        case Call(name, arguments) if name in CHOICES:
            return _macro(CHOICES[name], *map(_value, arguments))
        case Call("roll", (Constant(sides),)) | Call("randomint", (Constant(1), Constant(sides))):
            return f"{{{{roll:d{as_text(sides)}}}}}"
    return None


def _macro(name: str, *arguments: str | None) -> str | None:
    known = [argument for argument in arguments if argument is not None]
    return "{{" + "::".join([name, *known]) + "}}" if len(known) == len(arguments) else None
