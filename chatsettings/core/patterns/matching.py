"""Runs patterns within a budget of processor time."""

from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from time import monotonic, thread_time
from typing import NamedTuple, TypeVar

import regex

from chatsettings.core.failures import Failure
from chatsettings.core.patterns import tree
from chatsettings.core.patterns.syntax import Parser
from chatsettings.core.patterns.translation import Translator, UnfinishedTranslator
from rpstudio.problems import gettext_noop as _

T = TypeVar("T")

#: How long a pattern may keep the interpreter to itself: at first, and as a last resort.
BRIEFLY, AT_MOST = 0.005, 0.05
#: On a longer text the engine may overshoot its timeout, so it never keeps the interpreter.
LONG_TEXT = 30_000
NAME_TAG = regex.compile(r"\{\{\s*([A-Za-z]+)\s*\}\}")


class Match(NamedTuple):
    start: int
    end: int
    #: By the names that templates use, from `match0`. A group that took no part is empty.
    groups: dict[str, str]


def too_slow() -> Failure:
    return Failure("rule.too-slow", _("The pattern took too long on this text and was stopped."))


class Budget:
    """The processor time for one message or request. It belongs to the thread that made it."""

    def __init__(self, seconds: float, meter: Callable[[], float] = thread_time) -> None:
        self.meter = meter
        self.deadline = meter() + seconds
        self._folded = ("", "")

    @property
    def is_spent(self) -> bool:
        return self.meter() >= self.deadline

    def check(self) -> None:
        if self.is_spent:
            raise too_slow()

    def folded(self, text: str) -> str:
        """Most rules leave the text as it is, so the next one can use the same folding."""
        if text is not self._folded[0]:
            self._folded = (text, text.casefold())
        return self._folded[1]

    def free(self, work: Callable[[], T]) -> T:
        """Do work that is not the text's fault."""
        began = self.meter()
        result = work()
        self.deadline += self.meter() - began
        return result

    def spend(self, attempt: Callable[[float, bool], T], length: int) -> T:
        """Call `attempt(timeout, release_the_interpreter)` until it ends or has had its share.

        The engine's timeout runs by the wall clock, so on a busy machine it proves nothing: only
        an attempt that got the processor counts. Releasing the interpreter is slow where threads
        compete for it, so the attempts alternate, starting with a brief one that keeps it.
        """
        share = (self.deadline - self.meter()) / 4
        plan = ((min(share, BRIEFLY), False), (share, True), (min(share, AT_MOST), False))
        for seconds, release in (*plan, (share * 8, True)) if share > 0 else ():
            began = self.meter()
            try:
                return attempt(seconds, release or length > LONG_TEXT)
            except TimeoutError:
                spent = self.meter() - began
            except MemoryError:
                break
            if release and spent > share / 2:
                break
        # The attempts may have taken everything, and the next pattern is not to blame for that.
        self.deadline = max(self.deadline, self.meter() + share * 2)
        raise too_slow()


class Pattern:
    """Reading one checks it, and raises `Failure`. It is compiled when it is first run."""

    def __init__(self, source: str, flags: str = "") -> None:
        parser = Parser(source, flags)
        self.source = source
        self.flags = flags
        self.tree = parser.parse()
        self.group_names = [f"match{number}" for number in range(len(parser.groups) + 1)]
        self.idle_escapes = parser.idle_escapes
        self.needles = tree.needles(self.tree)
        self.size = max(len(source), tree.expansion(self.tree))
        self.anchored = tree.is_anchored(self.tree)

    def find(self, text: str, budget: Budget, *, every: bool = True) -> list[Match]:
        budget.check()
        if 0 < len(self.needles) < 20 and not any(
            map(budget.folded(text).__contains__, self.needles)
        ):
            return []
        is_compiled = "_finished" in vars(self)
        engine = self._finished if is_compiled else budget.free(lambda: self._finished)
        return self._run(engine, text, budget, every)

    def find_so_far(self, text: str, budget: Budget, *, every: bool) -> tuple[list[Match], int]:
        """For a text that will go on: the matches that are sure, and how far all is settled."""
        matches = self._run(budget.free(lambda: self._unfinished), text, budget, every)
        for index, match in enumerate(matches):
            if match.end == len(text):
                return matches[:index], match.start
        return matches, len(text)

    @cached_property
    def _finished(self) -> regex.Pattern[str]:
        return self._compile(Translator)

    @cached_property
    def _unfinished(self) -> regex.Pattern[str]:
        return self._compile(UnfinishedTranslator)

    def _compile(self, translator: type[Translator]) -> regex.Pattern[str]:
        source = translator(self.tree, ignore_case="i" in self.flags).translate()
        return regex.compile(source, regex.VERSION0, cache_pattern=False)

    def _run(
        self, engine: regex.Pattern[str], text: str, budget: Budget, every: bool
    ) -> list[Match]:
        search = engine.match if self.anchored else engine.search

        def attempt(seconds: float, release: bool) -> list[Match]:
            matches: list[Match] = []
            position, deadline = 0, monotonic() + seconds
            while position <= len(text) and (every or not matches):
                if (left := deadline - monotonic()) <= 0:
                    raise TimeoutError
                if not (found := search(text, position, timeout=left, concurrent=release)):
                    break
                groups = {name: found[name] or "" for name in self.group_names[1:]}
                matches.append(Match(*found.span(), {"match0": found[0], **groups}))
                # Unlike Python, ECMAScript does not try again where it has matched nothing.
                position = found.end() + (not found[0])
            return matches

        return budget.spend(attempt, len(text))


def fill_names(source: str, names: Mapping[str, str], quote: Callable[[str], str] = str) -> str:
    """Replace tags such as `{{User}}`. `names` has lower-case keys; other tags are left alone."""

    def fill(tag: regex.Match[str]) -> str:
        return quote(names[key]) if (key := tag[1].lower()) in names else tag[0]

    return NAME_TAG.sub(fill, source)


def escape(text: str) -> str:
    """A pattern that matches this text, and nothing else."""
    return regex.sub(r"[\\^$.*+?()[\]{}|/-]", r"\\\g<0>", text)


def with_names(source: str, flags: str, names: Mapping[str, str]) -> Pattern:
    """The pattern with names in it, each matched as plain text."""
    return _pattern(fill_names(source, names, lambda name: f"(?:{escape(name)})"), flags)


_pattern = lru_cache(maxsize=512)(Pattern)
