"""Chooses and renders the injections of one request."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from chatsettings.core import limits
from chatsettings.core.failures import Failure, for_trace
from chatsettings.core.language.evaluation import SEED, lot
from chatsettings.core.language.rendering import Scope
from chatsettings.core.language.values import Value
from chatsettings.core.lore import Entry, Hit, Said, Scanner
from chatsettings.core.patterns.matching import Budget
from chatsettings.core.rulebook import Rulebook
from chatsettings.core.state import Effect, State
from chatsettings.core.variables import PromptVariables
from rpstudio.problems import Problem
from rpstudio.problems import gettext_noop as _

#: Near enough for English and for Chinese alike.
BYTES_PER_TOKEN = 3.5
OVER_BUDGET = Problem(
    "injection.over-budget", _("Left out: the injections have used up their room."), {}, "warning"
)


@dataclass(frozen=True, slots=True)
class Inserted:
    #: It goes before this many of the last messages.
    depth: int
    text: str
    title: str


@dataclass(frozen=True, slots=True)
class Injected:
    injections: Sequence[Inserted] = ()
    #: To be recorded only if the request succeeds.
    effect: Effect = Effect()  # noqa: RUF009
    #: For the trace, as JSON: each problem with the `Origin` of its injection.
    failures: Sequence[dict[str, Any]] = ()


def inject(
    book: Rulebook,
    state: State,
    history: Sequence[Said],
    variables: PromptVariables,
    *,
    reader: str,
    random: float,
    context_tokens: int,
    seed: str | None = None,
) -> Injected:
    """`history` is what the replier reads, oldest first. `seed` is the chat's own, for `Pick`."""
    if not book.lore.entries:
        return Injected()
    names = {**variables.names(), "readername": reader, "random": random, SEED: seed}
    parties = {"user": variables.user, "target": variables.target}
    scanner = Scanner(history, parties, Budget(limits.REQUEST_SECONDS))
    return _Request(book, state, scanner, names, context_tokens).choose()


class _Timers:
    """An entry is sticky for some messages after it fired, and then rests for some."""

    def __init__(self, timed: Iterable[Entry], state: State) -> None:
        self.changes: dict[str, int | None] = {k: None for k, n in state.timers.items() if not n}
        self.sticky: set[Entry] = set()
        self.resting: set[Entry] = set()
        for entry in timed if state.timers else ():
            staying = state.timers.get(f"s{entry.key}") if entry.injection.sticky else None
            if staying:
                self.sticky.add(entry)
            elif entry.injection.cooldown and staying == 0:
                self.changes[f"c{entry.key}"] = entry.injection.cooldown
                self.resting.add(entry)
            elif entry.injection.cooldown and state.timers.get(f"c{entry.key}"):
                self.resting.add(entry)

    def start(self, entry: Entry) -> None:
        if entry in self.sticky:
            return
        if entry.injection.sticky:
            self.changes[f"s{entry.key}"] = entry.injection.sticky
        elif entry.injection.cooldown:
            self.changes[f"c{entry.key}"] = entry.injection.cooldown


