"""Turns text with SillyTavern's macros into a template. A macro that is unknown stays as text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from chatsettings.core import limits as language_limits
from chatsettings.core.failures import too_long
from chatsettings.core.language.places import Place
from chatsettings.core.language.values import as_number, as_text
from rpstudio.problems import gettext_noop as _
from rpstudio.transfer.core import limits
from rpstudio.transfer.core.notes import Notes
from rpstudio.transfer.core.variables import Variable, field_id

TOKEN = re.compile(r"(\{\{(?!\{)|\}\}|<(?:user|bot|char)>)", re.IGNORECASE)
CAPTURE = re.compile(r"\$([0-9]{1,3}|<\w+>)")
HEAD = re.compile(r"\s*(//|[a-z_]+)(?:\s*::?|\s+|\Z|(?<=//))", re.IGNORECASE)
FIRST_WORD = re.compile(r"\s*([#/.$]?\w+)")
LONG_COMMENT = re.compile(r"\{\{//\}\}(?:(?!\{\{///?\}\}).)*+\{\{///\}\}", re.DOTALL)
#: The templates of a popular add-on, which are JavaScript.
EJS = re.compile(r"<%[\s=_-]")
DICE = re.compile(r"(?:([0-9]{1,3})?d)?([1-9][0-9]{0,8})([+-][0-9]{1,9})?")
VARIABLE_MACRO = re.compile(r"(get|set|add|inc|dec)(global)?var")

#: What each becomes in a prompt, and in a rule.
CHARACTER = ("Target", "CharacterName")
NAMES = {
    "user": ("User", "UserName"),
    "weekday": ("DayOfWeek", "MessageDayOfWeek"),
    **dict.fromkeys(("char", "bot", "charifnotgroup", "group"), CHARACTER),
    **dict.fromkeys(("time", "isotime"), ("DateTime", "MessageTime")),
    **dict.fromkeys(("date", "isodate"), ("DateTime", "MessageDate")),
}
#: `original` is the site's own prompt, and this site has none.
CONSTANTS = {"newline": "\n", "space": " ", "noop": "", "original": ""}
COMMENTS = ("//", "comment", "hidden_key")
#: RisuAI's macros for a card's own pictures: those that show one, and those that give its address.
PICTURES, ADDRESSES = ("img", "image", "asset", "emotion"), ("raw", "path")


class Code(NamedTuple):
    expression: str
    #: How a template puts it out.
    tag: str


class Statement(NamedTuple):
    tag: str


TRIM = Statement("")
Piece = str | Code | Statement
Pieces = list[Piece]


def _name(name: str) -> Code:
    return Code(name, f"{{{{{name}}}}}")


def _formula(expression: str) -> Code:
    return Code(f"({expression})", f"{{{{expr {expression}}}}}")


@dataclass
class Macros:
    """Translates all the texts of one file, which share their variables."""

    notes: Notes
    #: What `{{char}}` stands for. If it is empty, that is whoever is replying.
    character: str = ""
    #: Macros that stand for other text of the same file, such as `description`.
    texts: Mapping[str, str] = field(default_factory=dict)
    #: Where there is no state to keep them in, variables are worked out here and now.
    constants: dict[str, Pieces] | None = None
    variables: dict[str, Variable] = field(default_factory=dict)

    def template(self, text: str, place: Place, groups: Sequence[str | None] = ()) -> str:
        """`groups` are the names of a rule's groups, in their order."""
        return _written(_Reader(self, place, groups).read(text), place)

    def template_and_statements(self, text: str, place: Place) -> tuple[str, str]:
        """For a place that cannot change state itself."""
        pieces = _Reader(self, place).read(text)
        statements = "".join(piece.tag for piece in pieces if isinstance(piece, Statement))
        shown = [piece for piece in pieces if piece is TRIM or not isinstance(piece, Statement)]
        return _written(shown, place), statements

    def note_unknown(self, macro: str) -> None:
        wording = _("These macros mean nothing here, and stay as text: %(names)s.")
        self.notes.approximated("macro", wording, macro)


