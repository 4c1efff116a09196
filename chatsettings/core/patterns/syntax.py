"""Reads ECMAScript's patterns, with the leniencies that browsers and Dart allow."""

import re

import regex

from chatsettings.core import limits
from chatsettings.core.failures import Failure, open_bracket, too_deep, too_long
from chatsettings.core.patterns import characters
from chatsettings.core.patterns.characters import complement, in_any_case, merged
from chatsettings.core.patterns.tree import (
    Anchor,
    Characters,
    Either,
    Group,
    Look,
    Node,
    Reference,
    Repeat,
    Series,
    expansion,
)
from rpstudio.problems import gettext_noop as _

GROUPS = re.compile(r"\\.|\[(?:\\.|[^\]\\])*+|(\((?!\?)|\(\?<(?![=!])([^>()]*))", re.DOTALL)
GROUP_OPENING = re.compile(r"\?(?:(:)|(<?)([=!])|<((?:[^\W\d]|\$)[\w$]*)>)")
QUANTIFIER = re.compile(r"(?:([*+?])|\{([0-9]+)(,?)([0-9]*)\})(\??)")
NUMBER = re.compile(r"[1-9][0-9]{0,8}")
NAMED_REFERENCE = re.compile(r"k<([^>]*)>")
PROPERTY = re.compile(r"[pP]\{[\w=]+\}")
CODE = re.compile(r"(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4}))")
PAIR = re.compile(r"u([dD][89abAB][0-9a-fA-F]{2})\\u([dD][c-fC-F][0-9a-fA-F]{2})")
BRACED_CODE = re.compile(r"u\{0*((?:10|[0-9a-fA-F])?[0-9a-fA-F]{1,4})\}")
OCTAL = re.compile(r"[0-3][0-7]{0,2}|[4-7][0-7]?")
CONTROL = re.compile(r"c([A-Za-z])")
CLASS_CONTROL = re.compile(r"c([A-Za-z0-9_])")

SHORTHANDS = {"d": characters.DIGITS, "w": characters.WORD, "s": characters.SPACES}
SHORTHANDS |= {letter.upper(): complement(ranges) for letter, ranges in SHORTHANDS.items()}
CONTROLS = {"b": 8, "t": 9, "n": 10, "v": 11, "f": 12, "r": 13}
BOUNDS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
WITHIN_LINE = Characters(characters.LINE_BREAKS, negated=True)


