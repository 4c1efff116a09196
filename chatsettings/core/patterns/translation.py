"""Writes a pattern's tree in the dialect of `regex`, keeping ECMAScript's meaning.

Group 1 comes out under the name `match1`, which is what templates call it.
"""

from dataclasses import dataclass, replace
from itertools import count

from chatsettings.core.patterns.characters import EVERYTHING, LAST, complement, merged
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
    can_be_empty,
    walk,
)

ANCHORS = {"^": r"\A", "$": r"\Z", "b": r"(?a:\b)", "B": r"(?!(?a:\b))"}
ANY = "(?s:.)"
TO_THE_END = f"{ANY}*+"
#: The engine looks at its clock between steps, and a run of one set is one step. So a set with
#: more ranges than this, which is slow to test, is written in a form that takes a step each time.
WIDE_SET = 16


@dataclass(frozen=True, slots=True)
class Context:
    #: Inside a lookbehind, which is matched from right to left.
    backwards: bool = False
    open_groups: frozenset[int] = frozenset()


class Translator:
    def __init__(self, tree: Node, *, ignore_case: bool) -> None:
        self.tree = tree
        self.ignore_case = ignore_case
        self.loops = count()

    def translate(self) -> str:
        return self.write(self.tree, Context())

    def write(self, node: Node, context: Context) -> str:
        match node:
            case Characters():
                return _set(node)
            case Series(items):
                return "".join(self.write(item, context) for item in items)
            case Either(options):
                return f"(?:{'|'.join(self.write(option, context) for option in options)})"
            case Group(body, number):
                inside = replace(context, open_groups=context.open_groups | {number})
                return f"(?P<match{number}>{self.write(body, inside)})"
            case Repeat():
                return self.repeat(node, context)
            case Look(body, behind, negated):
                inner = self.write(body, replace(context, backwards=behind))
                return f"(?{'<' * behind}{'!' if negated else '='}{inner})"
            case Anchor(symbol):
                return ANCHORS[symbol]
            case Reference(number):
                # A group that has not matched, or not yet finished, counts as empty.
                again = f"(?{'i' * self.ignore_case}:(?P=match{number}))"
                return "" if number in context.open_groups else f"(?(match{number}){again})"

    def repeat(self, node: Repeat, context: Context) -> str:
        def in_order(*pieces: str) -> str:
            return "".join(reversed(pieces) if context.backwards else pieces)

        body = self.write(node.body, context)
        if node.most != 1:
            body = in_order(_forget(node.body), body)
        if node.least == node.most or not can_be_empty(node.body):
            return _times(body, node.least, node.most, node.lazy)
        # An optional round may not match nothing. Only nothing is found again at the very end.
        name = f"Round{next(self.loops)}"
        advancing = in_order(f"(?P<{name}>{body})", f"(?!{TO_THE_END}(?P={name}))")
        more = None if node.most is None else node.most - node.least
        required = _times(body, node.least, node.least, False) if node.least else ""
        return in_order(required, _times(advancing, 0, more, node.lazy))


class UnfinishedTranslator(Translator):
    """For a text that will go on. Whatever would look past its end matches there instead.

    So a match that stops short of the end is the very match that the finished text will have, and
    one that reaches the end marks the first place where the outcome is still open.
    """

    def __init__(self, tree: Node, *, ignore_case: bool) -> None:
        super().__init__(tree, ignore_case=ignore_case)
        self.finished = Translator(tree, ignore_case=ignore_case)
        self.loops = self.finished.loops
        self.groups = {node.number: node for node in walk(tree) if isinstance(node, Group)}
        self.alphabets: dict[int, str] = {}

    def translate(self) -> str:
        # Leaving the first character as it is lets the engine skip ahead to it.
        match self.tree:
            case Series((Characters() as first, *rest)):
                return _set(first) + self.write(Series(tuple(rest)), Context())
        return super().translate()

    def write(self, node: Node, context: Context) -> str:
        if isinstance(node, Series | Either | Group) or (
            isinstance(node, Repeat) and not isinstance(node.body, Characters)
        ):
            return super().write(node, context)
        usual = self.finished.write(node, context)
        match node:
            case Repeat(Characters() as body, least):
                return f"(?:{usual}|{_set(body)}{{0,{least - 1}}}+\\Z)" if least else usual
            case Look(body, behind=False):
                return f"(?:(?=(?>{self.write(body, context)})\\Z){TO_THE_END}|{usual})"
            case Look(body) if any(isinstance(n, Look) and not n.behind for n in walk(body)):
                return f"(?:{TO_THE_END}|{usual})"
            case Reference(number):
                return f"(?:{usual}|{self.alphabet(number)}*+\\Z)"
        return f"(?:{usual}|\\Z)"

    def alphabet(self, number: int) -> str:
        """A set that holds every character which that group can match."""
        if number not in self.alphabets:
            inside = [n for n in walk(self.groups[number]) if isinstance(n, Characters | Reference)]
            ranges = merged(span for node in inside for span in _at_most(node))
            self.alphabets[number] = _set(Characters(ranges)) if len(ranges) <= WIDE_SET else ANY
        return self.alphabets[number]


def _at_most(node: Characters | Reference) -> tuple[tuple[int, int], ...]:
    if isinstance(node, Reference) or node.properties:
        return EVERYTHING
    return complement(node.ranges) if node.negated else node.ranges


def _forget(body: Node) -> str:
    """Each round of a repeat starts with its groups empty."""
    return "".join(f"(?P<match{node.number}>)" for node in walk(body) if isinstance(node, Group))


def _times(body: str, least: int, most: int | None, lazy: bool) -> str:
    return f"(?:{body}){{{least},{'' if most is None else most}}}{'?' * lazy}"


def _set(node: Characters) -> str:
    ranges, negated = node.ranges, node.negated
    if not node.properties:
        if ranges and ranges[-1][1] == LAST:
            ranges, negated = complement(ranges), not negated
        if not ranges:
            return ANY if negated else f"(?:(?!){ANY})"
    members = "".join(_point(low) + f"-{_point(high)}" * (high > low) for low, high in ranges)
    written = f"[{'^' * negated}{members}{''.join(node.properties)}]"
    return f"(?:(?={written}){ANY})" if len(ranges) + len(node.properties) > WIDE_SET else written


def _point(point: int) -> str:
    return chr(point) if chr(point).isalnum() else f"\\U{point:08x}"