class _Request:
    def __init__(
        self, book: Rulebook, state: State, scanner: Scanner, names: dict[str, Value], context: int
    ) -> None:
        self.book = book
        self.pending = state.pending
        self.scanner = scanner
        self.names = names
        self.context_tokens = context
        self.timers = _Timers(book.lore.timed, state)
        self.values = book.values(state)
        self.changes: dict[str, Value] = {}
        self.used: set[str] = set()
        self.texts: dict[Entry, str] = {}
        #: Entries that are in or out for good.
        self.decided: set[Entry] = set()
        self.tokens: Counter[object] = Counter()
        self.room = limits.INJECTED_CHARACTERS
        self.failures: list[dict[str, Any]] = []

    def choose(self) -> Injected:
        lore = self.book.lore
        candidates = self.scanner.candidates(lore) | self.timers.sticky
        for number in range(limits.RECURSION_PASSES):
            added = self.admit(sorted(candidates - self.decided, key=self.priority), number > 0)
            feeding = [
                self.texts[entry]
                for entry in added
                if entry.setting.recursive_scanning and not entry.injection.prevent_recursion
            ]
            if not feeding:
                break
            self.scanner.brought_in += tuple(feeding)
            candidates.update(*(lore.hinted_by(text.casefold()) for text in feeding))

        chosen = sorted(
            self.texts, key=lambda entry: (entry.injection.order, lore.positions[entry])
        )
        injections = [
            Inserted(entry.injection.depth, self.texts[entry], entry.injection.title)
            for entry in chosen
            if self.texts[entry].strip()
        ]
        # The fields were used before these changes, which make them pending anew.
        effect = Effect(used=frozenset(self.used)) + self.book.changing(self.changes)
        failures = self.failures[: limits.PROBLEMS]
        return Injected(injections, replace(effect, timers=self.timers.changes), failures)

    def priority(self, entry: Entry) -> tuple[bool, float, int]:
        position = self.book.lore.positions[entry]
        return entry not in self.timers.sticky, -entry.injection.order, position

    def admit(self, candidates: Sequence[Entry], recursing: bool) -> list[Entry]:
        hits = {entry: hit for entry in candidates if (hit := self.hit(entry, recursing))}
        added = []
        for entry in self.without_rivals(hits):
            self.decided.add(entry)
            if self.is_lucky(entry) and self.add(entry, hits[entry]):
                self.timers.start(entry)
                added.append(entry)
        return added

    def hit(self, entry: Entry, recursing: bool) -> Hit | None:
        injection = entry.injection
        if len(self.scanner.history) < injection.delay or entry in self.timers.resting:
            return None
        sticky = entry in self.timers.sticky
        if (
            injection.exclude_recursion
            if recursing
            else injection.delay_until_recursion and not sticky
        ):
            return None
        try:
            return self.scanner.hit(entry) or (Hit({}) if sticky else None)
        except Failure as failure:
            self.decided.add(entry)
            self.report(entry, [for_trace(failure.problem)])
            return None

    def without_rivals(self, hits: dict[Entry, Hit]) -> list[Entry]:
        """Of the entries that share a group, only one goes in."""
        groups = defaultdict(list)
        for entry in hits:
            for name in entry.injection.groups:
                groups[name].append(entry)
        taken = {name for entry in self.texts for name in entry.injection.groups}
        beaten: set[Entry] = set()
        for name, members in groups.items():
            if rivals := [entry for entry in members if entry not in beaten]:
                winners = () if name in taken else self.winners(name, rivals, hits)
                beaten |= set(rivals).difference(winners)
        return [entry for entry in hits if entry not in beaten]

    def winners(self, group: str, rivals: list[Entry], hits: dict[Entry, Hit]) -> list[Entry]:
        if sticky := [entry for entry in rivals if entry in self.timers.sticky]:
            return sticky
        best = max(hits[entry].score for entry in rivals)
        rivals = [e for e in rivals if hits[e].score == best or not e.injection.use_group_scoring]
        if overriding := [entry for entry in rivals if entry.injection.group_override]:
            return overriding[:1]
        marks = list(accumulate(entry.injection.group_weight for entry in rivals))
        drawn = lot(self.names["random"], group) * marks[-1]
        return [next((e for e, mark in zip(rivals, marks, strict=True) if drawn < mark), rivals[0])]

    def is_lucky(self, entry: Entry) -> bool:
        chance = entry.injection.probability
        if chance == 100 or entry in self.timers.sticky:
            return True
        return lot(self.names["random"], (entry.key, entry.origin.index)) * 100 < chance

    def add(self, entry: Entry, hit: Hit) -> bool:
        injection, changes = entry.injection, {}
        if self.room < 0:
            self.report(entry, [for_trace(OVER_BUDGET)])
            return False
        if injection.statements:
            scope = Scope(self.names, self.values, frozenset(), self.book.domains)
            scope.run(injection.statements)
            self.report(entry, scope.take_failures(injection.statements))
            changes = scope.changes
        values = self.values | changes if changes else self.values
        scope = Scope(self.names, values, self.pending, self.book.domains)
        scope.bind(hit.groups)
        text = scope.render(injection.template)
        self.report(entry, scope.take_failures(injection.template))
        # Tags count against the room even when they put nothing out, since they take time.
        self.room -= len(text) + len(injection.source) + len(injection.on_use)
        if self.room < 0 or len(text) > limits.GROWTH or not self.is_within_budget(entry, text):
            self.report(entry, [for_trace(OVER_BUDGET)])
            return False
        self.texts[entry], self.values = text, values
        self.changes |= changes
        self.used |= scope.shown
        return True

    def is_within_budget(self, entry: Entry, text: str) -> bool:
        """Each setting has its own. Once an entry has not fitted, none after it does."""
        setting = entry.setting
        share = setting.budget_percent * self.context_tokens / 100
        if entry.injection.ignore_budget or not (share or setting.token_budget):
            return True
        self.tokens[entry.origin.setting_id] += round(len(text.encode()) / BYTES_PER_TOKEN)
        return self.tokens[entry.origin.setting_id] <= min(
            filter(None, (share, setting.token_budget))
        )

    def report(self, entry: Entry, failures: Iterable[dict[str, Any]]) -> None:
        self.failures += ({**entry.origin.as_json(), **failure} for failure in failures)
