"""The parts that a template is put together from."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

from chatsettings.core.language.places import Place
from chatsettings.core.language.values import as_number, as_text

T = TypeVar("T")


class Code(NamedTuple):
    expression: str
    #: How a template puts it out.
    tag: str
    #: It comes to true or false.
    is_test: bool = False


class Change(NamedTuple):
    field: str
    expression: str

    @property
    def tag(self) -> str:
        return f"{{{{set {self.field}={self.expression}}}}}"


class Choice(NamedTuple):
    condition: str
    then: "Pieces"
    otherwise: "Pieces"


#: Takes away the line breaks on both sides of it.
TRIM = Code('""', "")
Piece = str | Code | Change | Choice
Pieces = list[Piece]


def named(name: str) -> Code:
    return Code(name, f"{{{{{name}}}}}")


def formula(expression: str, *, is_test: bool = False) -> Code:
    return Code(f"({expression})", f"{{{{expr {expression}}}}}", is_test)


def plain(pieces: Pieces) -> str | None:
    """The text, if that is all that there is."""
    texts = [piece for piece in pieces if isinstance(piece, str)]
    return "".join(texts) if len(texts) == len(pieces) else None


def split(items: Sequence[str | T], separator: str) -> list[list[str | T]]:
    parts: list[list[str | T]] = [[]]
    for item in items:
        if isinstance(item, str):
            first, *others = re.split(separator, item)
            parts[-1].append(first)
            parts += [[other] for other in others]
        else:
            parts[-1].append(item)
    return parts


def two_arguments(items: Sequence[str | T]) -> tuple[list[str | T], list[str | T] | None]:
    """Any further separator is part of the second."""
    first, *others = split(items, "::")
    return first, [item for other in others for item in ("::", *other)][1:] if others else None


def joined(pieces: Pieces) -> Pieces:
    result: Pieces = []
    for is_text, run in groupby(filter(None, pieces), lambda piece: isinstance(piece, str)):
        together = list(run)
        result += ["".join(map(str, together))] if is_text else together
    return result


def stripped(pieces: Pieces) -> Pieces:
    """Without the whitespace at either end, where a change takes no room."""
    pieces = list(pieces)
    for order, strip in ((1, str.lstrip), (-1, str.rstrip)):
        for index in range(len(pieces))[::order]:
            if isinstance(piece := pieces[index], str):
                pieces[index] = piece = strip(piece)
            if piece and not isinstance(piece, Change):
                break
    return joined(pieces)


def size_of(pieces: Pieces) -> int:
    return sum(
        size_of([piece.condition, *piece.then, *piece.otherwise])
        if isinstance(piece, Choice)
        else len(piece if isinstance(piece, str) else piece.expression)
        for piece in pieces
    )


def only(kind: type | tuple[type, ...], pieces: Pieces) -> Pieces:
    """With the choices that lead to them."""
    kept: Pieces = []
    for piece in pieces:
        if isinstance(piece, Choice):
            then, otherwise = only(kind, piece.then), only(kind, piece.otherwise)
            kept += [Choice(piece.condition, then, otherwise)] if then or otherwise else []
        elif isinstance(piece, kind):
            kept.append(piece)
    return kept


def shown(pieces: Pieces) -> Pieces:
    return only((str, Code), pieces)


def changes(pieces: Pieces) -> Pieces:
    return only(Change, pieces)


def expression(pieces: Pieces, place: Place) -> str:
    """For pieces with no choice among them."""
    terms = [
        piece.expression if isinstance(piece, Code) else _quoted(str(piece), place)
        for piece in joined(shown(pieces))
    ]
    return " + ".join(terms) or '""'


def value(pieces: Pieces, place: Place) -> str:
    """The same, but a number needs no quotes."""
    number = as_number(plain(pieces))
    return expression(pieces, place) if number is None else as_text(number)


def _quoted(text: str, place: Place) -> str:
    # Outside a rule, nothing can keep a backslash from escaping the quote after it.
    in_rule = place is Place.RULE
    text = text.replace("\\", "\\\\") if in_rule else re.sub(r'\\(?="|\Z)', r"\\ ", text)
    return '"{}"'.format(text.replace('"', '\\"'))


def written(pieces: Pieces, place: Place) -> str:
    pieces = joined(pieces)
    for index, piece in enumerate(pieces):
        if isinstance(piece, str):
            piece = piece.lstrip("\n") if index and pieces[index - 1] is TRIM else piece
            pieces[index] = piece.rstrip("\n") if pieces[index + 1 : index + 2] == [TRIM] else piece
    return "".join(_tags(piece, place) for piece in joined([p for p in pieces if p is not TRIM]))


def _tags(piece: Piece, place: Place) -> str:
    if not isinstance(piece, Choice):
        return place.literal(piece) if isinstance(piece, str) else piece.tag
    condition, then, rest = piece
    if not then:
        condition, then, rest = f"!({condition})", rest, []
    start = f"{{{{if {condition}}}}}{written(then, place)}"
    if len(rest) == 1 and isinstance(rest[0], Choice):
        return start + "{{else" + _tags(rest[0], place).removeprefix("{{")
    return start + "{{else}}" * bool(rest) + written(rest, place) + "{{end}}"
