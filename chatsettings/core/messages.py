"""A message is written once, which may change the state, and then read any number of times."""

from collections.abc import Collection, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

from chatsettings.core import limits
from chatsettings.core.chains import MountedRule, Origin
from chatsettings.core.failures import Failure, excerpt, for_trace
from chatsettings.core.language.rendering import Scope
from chatsettings.core.language.values import Value
from chatsettings.core.patterns.matching import Budget, Match, Pattern, with_names
from chatsettings.core.rulebook import Rulebook
from chatsettings.core.schema import Rule
from chatsettings.core.state import Effect, State
from chatsettings.core.variables import MEMORY_READER, SPEECH_READER, SYSTEM_READER, Message
from rpstudio.problems import gettext_noop as _

__all__ = ["Message", "View", "Written", "draft", "read", "write"]

#: One rule that matched or was stopped, as JSON: its `Origin`, `channel`, `reader`, `matches`, the
#: `text` after it, and any `changes`, `commands` and `failures`.
Step = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Written:
    effect: Effect
    state: State
    stop: bool = False
    delete: bool = False
    #: The rules that had to be stopped. Pass it to `read`, which then does not try them again.
    stalled: Sequence[str] = ()
    steps: Sequence[Step] = ()


@dataclass(frozen=True, slots=True)
class View:
    text: str
    #: The rules that `text` is without. Any of them may have been hiding something.
    stalls: tuple[Origin, ...] = ()
    #: The `stalled` that was passed in, with whatever this read had to stop. Store it if it grew.
    outcome: Sequence[str] = ()
    steps: Sequence[Step] = ()


def write(
    book: Rulebook,
    state: State,
    message: Message,
    *,
    writer: str,
    people: Sequence[str],
    characters: Sequence[str],
) -> Written:
    """`writer` is the `ReaderName` of the statements: the sending person, or else the owner."""
    run = _Run(book, message, limits.MESSAGE_SECONDS)
    values = book.values(state)
    scope = run.scope(values, state.pending, writer)
    steps = list(run.view("user", scope, writing=True).steps)
    changes, delete = scope.changes, "delete" in scope.commands

    # Every view is tried now, since a `when` in any of them uses its fields up for all.
    pending, shown = state.pending.union(changes), set[str]()
    for channel, reader in () if delete else run.readers(people or [writer], characters):
        reading = run.scope(values | changes, pending, reader)
        view = run.view(channel, reading)
        shown |= reading.shown
        steps += view.steps if channel != "user" or view.stalls else ()

    effect = replace(
        book.changing(changes),
        used=pending & (shown | scope.acted),
        shown=frozenset(shown),
        ticks=int(book.lore.keeps_time and not delete),
    )
    stop = "stop" in scope.commands
    return Written(effect, state.after(effect), stop, delete, run.stalled, steps)


def read(
    book: Rulebook,
    message: Message,
    state_after: State,
    effect: Effect,
    channel: str,
    reader: str,
    *,
    depth: int = 0,
    stalled: Collection[str] = (),
    traced: bool = False,
) -> View:
    """The message as one reader gets it. `reader` is ignored for `system` and `speech`."""
    if not book.chain(message.source, channel).rules:
        return View(_unless_blank(message.text), outcome=list(stalled))
    reader = {"system": SYSTEM_READER, "speech": SPEECH_READER}.get(channel, reader)
    run = _Run(book, message, limits.MESSAGE_SECONDS, stalled, traced)
    return run.view(channel, run.scope(book.values(state_after), effect.shown, reader), depth=depth)


def draft(book: Rulebook, state: State, message: Message, reader: str) -> str:
    """As much of an unfinished message's user view as no ending can hide.

    Each rule passes on only what it has settled. When that cannot be worked out in time, nothing
    is known to be safe and the draft is empty.
    """
    chain, text = book.chain(message.source, "user"), message.text
    if not chain.rules:
        return _unless_blank(text)
    run = _Run(book, message, limits.DRAFT_SECONDS)
    scope = run.scope(book.values(state), state.pending, reader)
    try:
        for one in chain.rules:
            if not one.rule.reaches(0):
                continue
            pattern = run.pattern(one.rule)
            matches, end = pattern.find_so_far(text, run.budget, every=one.rule.is_global)
            # While a `delete` can still match, the whole message may yet be hidden.
            if one.deletes and (matches or not pattern.anchored or not end):
                return ""
            if matches and one in chain.awaiting_the_end:
                matches, end = [], matches[0].start
            text = run.substitute(one.rule, text[:end], matches, scope, writing=True)
    except Failure:
        return ""
    return _unless_blank(text)