@dataclass
class _Reader:
    macros: Macros
    place: Place
    groups: Sequence[str | None] = ()
    #: Characters that macros may still bring in from elsewhere.
    room: int = language_limits.TEMPLATE_CHARACTERS
    is_borrowed: bool = False

    def read(self, text: str) -> Pieces:
        """Inner macros first, each as its braces close."""
        _require_room(language_limits.TEMPLATE_CHARACTERS - len(text))
        if EJS.search(text):
            self.macros.note_unknown("<% %>")
        levels: list[Pieces] = [[]]
        for index, token in enumerate(TOKEN.split(LONG_COMMENT.sub("", text))):
            if token == "{{":
                if len(levels) > limits.MACRO_NESTING:
                    # So many were never closed that the outermost is surely plain text.
                    levels[0] += ["{{", *levels.pop(1)]
                levels.append([])
            elif token == "}}" and len(levels) > 1:
                inner = levels.pop()
                levels[-1] += self.macro(inner)
            elif index % 2 and token != "}}":
                levels[-1] += self.macro([token[1:-1]])
            elif token:
                levels[-1] += self.captures(token) if self.place is Place.RULE else [token]
        return levels[0] + [piece for level in levels[1:] for piece in ("{{", *level)]

    def captures(self, text: str) -> Iterator[Piece]:
        for index, part in enumerate(CAPTURE.split(text)):
            if index % 2 and part[1:-1] in self.groups:
                part = str(self.groups.index(part[1:-1]) + 1)
            if index % 2 and part.isdigit():
                yield Code(f"Match{int(part)}", f"${part}")
            else:
                yield "$" * (index % 2) + part

    def macro(self, inner: Pieces) -> Pieces:
        first = inner[0] if inner and isinstance(inner[0], str) else ""
        if head := HEAD.match(first):
            name, rest = head[1].lower(), [first[head.end() :], *inner[1:]]
            known = self.bare(name) if rest == [""] else None
            if known is not None or (known := self.with_arguments(name, rest)) is not None:
                return known
        if word := FIRST_WORD.match(first):
            self.macros.note_unknown(f"{{{{{word[1]}}}}}")
        return ["{{", *inner, "}}"]

    def bare(self, name: str) -> Pieces | None:
        in_rule = self.place is Place.RULE
        if NAMES.get(name) == CHARACTER and self.macros.character:
            return [self.macros.character]
        if name in NAMES:
            if NAMES[name][in_rule] == "DateTime":
                wording = _("Macros for the date or the time give both: %(names)s.")
                self.macros.notes.approximated("clock", wording, f"{{{{{name}}}}}")
            return [_name(NAMES[name][in_rule])]
        if name == "match" and in_rule:
            return [Code("Match0", "$0")]
        if name in self.macros.texts and not self.is_borrowed:
            borrower = _Reader(self.macros, self.place, is_borrowed=True)
            self.spend([self.macros.texts[name]])
            return borrower.read(self.macros.texts[name])
        return [TRIM] if name == "trim" else [CONSTANTS[name]] if name in CONSTANTS else None

    def with_arguments(self, name: str, rest: Pieces) -> Pieces | None:
        if name in COMMENTS:
            return []
        if rest == [""]:
            return None
        # As in SillyTavern, a change inside another macro is made whatever that one comes to.
        inner: Pieces = [p for p in rest if isinstance(p, Statement) and p is not TRIM]
        if name in ("random", "pick"):
            return [*inner, self.choice(name, rest)]
        if name == "roll":
            return _dice(_plain(rest) or "")
        if name in PICTURES:
            return ['<img src="', *rest, '">']
        if verb := VARIABLE_MACRO.fullmatch(name):
            pieces = self.variable(verb[1], rest, is_global=bool(verb[2]))
            return None if pieces is None else inner + pieces
        return rest if name in ADDRESSES else None

    def choice(self, name: str, rest: Pieces) -> Code:
        if any(isinstance(piece, str) and "::" in piece for piece in rest):
            options = _split(rest, "::")
        else:
            options = [_unescaped(option) for option in _split(rest, r"(?<!\\),")]
        if name == "random" and self.place is Place.PERSONA_PROMPT:
            wording = _("In a standing prompt, {{random}} is drawn once for each chat.")
            self.macros.notes.approximated("random", wording)
        function = "OneOf" if name == "random" else "Pick"
        return _formula(f"{function}({', '.join(map(self.expression, options))})")

    def variable(self, verb: str, rest: Pieces, *, is_global: bool) -> Pieces | None:
        first, *others = _split(rest, "::")
        if not (name := (_plain(first) or "").strip()) or (verb in ("set", "add") and not others):
            return None
        value = [piece for other in others for piece in ("::", *other)][1:]
        value = {"inc": ["1"], "dec": ["-1"]}.get(verb, value)  # type: ignore[assignment]
        if (constants := self.macros.constants) is not None:
            if verb != "get":
                constants[name] = self.spend(
                    _sum([] if verb == "set" else constants.get(name, []), value)
                )
            return [] if verb in ("set", "add") else self.spend(constants.get(name, []))
        if is_global:
            wording = _("Global variables belong to each chat alone here: %(names)s.")
            self.macros.notes.approximated("global-variable", wording, name)
        variable = self.macros.variables.setdefault(name, Variable(name))
        shown: Pieces = [] if verb in ("set", "add") else [_name(field_id(name))]
        return shown if verb == "get" else self.change(variable, value, verb != "set") + shown

    def change(self, variable: Variable, value: Pieces, added: bool) -> Pieces:
        known = _plain(value)
        variable.receives(known, added=added)
        if self.place is Place.PERSONA_PROMPT and known is not None and not added:
            wording = _("Variables that the definition sets start at that value: %(names)s.")
            self.macros.notes.approximated("starting-value", wording, variable.name)
            variable.initial = known.strip()
            return []
        target, number = field_id(variable.name), as_number(known)
        expression = self.expression(value) if number is None else as_text(number)
        return [Statement(f"{{{{set {target}={f'{target}+' * added}{expression}}}}}")]

    def expression(self, pieces: Pieces) -> str:
        terms = [
            piece.expression if isinstance(piece, Code) else self.quoted(piece)
            for piece in _joined([piece for piece in pieces if not isinstance(piece, Statement)])
            if isinstance(piece, str | Code)
        ]
        return " + ".join(terms) or '""'

    def quoted(self, text: str) -> str:
        if self.place is Place.RULE:
            text = text.replace("\\", "\\\\")
        else:
            # Outside a rule, nothing can keep a backslash from escaping the quote after it.
            text = re.sub(r'\\(?="|\Z)', r"\\ ", text)
        return '"{}"'.format(text.replace('"', '\\"'))

    def spend(self, pieces: Pieces) -> Pieces:
        self.room -= sum(1 + len(p if isinstance(p, str) else p.tag) for p in pieces)
        _require_room(self.room)
        return pieces


