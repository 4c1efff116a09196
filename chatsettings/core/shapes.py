"""Reads JSON, and checks its shape, with messages for people who do not program."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from chatsettings.core import limits
from chatsettings.core.failures import too_deep, too_long
from chatsettings.core.language.values import quoted
from chatsettings.core.schema import Part
from rpstudio.problems import Problem, Refused, refuse_errors
from rpstudio.problems import gettext_noop as _

T = TypeVar("T")
P = TypeVar("P", bound=Part)

OPENING_FENCE = re.compile(r"(?:```|~~~)[a-zA-Z5]*+\s*+(?=\[|\{(?!\{))")
CLOSING_FENCE = re.compile(r"\s*+(?:```|~~~|\Z)")
PATH_STEP = re.compile(r"[^.\[\]]+")
NO_GAP = re.compile(r"[^\s,:]")
UNSTORABLE = re.compile("[\0\ud800-\udfff]")

EMPTY = _("This cannot be empty.")
OBJECT = _("This has to be an object, in { and }.")
LIST = _("This has to be a list, in [ and ].")
AT_LEAST = _("%(found)s is too small: the least is %(limit)s.")
AT_MOST = _("%(found)s is too large: the most is %(limit)s.")
#: By the start of pydantic's name for the error.
WORDINGS = {
    "missing": _("This is required."),
    "literal": _("%(found)s is not allowed here. Use %(limit)s."),
    "string_too_long": _("This can hold %(limit)s characters at most."),
    "string_too_short": EMPTY,
    "string_pattern": EMPTY,
    "string": _("This has to be text, in double quotes."),
    "bool": _("This has to be true or false."),
    "int": _("This has to be a whole number."),
    "float": _("This has to be a number."),
    "greater": AT_LEAST,
    "less": AT_MOST,
    "too_long": _("This list is too long."),
    "too_short": EMPTY,
    "tuple": LIST,
    "list": LIST,
    "model": OBJECT,
    "dict": OBJECT,
    "datetime": _("Write a moment as 2027-03-01T18:30:00+08:00."),
    "timezone": _("Write a moment as 2027-03-01T18:30:00+08:00."),
    "": _("%(found)s cannot be used here."),
}


def read_json(text: str) -> list[Any]:
    """The JSON that a text is, or each piece of it that stands in a code fence."""
    if len(text) > limits.DOCUMENT_CHARACTERS:
        raise Refused(too_long(limits.DOCUMENT_CHARACTERS).problem)
    text = text.removeprefix("\ufeff")
    # Line breaks typed inside a string are taken as they are meant.
    decoder = json.JSONDecoder(strict=False)
    try:
        if text.lstrip().startswith("{") or not (fence := OPENING_FENCE.search(text)):
            return [decoder.decode(text)]
        pieces = []
        while fence:
            piece, end = decoder.raw_decode(text, fence.end())
            if not (closing := CLOSING_FENCE.match(text, end)):
                raise json.JSONDecodeError("Extra data", text, end)
            pieces.append(piece)
            fence = OPENING_FENCE.search(text, closing.end())
        return pieces
    except json.JSONDecodeError as error:
        raise Refused(Problem("json.invalid", _advice(error)).at(text, error.pos)) from None
    except RecursionError:
        raise Refused(too_deep(0, limits.DOCUMENT_NESTING).problem) from None
    except ValueError:
        raise Refused(_bad_number()) from None


def _advice(error: json.JSONDecodeError) -> str:
    found, before = error.doc[error.pos : error.pos + 1], error.doc[: error.pos].rstrip()
    if "escape" in error.msg:
        return _("In JSON, every backslash is written twice: \\\\d for \\d.")
    if not found or "Unterminated" in error.msg:
        return _("The JSON stops before its end. Was all of it copied?")
    if found in "“”‘’'，：｛｝【】":
        return _('JSON needs plain punctuation here: " , : { } [ ].')
    if found in "/#":
        return _("JSON cannot hold comments. Remove this one.")
    if "trailing comma" in error.msg or (found in "]}" and before.endswith(",")):
        return _("Remove the comma after the last item.")
    if "',' delimiter" in error.msg:
        return _('A comma is missing here, or a quote inside text has to be written \\".')
    return _("This is not valid JSON.")


def offset_of(text: str, path: str) -> int:
    """Where the value at a path begins in valid JSON, or else the nearest one that holds it."""
    decoder, at = json.JSONDecoder(strict=False), max(text.find("{"), 0)
    for step in PATH_STEP.findall(path):
        is_object, position, index = text.startswith("{", at), at + 1, 0
        if not is_object and not text.startswith("[", at):
            break
        while text[position := _after_gap(text, position)] not in "]}":
            label = str(index)
            if is_object:
                label, position = decoder.raw_decode(text, position)
                position = _after_gap(text, position)
            if label == step:
                break
            position, index = decoder.raw_decode(text, position)[1], index + 1
        else:
            break
        at = position
    return at


def _after_gap(text: str, position: int) -> int:
    found = NO_GAP.search(text, position)
    return found.start() if found else position


def unstorable(value: object, depth: int = 0) -> Iterator[Problem]:
    """What JSON can spell but a database cannot keep."""
    if isinstance(value, str):
        if found := UNSTORABLE.search(value):
            wording = _("This holds a broken or null character. Remove it.")
            yield Problem("json.bad-character", wording).at(value, found.start())
    elif isinstance(value, float) and not math.isfinite(value):
        yield _bad_number()
    elif isinstance(value, dict | list) and depth >= limits.DOCUMENT_NESTING:
        yield too_deep(0, limits.DOCUMENT_NESTING).problem
    elif isinstance(value, dict):
        for problem in unstorable("".join(value)):
            yield replace(problem, line=None, column=None)
        for key, item in value.items():
            for problem in unstorable(item, depth + 1):
                yield problem.under(UNSTORABLE.sub("?", key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            for problem in unstorable(item, depth + 1):
                yield problem.under(f"[{index}]")


def _bad_number() -> Problem:
    return Problem("json.bad-number", _("This number is too large, or is no number."))


def read_as(shape: TypeAdapter[T], data: object) -> T:
    """Raises `Refused` unless the data has that shape."""
    refuse_errors(islice(unstorable(data), limits.PROBLEMS))
    try:
        return shape.validate_python(data)
    except ValidationError as error:
        raise Refused(*problems_of(error)) from None


def read_part(kind: type[P], data: object) -> tuple[P, list[Problem]]:
    """The part with whatever is wrong in it left out, so that the rest can still be checked."""
    try:
        return kind.model_validate(data), []
    except ValidationError as error:
        wrong = {detail["loc"][:1] for detail in error.errors()}
        given = data if isinstance(data, Mapping) else {}
        sound = {key: value for key, value in given.items() if (key,) not in wrong}
        return kind.model_validate({**kind.stand_ins, **sound}), problems_of(error)


def problems_of(error: ValidationError) -> list[Problem]:
    return [_problem(detail) for detail in error.errors()[: limits.PROBLEMS]]


def _problem(detail: ErrorDetails) -> Problem:
    kind = next(kind for kind in WORDINGS if detail["type"].startswith(kind))
    limit = str(next(iter(detail.get("ctx", {}).values()), "")).replace(" or ", ", ")
    found = "" if kind == "missing" else quoted(detail["input"])
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in detail["loc"])
    code = "value.missing" if kind == "missing" else "value.invalid"
    blanks = {"found": found, "limit": limit}
    return Problem(code, WORDINGS[kind], blanks, path=path.removeprefix(".") or None)