class Parser:
    """`flags` may hold `i`, `m`, `s` and `u`. Raises `Failure`."""

    def __init__(self, source: str, flags: str) -> None:
        if len(source) > limits.PATTERN_CHARACTERS:
            raise too_long(limits.PATTERN_CHARACTERS)
        self.source = source
        self.flags = flags
        self.at = self.opened = 0
        #: Each group's name, or None. A reference may come before its group.
        self.groups = [found[2] for found in GROUPS.finditer(source) if found[1]]
        #: The offsets of escapes that are plain letters here, but more in other dialects.
        self.idle_escapes: list[int] = []

    def parse(self) -> Node:
        tree = self.either(0)
        if self.at < len(self.source):
            wording = _("This ) closes nothing. To match a bracket, write \\).")
            raise Failure("pattern.stray-bracket", wording, self.at)
        if len(self.groups) > limits.PATTERN_GROUPS:
            wording = _("A pattern can have %(limit)s groups at most.")
            raise Failure("pattern.too-many-groups", wording, limit=limits.PATTERN_GROUPS)
        if expansion(tree) > limits.PATTERN_EXPANSION:
            wording = _("Written out, this pattern's repeats pass %(limit)s steps. Use * or +.")
            raise Failure("pattern.too-large", wording, limit=limits.PATTERN_EXPANSION)
        return tree

    def skip(self, text: str) -> bool:
        found = self.source.startswith(text, self.at)
        self.at += len(text) * found
        return found

    def take(self, shape: re.Pattern[str]) -> re.Match[str] | None:
        if found := shape.match(self.source, self.at):
            self.at = found.end()
        return found

    def next(self) -> str:
        self.at += 1
        return self.source[self.at - 1 : self.at]

    def either(self, depth: int) -> Node:
        options = [self.series(depth)]
        while self.skip("|"):
            options.append(self.series(depth))
        return Either(tuple(options)) if len(options) > 1 else options[0]

    def series(self, depth: int) -> Node:
        items: list[Node] = []
        while self.source[self.at : self.at + 1] not in ("", "|", ")"):
            item = self.assertion() or self.atom(depth)
            if items and (whole := _from_surrogates(items[-1], item)):
                items.pop()
                item = whole
            repeatable = not (isinstance(item, Anchor) or (isinstance(item, Look) and item.behind))
            items.append(self.quantified(item) if repeatable else item)
        return Series(tuple(items))

    def assertion(self) -> Node | None:
        for symbol in ("^", "$"):
            if self.skip(symbol):
                if "m" not in self.flags:
                    return Anchor(symbol)
                self.refuse_quantifier()
                return Look(WITHIN_LINE, behind=symbol == "^", negated=True)
        return Anchor("b") if self.skip("\\b") else Anchor("B") if self.skip("\\B") else None

    def refuse_quantifier(self) -> None:
        if found := QUANTIFIER.match(self.source, self.at):
            wording = _("%(sign)s has nothing to repeat. To match the sign, write \\%(sign)s.")
            raise Failure("pattern.nothing-to-repeat", wording, self.at, sign=found[0][0])

    def atom(self, depth: int) -> Node:
        self.refuse_quantifier()
        start, symbol = self.at, self.next()
        match symbol:
            case "(":
                return self.group(start, depth + 1)
            case "[":
                return self.character_class(start)
            case ".":
                return Characters(characters.EVERYTHING) if "s" in self.flags else WITHIN_LINE
            case "\\":
                return self.reference() or self.matching(self.escape(CONTROL))
        return self.matching(ord(symbol))

    def quantified(self, body: Node) -> Node:
        if not (found := self.take(QUANTIFIER)):
            return body
        sign, low, comma, high, lazy = found.groups()
        if sign:
            return Repeat(body, *BOUNDS[sign], lazy=bool(lazy))
        least = _count(low)
        most = _count(high) if high else None if comma else least
        if most is not None and most < least:
            raise _out_of_order(found.start())
        return Repeat(body, least, most, bool(lazy))

    def group(self, start: int, depth: int) -> Node:
        if depth > limits.PATTERN_NESTING:
            raise too_deep(start, limits.PATTERN_NESTING)
        opening = self.take(GROUP_OPENING)
        if not opening and self.skip("?"):
            wording = _(
                "Patterns are written as in Dart or JavaScript, where a group begins with "
                "(, (?:, (?<name>, (?=, (?!, (?<= or (?<!."
            )
            raise Failure("pattern.unknown-group", wording, start)
        plain, behind, look, name = opening.groups() if opening else (None,) * 4
        if name and name in self.groups[: self.opened]:
            wording = _("Two groups are called %(name)s.")
            raise Failure("pattern.repeated-name", wording, start, name=name)
        number = self.opened = self.opened + (not plain and not look)
        body = self.either(depth)
        if not self.skip(")"):
            raise open_bracket(start)
        if look:
            return Look(body, bool(behind), negated=look == "!")
        return body if plain else Group(body, number)

    def reference(self) -> Reference | None:
        start = self.at - 1
        if (digits := NUMBER.match(self.source, self.at)) and int(digits[0]) <= len(self.groups):
            self.at = digits.end()
            return Reference(int(digits[0]))
        if not (any(self.groups) and self.source.startswith("k", self.at)):
            return None
        if not (named := self.take(NAMED_REFERENCE)) or named[1] not in self.groups:
            wording = _("\\k needs the name of one of this pattern's groups, as in \\k<name>.")
            raise Failure("pattern.unknown-name", wording, start)
        return Reference(self.groups.index(named[1]) + 1)

    def escape(self, control: re.Pattern[str]) -> int | Characters:
        """What follows a backslash: one code point, or a set."""
        start = self.at - 1
        if "u" in self.flags and (found := self.take(PROPERTY)):
            return Characters((), properties=(_known_property(f"\\{found[0]}", start),))
        if (point := self.code_point(control)) is not None:
            return point
        if self.source.startswith("c", self.at):
            return ord("\\")
        if not (letter := self.next()):
            wording = _("The pattern ends in a backslash. To match one, write \\\\.")
            raise Failure("pattern.last-backslash", wording, start)
        if letter in SHORTHANDS:
            return Characters(SHORTHANDS[letter])
        if letter.isascii() and letter.isalpha() and letter not in CONTROLS:
            self.idle_escapes.append(start)
        return CONTROLS.get(letter, ord(letter))

    def code_point(self, control: re.Pattern[str]) -> int | None:
        if found := self.take(PAIR):
            return _joined(int(found[1], 16), int(found[2], 16))
        if found := self.take(CODE) or ("u" in self.flags and self.take(BRACED_CODE)) or None:
            return int(found[1] or found[2], 16)
        if found := self.take(OCTAL):
            return int(found[0], 8)
        if found := self.take(control):
            return ord(found[1]) % 32
        return None

    def character_class(self, start: int) -> Characters:
        negated = self.skip("^")
        members: list[Characters] = []
        while not self.skip("]"):
            first = self.member(start)
            dash = self.at
            if self.source.startswith("-]", dash) or not self.skip("-"):
                members.append(_as_set(first))
                continue
            last = self.member(start)
            if not isinstance(first, int) or not isinstance(last, int):
                members += map(_as_set, (first, ord("-"), last))
            elif first > last:
                raise _out_of_order(dash)
            else:
                members.append(Characters(((first, last),)))
        ranges = merged(span for member in members for span in member.ranges)
        properties = tuple(name for member in members for name in member.properties)
        return self.matching(Characters(ranges, negated, properties))

    def member(self, start: int) -> int | Characters:
        if not (symbol := self.next()):
            raise open_bracket(start)
        return self.escape(CLASS_CONTROL) if symbol == "\\" else ord(symbol)

    def matching(self, member: int | Characters) -> Characters:
        found = _as_set(member)
        ranges = in_any_case(found.ranges, "u" in self.flags) if "i" in self.flags else found.ranges
        literal = chr(member) if isinstance(member, int) and not 0xD800 <= member < 0xE000 else ""
        return Characters(ranges, found.negated, found.properties, literal)