def _unless_blank(text: str) -> str:
    return "" if text.isspace() else text


class _Run:
    """One message's passes through the rules, which share a budget and remember what stalled."""

    def __init__(
        self,
        book: Rulebook,
        message: Message,
        seconds: float,
        stalled: Collection[str] = (),
        traced: bool = True,
    ) -> None:
        self.book = book
        self.message = message
        self.names = message.names()
        self.budget = Budget(seconds)
        self.stalled = list(stalled)
        self.traced = traced

    def scope(self, values: dict[str, Value], pending: Set[str], reader: str) -> Scope:
        return Scope({**self.names, "readername": reader}, values, pending, self.book.domains)

    def readers(
        self, people: Sequence[str], characters: Sequence[str]
    ) -> Iterator[tuple[str, str]]:
        """A channel and a reader for each view that can differ from the others."""
        everyone = {
            "user": people,
            "character": [*characters, MEMORY_READER],
            "system": [SYSTEM_READER],
            "speech": [SPEECH_READER],
        }
        for channel, names in everyone.items():
            if (chain := self.book.chain(self.message.source, channel)).rules:
                yield from (
                    (channel, name) for name in (names if chain.reads_reader else names[:1])
                )

    def view(self, channel: str, scope: Scope, *, depth: int = 0, writing: bool = False) -> View:
        text, steps, stalls = self.message.text, [], []
        for one in self.book.chain(self.message.source, channel).rules:
            if not one.rule.reaches(depth) or self.is_past(one):
                continue
            if self.stalled and one.key in self.stalled:
                stalls.append(one.origin)
                continue
            before = (dict(scope.assigned), set(scope.commands)) if self.traced else None
            try:
                found = self.pattern(one.rule).find(text, self.budget, every=one.rule.is_global)
                if not found:
                    continue
                text = self.substitute(one.rule, text, found, scope, writing)
            except Failure as failure:
                self.stalled.append(one.key)
                stalls.append(one.origin)
                step = {"stalled": True, "failures": [for_trace(failure.problem)]}
            else:
                if not before:
                    continue
                step = {"matches": len(found), **_done(one.rule, scope, *before)}
            place = {
                **one.origin.as_json(),
                "channel": channel,
                "reader": scope.names["readername"],
            }
            steps.append({**place, "text": excerpt(text, limits.TRACED_CHARACTERS), **step})
        return View(_unless_blank(text), tuple(stalls), self.stalled, steps)

    def is_past(self, one: MountedRule) -> bool:
        """Whether the text holds this rule's work already."""
        rewritten = self.message.is_rewritten_by
        return bool(one.rule.skips_imported and rewritten and rewritten(one.origin.setting_id))

    def pattern(self, rule: Rule) -> Pattern:
        if rule.names_in_search:
            return with_names(rule.search, rule.flags, self.message.parties())
        return rule.pattern

    def substitute(
        self, rule: Rule, text: str, matches: Sequence[Match], scope: Scope, writing: bool
    ) -> str:
        """Replace the matches. A rule that has to be stopped halfway leaves nothing behind."""
        if len(matches) * (rule.template.size + len(rule.trim_strings)) > limits.RULE_STEPS:
            raise _too_much()
        restore = scope.checkpoint()
        pieces, position = [], 0
        room = len(self.message.text) + limits.GROWTH - len(text)
        for match in matches:
            scope.bind(_trimmed(match.groups, rule.trim_strings))
            if writing:
                scope.run(rule.template)
            room += match.end - match.start
            pieces += [text[position : match.start], scope.render(rule.template, room)]
            position = match.end
            if (room := room - len(pieces[-1])) < 0:
                restore()
                raise _too_much()
        return "".join(pieces) + text[position:]


def _done(rule: Rule, scope: Scope, assigned: dict[str, Value], commands: set[str]) -> Step:
    """What the rule did besides its text, given what had been done before it."""
    details = {
        "changes": {f: v for f, v in scope.assigned.items() if (f, v) not in assigned.items()},
        "commands": sorted(scope.commands - commands),
        "failures": scope.take_failures(rule.template),
    }
    return {key: detail for key, detail in details.items() if detail}


def _trimmed(groups: dict[str, str], unwanted: Sequence[str]) -> dict[str, str]:
    for text in unwanted:
        groups = {name: group.replace(text, "") for name, group in groups.items()}
    return groups


def _too_much() -> Failure:
    return Failure("rule.too-much", _("The rule put out too much text and was stopped."))
