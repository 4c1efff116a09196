"""Reads an expression into a tree. Each node keeps `at`, its offset in the source."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from unicodedata import normalize
from zlib import crc32

from chatsettings.core import limits
from chatsettings.core.failures import (
    Failure,
    excerpt,
    nearest,
    open_bracket,
    open_quote,
    too_deep,
    too_long,
)
from chatsettings.core.language.tokens import CONSTANTS, Token, tokenize_expression
from chatsettings.core.language.values import Value, tidy
from rpstudio.problems import Refused
from rpstudio.problems import gettext_noop as _

#: From the loosest to the tightest.
PRECEDENCE = (("||",), ("&&",), ("==", "!="), ("<", "<=", ">", ">="), ("+", "-"), ("*", "/"))
#: How many values each function takes; None for one or more.
FUNCTIONS = {
    "floor": 1, "ceil": 1, "round": 1, "RandomInt": 2, "Roll": 1, "OneOf": None, "Pick": None,
}  # fmt: skip
ARITY = {name.lower(): count for name, count in FUNCTIONS.items()}
CURLY_QUOTES = str.maketrans("“”「」‘’。、", '""""\'\'.,')


@dataclass(frozen=True, slots=True)
class Constant:
    value: Value
    at: int


@dataclass(frozen=True, slots=True)
class Name:
    #: In lower case, as it is looked up.
    name: str
    spelling: str
    at: int


@dataclass(frozen=True, slots=True)
class Unary:
    operator: str
    operand: "Expression"
    at: int


@dataclass(frozen=True, slots=True)
class Chain:
    """Operands joined by operators of one precedence. It is flat, so a long sum is not deep."""

    operands: tuple["Expression", ...]
    operators: tuple[str, ...]
    at: int


@dataclass(frozen=True, slots=True)
class Call:
    name: str
    arguments: tuple["Expression", ...]
    at: int
    #: Differs for each call that is written, so that each one draws its own lot.
    salt: int


Expression = Constant | Name | Unary | Chain | Call


def parse_expression(source: str) -> Expression:
    """Read an expression that stands alone, outside any tag. Raises `Refused`."""
    try:
        if len(source) > limits.VALUE_CHARACTERS:
            raise too_long(limits.VALUE_CHARACTERS)
        tokens = list(tokenize_expression(source))
        return ExpressionParser(tokens, len(source), salt_of(source)).parse()
    except Failure as failure:
        raise Refused(failure.within(source)) from None


def salt_of(source: str) -> int:
    return crc32(source.encode(errors="replace"))


def parts(expression: Expression) -> Iterator[Expression]:
    """The expression and everything inside it."""
    yield expression
    match expression:
        case Unary(operand=operand):
            yield from parts(operand)
        case Chain(operands=inner) | Call(arguments=inner):
            for each in inner:
                yield from parts(each)


def names_in(expression: Expression) -> frozenset[str]:
    return frozenset(part.name for part in parts(expression) if isinstance(part, Name))


def plain_punctuation(text: str) -> str:
    """What a Chinese keyboard's punctuation stands for."""
    return normalize("NFKC", text).translate(CURLY_QUOTES)


def unexpected(token: Token) -> Failure:
    """Say what is wrong with a token, guessing at what was meant."""
    text, plain = token.text, plain_punctuation(token.text)
    if token.kind == "mistake" and plain != text and plain.isascii():
        wording = _("Inside a tag, type %(fix)s in place of the full-width %(found)s.")
        return Failure("template.full-width", wording, token.start, found=text, fix=plain)
    if text in ('"', "'"):
        return open_quote(token.start)
    fixes = {"=": "==", "&": "&&", "|": "||", "and": "&&", "or": "||"}
    fix = f"Match{text[1:]}" if re.fullmatch(r"\$[0-9]+", text) else fixes.get(text.lower())
    if fix:
        wording = _("Here, write %(fix)s in place of %(found)s.")
        return Failure("template.wrong-symbol", wording, token.start, found=text, fix=fix)
    wording = _("%(found)s is not expected here. Is an operator or a pair of quotes missing?")
    return Failure("template.unexpected", wording, token.start, found=excerpt(text))


class ExpressionParser:
    def __init__(
        self, tokens: Sequence[Token], end: int, salt: int, decode: Callable[[str], str] = str
    ) -> None:
        self.tokens = [Token("close", "", end), *reversed(tokens)]
        self.salt = salt
        self.decode = decode

    def parse(self) -> Expression:
        expression = self.chain(0, 0)
        if self.tokens[-1].text:
            raise unexpected(self.tokens[-1])
        return expression

    def take(self, *texts: str) -> Token | None:
        return self.tokens.pop() if self.tokens[-1].text in texts else None

    def chain(self, level: int, depth: int) -> Expression:
        if level == len(PRECEDENCE):
            return self.operand(depth)
        operands, operators = [self.chain(level + 1, depth)], []
        while operator := self.take(*PRECEDENCE[level]):
            operators.append(operator.text)
            operands.append(self.chain(level + 1, depth))
        first = operands[0]
        return Chain(tuple(operands), tuple(operators), first.at) if operators else first

    def operand(self, depth: int) -> Expression:
        token = self.tokens.pop()
        word = token.text.lower()
        if depth > limits.NESTING:
            raise too_deep(token.start)
        if not word:
            raise Failure("template.missing-value", _("A value is missing here."), token.start)
        if word in ("!", "-", "+"):
            return Unary(word, self.operand(depth + 1), token.start)
        if word == "(":
            inner = self.chain(0, depth + 1)
            self.close(token)
            return inner
        if token.kind != "name":
            return Constant(self.constant(token), token.start)
        if bracket := self.take("("):
            return self.call(token, bracket, depth + 1)
        return Name(word, token.text, token.start)

    def constant(self, token: Token) -> Value:
        if token.kind == "string":
            quote, body = token.text[0], token.text[1:-1]
            pieces = re.split(r"(\\.)", body, flags=re.DOTALL)
            return "".join(quote if p == f"\\{quote}" else self.decode(p) for p in pieces)
        if token.kind == "number" and len(token.text) < 300:
            return tidy(float(token.text))
        if token.text.lower() in CONSTANTS:
            return CONSTANTS[token.text.lower()]
        raise unexpected(token)

    def call(self, name: Token, bracket: Token, depth: int) -> Call:
        function = name.text.lower()
        if function not in ARITY:
            wording = _("There is no function %(name)s. Use %(known)s.")
            known = nearest(function, FUNCTIONS) or ", ".join(FUNCTIONS)
            blanks = {"name": excerpt(name.text), "known": known}
            raise Failure("template.unknown-function", wording, name.start, **blanks)
        arguments = [self.chain(0, depth)]
        while self.take(","):
            arguments.append(self.chain(0, depth))
        self.close(bracket)
        if ARITY[function] not in (None, len(arguments)):
            wording = _("%(name)s takes %(count)s value(s) in its brackets.")
            count = ARITY[function]
            raise Failure("template.arguments", wording, name.start, name=name.text, count=count)
        return Call(function, tuple(arguments), name.start, self.salt + name.start)

    def close(self, bracket: Token) -> None:
        if not self.take(")"):
            following = self.tokens[-1]
            raise unexpected(following) if following.text else open_bracket(bracket.start)