def _as_set(member: int | Characters) -> Characters:
    return Characters(((member, member),)) if isinstance(member, int) else member


def _count(digits: str) -> int:
    return int(min(float(digits), 10**9))


def _joined(lead: int, trail: int) -> int:
    return 0x10000 + (lead - 0xD800) * 0x400 + trail - 0xDC00


def _from_surrogates(lead: Node, trail: Node) -> Characters | None:
    """People match emoji by their two UTF-16 halves. Here an emoji is one character."""
    leads, trails = _within(lead, 0xD800, 0xDBFF), _within(trail, 0xDC00, 0xDFFF)
    if not (leads and trails) or len(trails) > 20:
        return None
    halves = [half for low, high in leads for half in range(low, high + 1)]
    return Characters(merged((_joined(h, a), _joined(h, b)) for h in halves for a, b in trails))


def _within(node: Node, low: int, high: int) -> characters.Ranges:
    if isinstance(node, Characters) and node.ranges and not node.negated:
        return node.ranges if low <= node.ranges[0][0] and node.ranges[-1][1] <= high else ()
    return ()


def _known_property(name: str, at: int) -> str:
    try:
        regex.compile(name)
    except regex.error:
        wording = _("%(name)s is not a Unicode property.")
        raise Failure("pattern.unknown-property", wording, at, name=name) from None
    return name


def _out_of_order(at: int) -> Failure:
    return Failure("pattern.out-of-order", _("A range has to run from low to high."), at)
