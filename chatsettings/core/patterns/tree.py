"""A pattern's tree, and what can be told about a pattern without running it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from chatsettings.core.patterns.characters import Ranges


@dataclass(frozen=True, slots=True)
class Characters:
    ranges: Ranges
    negated: bool = False
    #: Unicode properties, written as the engine reads them.
    properties: tuple[str, ...] = ()
    #: The character, when the pattern names just that one.
    literal: str = ""


@dataclass(frozen=True, slots=True)
class Series:
    items: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Either:
    options: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Group:
    body: "Node"
    number: int


@dataclass(frozen=True, slots=True)
class Repeat:
    body: "Node"
    least: int
    most: int | None
    lazy: bool


@dataclass(frozen=True, slots=True)
class Look:
    body: "Node"
    behind: bool
    negated: bool


@dataclass(frozen=True, slots=True)
class Anchor:
    symbol: Literal["^", "$", "b", "B"]


@dataclass(frozen=True, slots=True)
class Reference:
    number: int


Node = Characters | Series | Either | Group | Repeat | Look | Anchor | Reference


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Series(inner) | Either(inner):
            return inner
        case Group(body) | Repeat(body) | Look(body):
            return (body,)
    return ()


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in children(node):
        yield from walk(child)


def expansion(node: Node) -> int:
    """The pattern's size once the engine has written its counted repeats out."""
    size = sum(map(expansion, children(node))) or 1
    if isinstance(node, Repeat):
        return size * max(1, node.least + (node.most != node.least))
    return size


def can_be_empty(node: Node) -> bool:
    match node:
        case Characters():
            return False
        case Either(options):
            return any(map(can_be_empty, options))
        case Look() | Repeat(least=0):
            return True
    return all(map(can_be_empty, children(node)))


def is_anchored(node: Node) -> bool:
    """Whether a match can only begin where the text does."""
    match node:
        case Series((first, *_)) | Group(first):
            return is_anchored(first)
        case Either(options):
            return all(map(is_anchored, options))
    return node == Anchor("^")


def needles(node: Node) -> frozenset[str]:
    """Case-folded texts of which every match holds at least one. Empty when there are none."""
    match node:
        case Characters(literal=literal) if literal:
            return frozenset({literal.casefold()})
        case Group(body):
            return needles(body)
        case Repeat(body, least) if least:
            return needles(body)
        case Either(options) if all(found := [needles(option) for option in options]):
            return frozenset().union(*found)
        case Series(items):
            # The last of the longest: an opening tag whose closing one is missing is the slow case.
            choices = [choice for choice in _needles_along(items) if choice]
            return max(reversed(choices), key=lambda c: min(map(len, c)), default=frozenset())
    return frozenset()


def _needles_along(items: tuple[Node, ...]) -> Iterator[frozenset[str]]:
    for plain, run in groupby(items, lambda item: bool(_literal(item))):
        if plain:
            yield frozenset({"".join(map(_literal, run)).casefold()})
        else:
            yield from map(needles, run)


def _literal(node: Node) -> str:
    return node.literal if isinstance(node, Characters) else ""
