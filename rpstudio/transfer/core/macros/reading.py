"""What each macro means. One that is unknown stays as text."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from chatsettings.core import limits as language_limits
from chatsettings.core.failures import too_deep, too_long
from chatsettings.core.language.places import Place
from chatsettings.core.language.values import as_number, as_text
from rpstudio.problems import gettext_noop as _
from rpstudio.transfer.core import limits
from rpstudio.transfer.core.macros.conditions import (
    COMPARISONS,
    EQUALITY,
    FALSE,
    compared,
    condition_of,
    truth,
)
from rpstudio.transfer.core.macros.pieces import (
    TRIM,
    Choice,
    Code,
    Piece,
    Pieces,
    changes,
    expression,
    formula,
    named,
    plain,
    shown,
    size_of,
    split,
    stripped,
    two_arguments,
)
from rpstudio.transfer.core.macros.sources import Source
from rpstudio.transfer.core.macros.syntax import Macro, Node, parse
from rpstudio.transfer.core.macros.variables import Constant, Variable

CAPTURE = re.compile(r"\$([0-9]{1,3}|<\w+>)")
FIRST_WORD = re.compile(r"\s*([#/.$]?\w+)")
DICE = re.compile(r"(?:([0-9]{1,3})?d)?([1-9][0-9]{0,8})([+-][0-9]{1,9})?")
#: `.name` is a chat's variable, and `$name` a global one.
SHORTHAND = re.compile(
    r"\s*+([.$])\s*+([a-zA-Z](?:[\w-]*\w)?)\s*+(?:(\+\+|--|\?\?=?|\|\|=?|[-+=!]?=|[<>]=?)|\Z)"
)
#: What each macro does to a variable, by its shorthand where it has one.
OPERATORS = {
    "getvar": "", "setvar": "=", "addvar": "+=", "incvar": "++", "decvar": "--",
    "hasvar": "exists", "varexists": "exists", "deletevar": "delete", "flushvar": "delete",
}  # fmt: skip

#: What each becomes in a prompt, and in a rule.
CHARACTER = ("Target", "CharacterName")
NAMES = {
    "weekday": ("DayOfWeek", "MessageDayOfWeek"),
    **dict.fromkeys(("user", "notchar"), ("User", "UserName")),
    **dict.fromkeys(("char", "bot", "charifnotgroup", "group", "groupnotmuted"), CHARACTER),
    **dict.fromkeys(("time", "isotime"), ("DateTime", "MessageTime")),
    **dict.fromkeys(("date", "isodate"), ("DateTime", "MessageDate")),
}
#: `original` is the site's own prompt, and this site has none.
CONSTANTS = {"newline": "\n", "space": " ", "noop": "", "original": ""}
#: An outlet's lore is placed like any other.
SILENT = ("//", "comment", "hidden_key", "banned", "outlet")
#: RisuAI's macros for a card's own pictures: those that show one, and those that give its address.
PICTURES, ADDRESSES = ("img", "image", "asset", "emotion"), ("raw", "path")


@dataclass
class Reader:
    source: Source
    place: Place
    groups: Sequence[str | None] = ()
    #: Characters that may still be read. Macros repeat text, and bring it in from elsewhere.
    room: int = 10 * language_limits.TEMPLATE_CHARACTERS
    depth: int = 0
    is_borrowed: bool = False
    #: Whether it is not known until the chat runs that this point is reached.
    is_conditional: bool = False

    def read(self, nodes: Sequence[Node]) -> Pieces:
        pieces: Pieces = []
        for node in nodes:
            if isinstance(node, str):
                self.spend([node])
                pieces += self.captures(node) if self.place is Place.RULE else [node]
            else:
                self.spend([node.name])
                with self.deeper():
                    pieces += self.macro(node)
        return pieces

    def captures(self, text: str) -> Iterator[Piece]:
        for index, part in enumerate(CAPTURE.split(text)):
            if index % 2 and part[1:-1] in self.groups:
                part = str(self.groups.index(part[1:-1]) + 1)
            if index % 2 and part.isdigit():
                yield Code(f"Match{int(part)}", f"${part}")
            else:
                yield "$" * (index % 2) + part

    def macro(self, macro: Macro) -> Pieces:
        if macro.flag != "/" and (pieces := self.known(macro)) is not None:
            return pieces
        if word := FIRST_WORD.match(_opening(macro.inner)):
            self.source.note_unknown(f"{{{{{word[1]}}}}}")
        body = [] if macro.body is None else [*macro.body, f"{{{{/{macro.name}}}}}"]
        return self.read(["{{", *macro.inner, "}}", *body])

    def known(self, macro: Macro) -> Pieces | None:
        name, rest = macro.name, macro.rest
        if found := SHORTHAND.match(_opening(macro.inner)):
            return self.shorthand(found, [found.string[found.end() :], *macro.inner[1:]])
        if name in SILENT:
            return []
        if rest is None:
            return self.bare(name) if macro.body is None else self.body(macro.body, macro)
        if name == "if":
            return self.condition(macro, rest)
        if (symbol := OPERATORS.get(name.replace("global", "", 1))) is not None:
            return self.variable_macro(macro, symbol, rest)
        return self.with_arguments(name, rest)

    def body(self, nodes: Sequence[Node], of: Macro) -> Pieces:
        """Its margin and the whitespace around it are layout."""
        if of.flag == "#":
            return self.read(nodes)
        start = _opening(nodes)
        margin = len(start[: len(start) - len(start.lstrip())].rpartition("\n")[2])
        outdent = partial(re.compile(rf"\n[ \t]{{0,{margin}}}").sub, "\n")
        return stripped(self.read([outdent(n) if isinstance(n, str) else n for n in nodes]))

    def bare(self, name: str) -> Pieces | None:
        in_rule = self.place is Place.RULE
        if NAMES.get(name) == CHARACTER and self.source.character:
            return [self.source.character]
        if name in NAMES:
            if NAMES[name][in_rule] == "DateTime":
                wording = _("Macros for the date or the time give both: %(names)s.")
                self.source.notes.approximated("clock", wording, f"{{{{{name}}}}}")
            return [named(NAMES[name][in_rule])]
        if name == "match" and in_rule:
            return [Code("Match0", "$0")]
        if name in self.source.texts and not self.is_borrowed:
            self.spend([text := self.source.texts[name]])
            self.is_borrowed = True
            pieces = self.read(parse(text))
            self.is_borrowed = False
            return pieces
        return [TRIM] if name == "trim" else [CONSTANTS[name]] if name in CONSTANTS else None

    def with_arguments(self, name: str, rest: list[Node]) -> Pieces | None:
        if name in ("random", "pick"):
            return self.for_each_branch(self.read(rest), partial(self.draw, name))
        if name in PICTURES:
            return ['<img src="', *self.read(rest), '">']
        if name in ADDRESSES:
            return self.read(rest)
        text = _opening(rest) if len(rest) == 1 else ""
        if name in ("newline", "space") and re.fullmatch(r"\s*[0-9]{1,3}\s*", text):
            return self.spend([CONSTANTS[name] * int(text)])
        if name == "reverse" and text:
            return [text[::-1]]
        return _dice(text) if name == "roll" else None

    def draw(self, name: str, rest: Pieces) -> Pieces:
        if any(isinstance(piece, str) and "::" in piece for piece in rest):
            options = split(rest, "::")
        else:
            options = [
                stripped([p.replace("\\,", ",") if isinstance(p, str) else p for p in option])
                for option in split(rest, r"(?<!\\),")
            ]
        if name == "random" and self.place is Place.PERSONA_PROMPT:
            wording = _("In a standing prompt, {{random}} is drawn once for each chat.")
            self.source.notes.approximated("random", wording)
        listed = ", ".join(expression(option, self.place) for option in options)
        return [formula(f"{'OneOf' if name == 'random' else 'Pick'}({listed})")]

    def condition(self, macro: Macro, rest: list[Node]) -> Pieces | None:
        asked, body = two_arguments(rest) if macro.body is None else (rest, macro.body)
        start = _opening(asked).lstrip()
        if body is None or (test := self.tested([start.removeprefix("!"), *asked[1:]])) is None:
            return None
        marks = (i for i, one in enumerate(body) if isinstance(one, Macro) and one.name == "else")
        middle = next(marks, len(body))
        branches = [partial(self.body, part, macro) for part in (body[:middle], body[middle + 1 :])]
        return self.either(test, *(branches[::-1] if start.startswith("!") else branches))

    def tested(self, nodes: list[Node]) -> Pieces | None:
        """None if it asks about something that is unknown here."""
        nodes = [node for node in nodes if not isinstance(node, str) or node.strip()]
        if len(nodes) == 1 and isinstance(word := nodes[0], str):
            word = word.strip()
            if re.fullmatch(r"[.$]?[a-zA-Z][\w-]*", word, re.ASCII):
                is_a_value = word.lower() in ("true", "on", *FALSE)
                nodes = [word] if is_a_value else parse(f"{{{{{word}}}}}")
        pieces: Pieces = []
        for node in nodes:
            with self.deeper():
                more = self.read([node]) if isinstance(node, str) else self.known(node)
            if more is None:
                return None
            pieces += more
        return pieces

    def either(
        self, test: Pieces, then: Callable[[], Pieces], otherwise: Callable[[], Pieces]
    ) -> Pieces:
        """A branch that cannot be taken is not read, so it sets no constant."""

        def choose(test: Pieces) -> Pieces:
            if (known := truth(test)) is not None:
                return then() if known else otherwise()
            self.source.note_tested(test)
            with self.perhaps():
                return [Choice(condition_of(test, self.place), then(), otherwise())]

        return self.for_each_branch(test, choose)

    def variable_macro(self, macro: Macro, symbol: str, rest: list[Node]) -> Pieces | None:
        first, given = two_arguments(rest)
        if symbol.endswith("=") and given is None and macro.body is None:
            return None
        if not (name := self.name_in(first)):
            return None
        variable = self.source.variable(name, is_global="global" in macro.name)
        if macro.body is None:
            return self.operate(variable, symbol, partial(self.read, given or []))
        return self.operate(variable, symbol, partial(self.body, macro.body, macro))

    def name_in(self, nodes: list[Node]) -> str:
        """Empty if it is not known until the chat runs."""
        return (plain(self.read(nodes)) or "").strip()

    def shorthand(self, found: re.Match[str], given: list[Node]) -> Pieces | None:
        scope, name, symbol = found.groups("")
        if symbol in ("", "++", "--") and (given[1:] or _opening(given).strip()):
            return None
        variable = self.source.variable(name, is_global=scope == "$")
        return self.operate(variable, symbol, lambda: stripped(self.read(given)))

    def operate(
        self, variable: Variable | Constant, symbol: str, given: Callable[[], Pieces]
    ) -> Pieces:
        def get() -> Pieces:
            return self.spend(variable.get())

        def apply(symbol: str) -> Pieces:
            return self.for_each_branch(given(), partial(self.apply, variable, symbol))

        match symbol:
            case "":
                return get()
            case "exists":
                return variable.exists()
            case "delete":
                return variable.delete()
            case "++" | "--":
                return variable.add(["1" if symbol == "++" else "-1"], self.place) + get()
            case "??" | "||" | "??=" | "||=":
                test = variable.exists() if "?" in symbol else get()
                if symbol.endswith("="):
                    return self.either(test, list, partial(apply, "=")) + get()
                return self.either(test, get, given)
        return apply(symbol)

    def apply(self, variable: Variable | Constant, symbol: str, given: Pieces) -> Pieces:
        if symbol in COMPARISONS:
            held = variable.get() if symbol in EQUALITY else variable.as_amount()
            return [compared(self.spend(held), symbol, given, self.place)]
        if symbol != "=":
            amount = given if symbol == "+=" else _negative(given, self.place)
            return variable.add(amount, self.place)
        is_a_start = self.place is Place.PERSONA_PROMPT and not self.is_conditional
        if is_a_start and isinstance(variable, Variable) and (text := plain(given)) is not None:
            wording = _("Variables that the definition sets start at that value: %(names)s.")
            self.source.notes.approximated("starting-value", wording, variable.name)
            variable.start_at(text)
            return []
        return variable.set(given, self.place)

    def for_each_branch(self, given: Pieces, use: Callable[[Pieces], Pieces]) -> Pieces:
        """A formula holds no choice and no change, so they move outside the macro that uses one."""
        made, given = changes(given), shown(self.spend(given))
        choices = ((index, one) for index, one in enumerate(given) if isinstance(one, Choice))
        if not (found := next(choices, None)):
            return made + use(given)
        index, choice = found
        with self.deeper(), self.perhaps():
            then, otherwise = (
                self.for_each_branch([*given[:index], *branch, *given[index + 1 :]], use)
                for branch in (choice.then, choice.otherwise)
            )
        return [*made, Choice(choice.condition, then, otherwise)]

    def spend(self, pieces: Pieces) -> Pieces:
        self.room -= 1 + size_of(pieces)
        if self.room < 0:
            raise too_long(language_limits.TEMPLATE_CHARACTERS)
        return pieces

    @contextmanager
    def deeper(self) -> Iterator[None]:
        if self.depth == language_limits.NESTING:
            raise too_deep(0)
        self.depth += 1
        yield
        self.depth -= 1

    @contextmanager
    def perhaps(self) -> Iterator[None]:
        before, self.is_conditional = self.is_conditional, True
        yield
        self.is_conditional = before


def _opening(nodes: Sequence[Node]) -> str:
    return nodes[0] if nodes and isinstance(nodes[0], str) else ""


def _dice(text: str) -> Pieces | None:
    dice = DICE.fullmatch(text.lower().replace(" ", ""))
    if not dice or not 0 < (count := int(dice[1] or 1)) <= limits.DICE:
        return None
    return [formula("+".join([f"Roll({dice[2]})"] * count) + (dice[3] or ""))]


def _negative(amount: Pieces, place: Place) -> Pieces:
    if (text := plain(amount)) is None:
        return [formula(f"-({expression(amount, place)})")]
    return [as_text(-(as_number(text) or 0))]
