"""What an injection looks for in the chat: `plainText` conditions, and lists of keys."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from chatsettings.core import limits
from chatsettings.core.failures import Failure, open_bracket, open_quote, too_deep, too_long
from chatsettings.core.patterns.matching import Budget, Pattern, fill_names, with_names
from rpstudio.problems import gettext_noop as _

#: A `!` is an operator only where a term could begin, so `hello!` is a term.
TOKEN = re.compile(
    r'(?P<operator>&&|\|\||[&|＆｜!()])|"(?P<quoted>[^"]*)"|(?P<bare>[^\s&|＆｜()"][^&|＆｜()"]*)|"'
)
OPERATORS = {"＆": "&", "&&": "&", "｜": "|", "||": "|"}
SLASHED_KEY = re.compile(r"/(.+)/([gimsuy]*)", re.DOTALL)
#: Slashed patterns stay whole, so that the comma of `/ho{1,3}t/` does not part them.
LISTED_KEY = re.compile(
    r"(?:/(?:\\.|[^/\\\n]){1,1000}/[gimsuy]*(?=\s*(?:[,，\n]|$))|[^\s,，][^,，\n]*)"
)
KEY_NAMES = {"user": "", "target": ""}


@dataclass(frozen=True, slots=True)
class Terms:
    """Case-folded terms and further `Terms`, joined by `&` or `|`, or one of them under `!`."""

    operator: str
    operands: tuple["Terms | str", ...]

    def hold_in(self, folded: str) -> bool:
        found = (t in folded if isinstance(t, str) else t.hold_in(folded) for t in self.operands)
        return all(found) if self.operator == "&" else any(found) != (self.operator == "!")

    @property
    def size(self) -> int:
        return sum(1 for _term in self)

    def __iter__(self) -> Iterator[str]:
        for operand in self.operands:
            yield from [operand] if isinstance(operand, str) else operand


def parse_terms(source: str) -> Terms:
    """Raises `Failure`."""
    if len(source) > limits.PATTERN_CHARACTERS:
        raise too_long(limits.PATTERN_CHARACTERS)
    tokens = list(TOKEN.finditer(source))[::-1]

    def take(operator: str) -> bool:
        symbol = tokens[-1]["operator"] if tokens else ""
        return OPERATORS.get(symbol, symbol) == operator and bool(tokens.pop())

    def joined(operator: str, depth: int) -> Terms:
        operands: list[Terms | str] = []
        while not operands or take(operator):
            operands.append(joined("&", depth) if operator == "|" else operand(depth))
        return Terms(operator, tuple(operands))

    def operand(depth: int) -> Terms | str:
        at = tokens[-1].start() if tokens else len(source)
        if depth > limits.NESTING:
            raise too_deep(at)
        if take("!"):
            return Terms("!", (operand(depth + 1),))
        if not take("("):
            return _term(tokens.pop() if tokens else None, at)
        inner = joined("|", depth + 1)
        if not take(")"):
            raise _unjoined(tokens[-1]) if tokens else open_bracket(at)
        return inner

    terms = joined("|", 0)
    if tokens:
        raise _unjoined(tokens[-1])
    return terms


def _term(token: re.Match[str] | None, at: int) -> str:
    if token and token[0] == '"':
        raise open_quote(at)
    if not token or not (term := token["quoted"] or (token["bare"] or "").strip()):
        raise Failure("condition.missing-term", _("A word to look for is missing here."), at)
    return term.casefold()


def _unjoined(token: re.Match[str]) -> Failure:
    if token[0] == '"':
        return open_quote(token.start())
    wording = _("Join words with & or |, and put a word that holds such signs in double quotes.")
    return Failure("condition.unexpected", wording, token.start())


def split_keys(text: str) -> list[str]:
    """The keys of a list that is typed with commas or line breaks."""
    return [key.strip() for key in LISTED_KEY.findall(text)]


class Key:
    """A lore key: plain text or `/pattern/flags`, in which `{{User}}` and `{{Target}}` work."""

    def __init__(self, written: str, *, case_sensitive: bool, whole_words: bool) -> None:
        self.text = written.strip()
        self.case_sensitive = case_sensitive
        self.whole_words = whole_words
        self.has_names = "{{" in self.text and fill_names(self.text, KEY_NAMES) != self.text
        self.pattern: Pattern | None = None
        #: Why a key between slashes is no pattern. It then counts as plain text.
        self.failure: Failure | None = None
        if slashed := SLASHED_KEY.fullmatch(self.text):
            self.source, self.flags = slashed[1], slashed[2]
            try:
                self.pattern = with_names(self.source, self.flags, KEY_NAMES)
            except Failure as failure:
                self.failure = failure

    @cached_property
    def needles(self) -> frozenset[str]:
        """Case-folded texts of which one must be there for a match. Empty if there are none."""
        if self.has_names:
            return frozenset()
        return self.pattern.needles if self.pattern else frozenset({self.text.casefold()})

    def is_in(self, text: str, folded: str, names: Mapping[str, str], budget: Budget) -> bool:
        if self.pattern:
            pattern = with_names(self.source, self.flags, names) if self.has_names else self.pattern
            return bool(pattern.find(text, budget, every=False))
        key = fill_names(self.text, names).strip() if self.has_names else self.text
        if not self.case_sensitive:
            key, text = key.casefold(), folded
        if not key or key not in text:
            return False
        if not self.whole_words or len(key.split()) > 1:
            return True
        # Only ASCII neighbours make it part of a word: Chinese and Japanese have no spaces.
        return bool(re.search(rf"(?<!\w){re.escape(key)}(?!\w)", text, re.ASCII))
