"""What SillyTavern takes for true, as the conditions of a template."""

import operator
import re
from collections.abc import Callable
from typing import Any

from chatsettings.core.language.evaluation import ORDERING
from chatsettings.core.language.places import Place
from chatsettings.core.language.values import as_number, as_text
from rpstudio.transfer.core.macros.pieces import (
    Change,
    Choice,
    Code,
    Piece,
    Pieces,
    changes,
    expression,
    formula,
    plain,
    shown,
    stripped,
    value,
)

#: With empty text, which is false here too.
FALSE = ("0", "false", "off")
EQUALITY: dict[str, Callable[[Any, Any], bool]] = {"==": operator.eq, "!=": operator.ne}
COMPARISONS = EQUALITY | ORDERING
DRAW = re.compile(r"\b(?:OneOf|Pick|Roll)\(")


def truth(test: Pieces) -> bool | None:
    """None if it is not known until the chat runs."""
    if (text := plain(test)) is not None:
        return text.strip().lower() not in ("", *FALSE)
    texts = (piece.strip().lower() for piece in test if isinstance(piece, str))
    return any(all(text not in word for word in FALSE) for text in texts) or None


def condition_of(test: Pieces, place: Place) -> str:
    match stripped(test):
        case [Code(bracketed, is_test=True)]:
            return bracketed[1:-1]
    tested = expression(stripped(test), place)
    return " && ".join([tested, *(f'{tested} != "{word}"' for word in FALSE)])


def compared(left: Pieces, symbol: str, right: Pieces, place: Place) -> Piece:
    one, other = plain(left), plain(right)
    if one is None or other is None:
        wanted = "null" if other == "" and symbol in EQUALITY else value(right or ["0"], place)
        return formula(f"{value(left or ['0'], place)} {symbol} {wanted}", is_test=True)
    if symbol in EQUALITY:
        return as_text(EQUALITY[symbol](one, other))
    numbers = as_number(one or 0), as_number(other or 0)
    return as_text(None not in numbers and ORDERING[symbol](*numbers))


def remembered(pieces: Pieces, new_switch: Callable[[], str], later: set[str]) -> Pieces:
    """A macro tests a variable as it is at that point, and a template as all its changes leave it.

    So where the two could differ, a switch keeps the answer. `later` gathers the fields that are
    changed further on.
    """
    backwards: Pieces = []
    for piece in reversed(pieces):
        if isinstance(piece, Change):
            later.add(piece.field)
        if not isinstance(piece, Choice):
            backwards.append(piece)
            continue
        condition, then, otherwise = piece
        beside = set(later)
        then = remembered(then, new_switch, later)
        otherwise = remembered(otherwise, new_switch, beside)
        later |= beside
        draws = DRAW.search(condition) and changes([piece])
        if shown([piece]) and (draws or later.intersection(re.findall(r"\w+", condition))):
            switch = new_switch()
            backwards += [Choice(switch, then, otherwise), Change(switch, condition)]
        else:
            backwards.append(Choice(condition, then, otherwise))
    return backwards[::-1]
