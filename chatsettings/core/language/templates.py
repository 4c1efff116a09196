"""Reads a template into a tree. A broken tag is reported and stays text; the rest is still read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from chatsettings.core import limits
from chatsettings.core.failures import Failure, excerpt, too_deep, too_long
from chatsettings.core.language.expressions import (
    Expression,
    ExpressionParser,
    Name,
    names_in,
    parts,
    salt_of,
    unexpected,
)
from chatsettings.core.language.tokens import TAG_KEYWORDS, Token, tokenize
from rpstudio.problems import Problem
from rpstudio.problems import gettext_noop as _

ESCAPES = {"\\n": "\n", "\\r": "\r", "\\t": "\t", "\\\\": "\\"}
ESCAPE = re.compile(r"\\[nrt\\]")
COMMANDS = ("stop", "delete")

#: `decoded` reads backslash escapes. `only` also leaves real line breaks out.
Escapes = Literal["none", "decoded", "only"]


@dataclass(frozen=True, slots=True)
class Capture:
    #: `match1` for `$1`.
    name: str
    spelling: str
    at: int


@dataclass(frozen=True, slots=True)
class Output:
    expression: Expression
    at: int


@dataclass(frozen=True, slots=True)
class Assignment:
    field: str
    expression: Expression
    at: int


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    at: int


@dataclass(frozen=True, slots=True)
class Branch:
    #: None for `else`.
    condition: Expression | None
    body: list["Node"] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Block:
    keyword: str
    branches: list[Branch]
    at: int
    #: For `when`, the names of which one has to be pending.
    watches: frozenset[str] = frozenset()

    def inside(self) -> Iterator["Node"]:
        for branch in self.branches:
            yield from walk(branch.body)


Node = str | Capture | Output | Assignment | Command | Block
N = TypeVar("N", bound=Node)


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    waiting = list(nodes)[::-1]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, Block):
            waiting += reversed([inner for branch in node.branches for inner in branch.body])


def expressions_of(node: Node) -> list[Expression]:
    match node:
        case Output(expression=expression) | Assignment(expression=expression):
            return [expression]
        case Block(branches=branches):
            return [branch.condition for branch in branches if branch.condition]
    return []


def has_statements(nodes: Iterable[Node]) -> bool:
    return any(isinstance(node, Assignment | Command) for node in nodes)


def has_output(nodes: Iterable[Node]) -> bool:
    return any(isinstance(node, str | Capture | Output) for node in nodes)


class Template:
    def __init__(self, source: str, *, captures: bool = False, escapes: Escapes = "none") -> None:
        parser = _Parser(source, escapes)
        parser.read(tokenize(source, captures=captures))
        self.source = source
        self.nodes = parser.nodes
        failures = sorted(parser.failures, key=lambda failure: failure.at)[: limits.PROBLEMS]
        self.problems: list[Problem] = [failure.within(source) for failure in failures]
        self.every_node = list(walk(self.nodes))
        self.every_part = [
            part for node in self.every_node for one in expressions_of(node) for part in parts(one)
        ]
        self.names = frozenset(part.name for part in self.every_part if isinstance(part, Name))
        self.has_statements = has_statements(self.every_node)
        self.size = len(self.every_node) + len(self.every_part) + len(parser.failures)

    def every(self, kind: type[N]) -> list[N]:
        return [node for node in self.every_node if isinstance(node, kind)]


class _Parser:
    def __init__(self, source: str, escapes: Escapes) -> None:
        self.source = source
        self.escapes = escapes
        self.salt = salt_of(source)
        self.nodes: list[Node] = []
        self.open_blocks: list[Block] = []
        self.failures: list[Failure] = []
        if len(source) > limits.TEMPLATE_CHARACTERS:
            self.failures.append(too_long(limits.TEMPLATE_CHARACTERS))

    def read(self, tokens: Iterable[Token]) -> None:
        tag: list[Token] = []
        for token in tokens:
            if tag and token.kind in ("open", "text", "capture"):
                self.tag(tag)
                tag = []
            if token.kind == "text":
                self.add(self.decode(token.text))
            elif token.kind == "capture":
                name = f"match{token.text[1:].lstrip('0') or 0}"
                self.add("$" if token.text == "$$" else Capture(name, token.text, token.start))
            else:
                tag.append(token)
        if tag:
            self.tag(tag)
        for block in self.open_blocks[: limits.PROBLEMS]:
            wording = _("{{%(keyword)s}} on line %(line)s has no {{end}}.")
            line = self.source.count("\n", 0, block.at) + 1
            self.failures.append(
                Failure("template.missing-end", wording, block.at, keyword=block.keyword, line=line)
            )

    def decode(self, text: str) -> str:
        if self.escapes == "only":
            text = text.replace("\r", "").replace("\n", "")
        return text if self.escapes == "none" else ESCAPE.sub(lambda m: ESCAPES[m[0]], text)

    def add(self, node: Node) -> None:
        if node:
            (self.open_blocks[-1].branches[-1].body if self.open_blocks else self.nodes).append(
                node
            )

    def tag(self, tokens: Sequence[Token]) -> None:
        opening, closing = tokens[0], tokens[-1]
        try:
            if closing.kind != "close":
                _refuse_mistakes(tokens)
                wording = _("This {{ is never closed with }}.")
                raise Failure("template.open-tag", wording, opening.start)
            self.statement(opening.start, tokens[1:-1], closing.start)
        except Failure as failure:
            self.failures.append(failure)
            self.add(self.source[opening.start : closing.end])

    def statement(self, at: int, words: Sequence[Token], end: int) -> None:
        keyword = words[0].text.lower() if words else ""
        if keyword not in TAG_KEYWORDS:
            self.add(self.variable(at, words, end))
        elif keyword == "expr":
            self.add(Output(self.expression(words[1:], end), at))
        elif keyword == "set":
            self.add(self.assignment(at, words[1:], end))
        elif keyword == "command":
            self.add(_command(at, words[1:]))
        elif keyword in ("if", "when"):
            self.open(keyword, at, self.condition(words[1:], end))
        else:
            self.go_on(keyword, at, words[1:], end)

    def expression(self, words: Sequence[Token], end: int) -> Expression:
        return ExpressionParser(words, end, self.salt, self.decode).parse()

    def condition(self, words: Sequence[Token], end: int) -> Expression:
        """A broken condition is false. Its block still opens, so that its `end` is no error too."""
        try:
            return self.expression(words, end)
        except Failure as failure:
            self.failures.append(failure)
            return self.expression([Token("keyword", "false", end)], end)

    def variable(self, at: int, words: Sequence[Token], end: int) -> Output:
        expression = self.expression(words, end)
        if len(words) > 1 or words[0].kind not in ("name", "keyword"):
            wording = _("To show what this comes to, write {{expr %(formula)s}}.")
            formula = excerpt(self.source[at + 2 : end].strip())
            raise Failure("template.missing-expr", wording, at, formula=formula)
        return Output(expression, at)

    def assignment(self, at: int, words: Sequence[Token], end: int) -> Assignment:
        if len(words) < 2 or words[0].kind != "name" or words[1].text != "=":
            _refuse_mistakes(words)
            wording = _("Write a change as {{set field=value}}, such as {{set coins=coins+1}}.")
            raise Failure("template.bad-set", wording, at)
        return Assignment(words[0].text.lower(), self.expression(words[2:], end), at)

    def open(self, keyword: str, at: int, condition: Expression) -> None:
        if len(self.open_blocks) == limits.NESTING:
            raise too_deep(at)
        watches = names_in(condition) if keyword == "when" else frozenset()
        block = Block(keyword, [Branch(condition)], at, watches)
        self.add(block)
        self.open_blocks.append(block)

    def go_on(self, keyword: str, at: int, words: Sequence[Token], end: int) -> None:
        """Read `elseif`, `else` or `end`."""
        block = self.open_blocks[-1] if self.open_blocks else None
        if block is None or (
            keyword != "end" and (block.keyword == "when" or not block.branches[-1].condition)
        ):
            wording = _("This {{%(keyword)s}} belongs to no open {{if}}.")
            raise Failure("template.stray-tag", wording, at, keyword=keyword)
        if keyword == "end":
            self.open_blocks.pop()
        else:
            condition = self.condition(words, end) if keyword == "elseif" else None
            block.branches.append(Branch(condition))
        if words and keyword != "elseif":
            wording = _(
                "{{%(keyword)s}} stands alone. For a further condition, write {{elseif …}}."
            )
            raise Failure("template.extra-words", wording, words[0].start, keyword=keyword)


def _command(at: int, words: Sequence[Token]) -> Command:
    if len(words) != 1 or words[0].text.lower() not in COMMANDS:
        wording = _("The commands are {{command stop}} and {{command delete}}.")
        raise Failure("template.bad-command", wording, at)
    return Command(words[0].text.lower(), at)


def _refuse_mistakes(tokens: Iterable[Token]) -> None:
    """A full-width sign or an open quote says more than the confusion that follows from it."""
    for token in tokens:
        if token.kind == "mistake":
            failure = unexpected(token)
            if failure.problem.code != "template.unexpected":
                raise failure