def _dice(formula: str) -> Pieces | None:
    dice = DICE.fullmatch(formula.lower().replace(" ", ""))
    if not dice or not 0 < (count := int(dice[1] or 1)) <= limits.DICE:
        return None
    return [_formula("+".join([f"Roll({dice[2]})"] * count) + (dice[3] or ""))]


def _sum(pieces: Pieces, more: Pieces) -> Pieces:
    one, other = as_number(_plain(pieces)), as_number(_plain(more))
    return pieces + more if one is None or other is None else [as_text(one + other)]


def _plain(pieces: Pieces) -> str | None:
    """The text, if that is all that there is."""
    texts = [piece for piece in pieces if isinstance(piece, str)]
    return "".join(texts) if len(texts) == len(pieces) else None


def _split(pieces: Pieces, separator: str) -> list[Pieces]:
    parts: list[Pieces] = [[]]
    for piece in pieces:
        first, *others = re.split(separator, piece) if isinstance(piece, str) else [piece]
        parts[-1].append(first)
        parts += [[other] for other in others]
    return parts


def _unescaped(option: Pieces) -> Pieces:
    """One item of a list with commas, without the spaces around it."""
    option = [p.replace("\\,", ",") if isinstance(p, str) else p for p in option]
    for end, strip in ((0, str.lstrip), (-1, str.rstrip)):
        if isinstance(text := option[end], str):
            option[end] = strip(text)
    return option


def _joined(pieces: Pieces) -> Pieces:
    joined: Pieces = []
    for is_text, run in groupby(filter(None, pieces), lambda piece: isinstance(piece, str)):
        together = list(run)
        joined += ["".join(map(str, together))] if is_text else together
    return joined


def _written(pieces: Pieces, place: Place) -> str:
    pieces = _joined(pieces)
    for index, piece in enumerate(pieces):
        if isinstance(piece, str):
            piece = piece.lstrip("\n") if index and pieces[index - 1] is TRIM else piece
            pieces[index] = piece.rstrip("\n") if pieces[index + 1 : index + 2] == [TRIM] else piece
    pieces = _joined([piece for piece in pieces if piece is not TRIM])
    template = "".join(place.literal(p) if isinstance(p, str) else p.tag for p in pieces)
    _require_room(language_limits.TEMPLATE_CHARACTERS - len(template))
    return template


def _require_room(left: int) -> None:
    if left < 0:
        raise too_long(language_limits.TEMPLATE_CHARACTERS)
