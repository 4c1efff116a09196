"""A message is written once, which may change the state, and then read any number of times."""

import re
import sys
from collections.abc import Callable, Collection, Iterator, Sequence, Set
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

_PIECE = re.compile(r"\w+|\W", re.ASCII)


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

    def attempt(book: Rulebook, message: Message, stalled: Collection[str]) -> View:
        run = _Run(book, message, limits.MESSAGE_SECONDS, stalled, traced)
        scope = run.scope(book.values(state_after), effect.shown, reader)
        return run.view(channel, scope, depth=depth)

    return _rewritten_once(book, message, channel, stalled, attempt)


def draft(book: Rulebook, state: State, message: Message, reader: str) -> str:
    """As much of an unfinished message's user view as no ending can hide.

    Each rule passes on only what it has settled. When that cannot be worked out in time, nothing
    is known to be safe and the draft is empty.
    """
    if not book.chain(message.source, "user").rules:
        return _unless_blank(message.text)

    def attempt(book: Rulebook, message: Message, stalled: Collection[str]) -> View:
        run = _Run(book, message, limits.DRAFT_SECONDS)
        return View(run.draft(run.scope(book.values(state), state.pending, reader)))

    try:
        return _rewritten_once(book, message, "user", (), attempt).text
    except Failure:
        return ""


def _rewritten_once(
    book: Rulebook,
    message: Message,
    channel: str,
    stalled: Collection[str],
    attempt: Callable[[Rulebook, Message, Collection[str]], View],
) -> View:
    """A file can say anything, and a closed rule that it gets past may be keeping a secret.

    So it is believed only if that shows nothing but the file, or no more than the rule would.
    """
    imported, rules = message.rewritten, book.chain(message.source, channel).rules
    if not imported or all(
        imported.is_open(one.origin.setting_id) for one in rules if imported.has_passed(one.rule)
    ):
        return attempt(book, message, stalled)

    def is_believed(setting_id: object) -> bool:
        return setting_id not in book.guests or imported.is_open(setting_id)

    believed = replace(message, rewritten=replace(imported, is_open=is_believed))
    # A guest's rules could make any two texts look alike.
    once = again = attempt(book.without_guests, believed, stalled)
    if imported.length or once.text != message.text:
        again = attempt(book.without_guests, message, once.outcome)
    is_safe = _is_within(once.text, again.text) and not again.stalls
    return attempt(book, believed if is_safe else message, again.outcome)


def _is_within(text: str, other: str) -> bool:
    """Whether `other` is `text` with words or signs added."""
    rest = iter(_PIECE.findall(other))
    return all(piece in rest for piece in _PIECE.findall(text))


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
        #: Where the imported part ends, in the text as the rules so far have left it.
        self.imported_to = 0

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

    def draft(self, scope: Scope) -> str:
        chain, text = self.book.chain(self.message.source, "user"), self.begin()
        for one in chain.rules:
            if not one.rule.reaches(0) or (start := self.start_of(one, text)) is None:
                continue
            pattern = self.pattern(one.rule)
            matches, end = pattern.find_so_far(text[start:], self.budget, every=one.rule.is_global)
            # While a `delete` can still match, the whole message may yet be hidden.
            if one.deletes and (matches or not pattern.anchored or not end):
                return ""
            if matches and one in chain.awaiting_the_end:
                matches, end = [], matches[0].start
            text = self.substitute(one.rule, text[: start + end], start, matches, scope, True)
        return _unless_blank(text)

    def view(self, channel: str, scope: Scope, *, depth: int = 0, writing: bool = False) -> View:
        text, steps, stalls = self.begin(), [], []
        for one in self.book.chain(self.message.source, channel).rules:
            if not one.rule.reaches(depth) or (start := self.start_of(one, text)) is None:
                continue
            if self.stalled and one.key in self.stalled:
                stalls.append(one.origin)
                continue
            before = (dict(scope.assigned), set(scope.commands)) if self.traced else None
            try:
                pattern = self.pattern(one.rule)
                if not (found := pattern.find(text[start:], self.budget, every=one.rule.is_global)):
                    continue
                text = self.substitute(one.rule, text, start, found, scope, writing)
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

    def begin(self) -> str:
        """The text for a pass through the rules."""
        if imported := self.message.rewritten:
            self.imported_to = imported.length or sys.maxsize
        return self.message.text

    def start_of(self, one: MountedRule, text: str) -> int | None:
        """Where the text that is this rule's to read begins. None if there is none."""
        imported = self.message.rewritten
        if imported and imported.has_passed(one.rule) and imported.is_open(one.origin.setting_id):
            return self.imported_to if self.imported_to < len(text) else None
        return 0

    def pattern(self, rule: Rule) -> Pattern:
        if rule.names_in_search:
            return with_names(rule.search, rule.flags, self.message.parties())
        return rule.pattern

    def substitute(
        self,
        rule: Rule,
        text: str,
        start: int,
        matches: Sequence[Match],
        scope: Scope,
        writing: bool,
    ) -> str:
        """Replace the matches of `text[start:]`. A rule that is stopped leaves nothing behind."""
        if len(matches) * (rule.template.size + len(rule.trim_strings)) > limits.RULE_STEPS:
            raise _too_much()
        restore = scope.checkpoint()
        pieces, position = [text[:start]], start
        room = first_room = len(self.message.text) + limits.GROWTH - len(text)
        imported_to = self.imported_to
        for match in matches:
            begins, ends, grown = start + match.start, start + match.end, first_room - room
            scope.bind(_trimmed(match.groups, rule.trim_strings))
            if writing:
                scope.run(rule.template)
            room += ends - begins
            pieces += [text[position:begins], scope.render(rule.template, room)]
            position = ends
            if (room := room - len(pieces[-1])) < 0:
                restore()
                raise _too_much()
            if begins < self.imported_to:
                # What replaces old and new text together counts as new, so that no rule misses it.
                is_old = ends <= self.imported_to
                imported_to = self.imported_to + first_room - room if is_old else begins + grown
        self.imported_to = imported_to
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
