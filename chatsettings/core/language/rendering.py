"""Runs a template: its statements first, if at all, and its text afterwards."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from typing import Any

from chatsettings.core import limits
from chatsettings.core.failures import Failure, excerpt, for_trace
from chatsettings.core.language.evaluation import evaluate
from chatsettings.core.language.expressions import Constant, Expression
from chatsettings.core.language.templates import (
    Assignment,
    Block,
    Capture,
    Command,
    Node,
    Output,
    Template,
    has_statements,
)
from chatsettings.core.language.values import Domain, Value, as_text, same
from rpstudio.problems import gettext_noop as _


class Scope:
    """What the templates of one message or request read, and all that they have done so far."""

    def __init__(
        self,
        built_ins: dict[str, Value],
        values: dict[str, Value],
        pending: Set[str],
        domains: Mapping[str, Domain],
    ) -> None:
        self.values = values
        self.pending = pending
        self.domains = domains
        self.assigned: dict[str, Value] = {}
        self.names: ChainMap[str, Value] = ChainMap({}, self.assigned, values, built_ins)
        self.commands: set[str] = set()
        #: The pending fields whose `when` blocks put out text, and those that ran statements.
        self.shown: set[str] = set()
        self.acted: set[str] = set()
        #: By offset, so that a tag that fails on every match is reported once.
        self.failures: dict[int, Failure] = {}
        self.spoiled = False

    @property
    def changes(self) -> dict[str, Value]:
        """What the statements changed. One failed `set` takes all the others back."""
        return {} if self.spoiled else {f: v for f, v in self.assigned.items() if self._differs(f)}

    def bind(self, groups: Mapping[str, str]) -> None:
        self.names.maps[0] = dict(groups)

    def checkpoint(self) -> Callable[[], None]:
        """Returns a way to take back whatever statements do from here on."""
        assigned, rest = dict(self.assigned), (set(self.commands), set(self.acted), self.spoiled)

        def restore() -> None:
            self.assigned = self.names.maps[1] = assigned
            self.commands, self.acted, self.spoiled = rest

        return restore

    def take_failures(self, template: Template) -> list[dict[str, Any]]:
        """What failed since the last call, for the trace."""
        failures, self.failures = self.failures, {}
        return [for_trace(f.problem.at(template.source, at)) for at, f in failures.items()]

    def run(self, template: Template) -> None:
        if template.has_statements:
            self._run(template.nodes)

    def render(self, template: Template, room: int = limits.GROWTH) -> str:
        """Stops as soon as the text is longer than `room`, which the caller can see."""
        pieces = []
        for piece in self._pieces(template.nodes):
            pieces.append(piece)
            if (room := room - len(piece)) < 0:
                break
        return "".join(pieces)

    def _run(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            match node:
                case Assignment():
                    self._assign(node)
                case Command(name=name):
                    self.commands.add(name)
                case Block() if has_statements(node.inside()):
                    self._run(self._choose(node, self.acted))

    def _pieces(self, nodes: Iterable[Node]) -> Iterator[str]:
        for node in nodes:
            match node:
                case str():
                    yield node
                case Capture(name=name, spelling=spelling):
                    yield as_text(self.names.maps[0].get(name, spelling))
                case Output(expression=expression):
                    yield as_text(self._try(expression))
                case Block():
                    yield from self._pieces(self._choose(node, self.shown))

    def _choose(self, block: Block, fired: set[str]) -> list[Node]:
        waiting = {name for name in block.watches if name in self.pending or self._differs(name)}
        if block.keyword == "when" and not waiting:
            return []
        for branch in block.branches:
            if branch.condition is None or self._try(branch.condition):
                fired |= waiting
                return branch.body
        return []

    def _differs(self, field: str) -> bool:
        return field in self.assigned and not same(self.assigned[field], self.values[field])

    def _try(self, expression: Expression) -> Value:
        try:
            return evaluate(expression, self.names)
        except Failure as failure:
            self._note(failure, expression.at)
            return None

    def _assign(self, node: Assignment) -> None:
        try:
            if node.field not in self.domains:
                raise no_field(node.field)
            domain, value = self.domains[node.field], evaluate(node.expression, self.names)
            # A name without a value counts as empty text, which only a text field can hold.
            if value is None and not isinstance(node.expression, Constant):
                value = ""
            self.assigned[node.field] = domain.fit(value)
        except Failure as failure:
            self._note(failure, node.at)
            self.spoiled = True

    def _note(self, failure: Failure, at: int) -> None:
        if len(self.failures) < limits.PROBLEMS:
            self.failures.setdefault(at, failure)


def no_field(name: str) -> Failure:
    return Failure("field.unknown", _("There is no field %(name)s."), name=excerpt(name))
