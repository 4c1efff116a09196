"""The rules that one kind of message passes on its way to one channel."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from chatsettings.core.language.expressions import names_in
from chatsettings.core.language.places import MATCH_NAME
from chatsettings.core.language.templates import (
    Assignment,
    Block,
    Command,
    Output,
    Template,
    expressions_of,
    has_output,
)
from chatsettings.core.language.values import Domain
from chatsettings.core.patterns import tree
from chatsettings.core.schema import Rule, digest


@dataclass(frozen=True, slots=True)
class Origin:
    """Which rule or injection, of which setting."""

    #: What the rulebook was given for that setting: in a live chat, the `ChatSetting`'s id.
    setting_id: Any
    setting_name: str
    index: int
    title: str

    def as_json(self) -> dict[str, Any]:
        setting = {"setting_id": str(self.setting_id), "setting": self.setting_name}
        return {**setting, "index": self.index, "title": self.title}


@dataclass(frozen=True, eq=False)
class MountedRule:
    rule: Rule
    origin: Origin

    @cached_property
    def key(self) -> str:
        """What a stall is stored under. Any edit of the rule gives it another chance."""
        return digest(self.origin.setting_id, self.rule.model_dump(exclude_defaults=True))

    @cached_property
    def deletes(self) -> bool:
        return any(command.name == "delete" for command in self.rule.template.every(Command))


class Chain:
    def __init__(self, rules: Iterable[MountedRule], domains: Mapping[str, Domain]) -> None:
        self.rules = tuple(rules)
        self.domains = domains
        self.reads_reader = any("readername" in one.rule.template.names for one in self.rules)
        self.skips_imported = any(one.rule.skips_imported for one in self.rules)

    @cached_property
    def awaiting_the_end(self) -> frozenset[MountedRule]:
        """Rules whose text hangs on fields that the rest of an unfinished message may still set.

        Merely printing such a field is harmless, unless a later rule could react to what it says.
        """
        settable = {
            node.field for one in self.rules for node in one.rule.template.every(Assignment)
        }
        numbers = {name for name, domain in self.domains.items() if domain.type == "number"}
        waiting, risky = set(), set[str]()
        for one in reversed(self.rules):
            template = one.rule.template
            printed = {
                name for node in template.every(Output) for name in names_in(node.expression)
            }
            if settable & set(_deciding(template)) or risky & printed:
                waiting.add(one)
            risky |= settable if _tells_numbers_apart(one.rule) else settable - numbers
        return frozenset(waiting)


def _deciding(template: Template) -> Iterator[str]:
    """The names that decide which text a template puts out."""
    for block in template.every(Block):
        if has_output(block.inside()):
            for condition in expressions_of(block):
                yield from names_in(condition)


def _tells_numbers_apart(rule: Rule) -> bool:
    if any(MATCH_NAME.fullmatch(name) for name in _deciding(rule.template)):
        return True
    return any(
        ord("0") < edge <= ord("9")
        for node in tree.walk(rule.pattern.tree)
        if isinstance(node, tree.Characters)
        for low, high in node.ranges
        for edge in (low, high + 1)
    )
