"""Turns a template back into text with SillyTavern's macros, as far as they reach."""

from chatsettings.core.language.expressions import Call, Chain, Constant, Expression, Name, Unary
from chatsettings.core.language.places import BUILT_INS, MATCH_NAME
from chatsettings.core.language.templates import Assignment, Capture, Node, Output, Template
from chatsettings.core.language.values import as_text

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
    return all(_node(node) is not None for node in template.nodes)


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
        case Assignment(field, expression):
            return _macro("setvar", field, _value(expression))
    return None


def _value(expression: Expression) -> str | None:
    match expression:
        case Constant(value):
            return as_text(value)
        case Unary("-", Constant(value)):
            return f"-{as_text(value)}"
        case Name(name) if MATCH_NAME.fullmatch(name):
            return name.replace("match", "$")
        case Name(name) if name in MACROS or name in BUILT_INS:
            return MACROS.get(name)
        case Name(name):
            return _macro("getvar", name)
        case Call(name, arguments) if name in CHOICES:
            return _macro(CHOICES[name], *map(_value, arguments))
        case Call("roll", (Constant(sides),)) | Call("randomint", (Constant(1), Constant(sides))):
            return f"{{{{roll:d{as_text(sides)}}}}}"
    return None


def _macro(name: str, *arguments: str | None) -> str | None:
    known = [argument for argument in arguments if argument is not None]
    return "{{" + "::".join([name, *known]) + "}}" if len(known) == len(arguments) else None
