"""Finds the injections that a chat calls for, without testing the thousands that it does not."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple, Protocol

from ahocorasick_rs import AhoCorasick

from chatsettings.core import limits
from chatsettings.core.chains import Origin
from chatsettings.core.conditions import Key, Terms
from chatsettings.core.patterns.matching import Budget, Pattern
from chatsettings.core.schema import Injection, Setting, digest

#: No term can run from one message into the next across this.
SEAM = "\n\0"
#: The index holds only the start of each word, which bounds how many can overlap in a text.
INDEXED_CHARACTERS = 24


class Said(Protocol):
    @property
    def source(self) -> str: ...

    @property
    def text(self) -> str: ...


@dataclass(frozen=True, eq=False)
class Entry:
    injection: Injection
    setting: Setting
    origin: Origin

    @cached_property
    def key(self) -> str:
        """Names its timers and its lots. It survives a reordering of the list."""
        injection = self.injection
        return digest(self.origin.setting_id, injection.title, injection.source, injection.keys)


class Lore:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = [
            one for one in entries if one.injection.keys is None or one.injection.primary
        ]
        self.positions = {entry: position for position, entry in enumerate(self.entries)}
        self.timed = [one for one in self.entries if one.injection.sticky or one.injection.cooldown]
        self.keeps_time = bool(self.timed)
        #: Those that have to be looked at for every request.
        self.always: list[Entry] = []
        self.by_needle: dict[str, list[Entry]] = defaultdict(list)
        self.most_rounds = self.most_messages = 0
        for entry in self.entries:
            injection, needles = entry.injection, entry.injection.needles
            for needle in {needle[:INDEXED_CHARACTERS] for needle in needles}:
                self.by_needle[needle].append(entry)
            if not needles:
                self.always.append(entry)
            elif injection.scan_depth is None:
                self.most_rounds = max(self.most_rounds, injection.recent_round_count)
            else:
                self.most_messages = max(self.most_messages, injection.scan_depth)
        self.index = AhoCorasick(self.by_needle, store_patterns=True) if self.by_needle else None

    def hinted_by(self, folded: str) -> set[Entry]:
        needles = self.index.find_matches_as_strings(folded, overlapping=True) if self.index else ()
        return {entry for needle in set(needles) for entry in self.by_needle[needle]}


class Hit(NamedTuple):
    groups: Mapping[str, str]
    #: How many of its keys were found.
    score: int = 0


class Window(NamedTuple):
    #: Newest first.
    texts: list[str]
    joined: str
    folded: str


class Scanner:
    """Looks through the end of a chat, and through lore that other lore brought in."""

    def __init__(self, history: Sequence[Said], names: Mapping[str, str], budget: Budget) -> None:
        self.history = history
        self.names = names
        self.budget = budget
        self.brought_in: tuple[str, ...] = ()
        self.fold = lru_cache(maxsize=None)(str.casefold)
        self.length_of = lru_cache(maxsize=None)(self._length_of)
        self.window = lru_cache(maxsize=16)(self._window)

    def candidates(self, lore: Lore) -> set[Entry]:
        found = set(lore.always)
        for said in self._newest(max(lore.most_messages, self.length_of(lore.most_rounds))):
            found |= lore.hinted_by(self.fold(said.text))
            if self.budget.is_spent:
                break
        return found

    def hit(self, entry: Entry) -> Hit | None:
        """Whether its condition and its keys hold. Raises `Failure` when that takes too long."""
        injection, test = entry.injection, entry.injection.test
        if not test and injection.keys is None:
            return Hit({})
        self.budget.check()
        depth = injection.scan_depth
        length = self.length_of(injection.recent_round_count) if depth is None else depth
        recursive = entry.setting.recursive_scanning and not injection.exclude_recursion
        window = self.window(length, injection.source_types, self.brought_in if recursive else ())
        score = 0 if injection.keys is None else self._score(injection, window)
        if score is None or (isinstance(test, Terms) and not test.hold_in(window.folded)):
            return None
        if not isinstance(test, Pattern):
            return Hit({}, score)
        for text in window.texts:
            if matches := test.find(text, self.budget, every=False):
                return Hit(matches[0].groups, score)
        return None

    def _score(self, injection: Injection, window: Window) -> int | None:
        def count(keys: list[Key]) -> int:
            return sum(
                key.is_in(window.joined, window.folded, self.names, self.budget) for key in keys
            )

        if not (primary := count(injection.primary)):
            return None
        if not injection.secondary:
            return primary
        found, listed = count(injection.secondary), len(injection.secondary)
        logic = injection.secondary_logic
        holds = {"any": found, "notAll": found < listed, "none": not found, "all": found == listed}
        return primary + found * (logic in ("any", "all")) if holds[logic] else None

    def _newest(self, count: int) -> Iterable[Said]:
        return islice(reversed(self.history), min(count, limits.SCANNED_MESSAGES))

    def _length_of(self, rounds: int) -> int:
        """How many messages the last rounds hold. Each user message starts a round."""
        length = 0
        for said in self._newest(limits.SCANNED_MESSAGES if rounds > 0 else 0):
            length += 1
            if not (rounds := rounds - (said.source == "user")):
                break
        return length

    def _window(self, length: int, sources: tuple[str, ...], lore: tuple[str, ...]) -> Window:
        texts = [*(said.text for said in self._newest(length) if said.source in sources), *lore]
        return Window(texts, SEAM.join(texts), SEAM.join(map(self.fold, texts)))
