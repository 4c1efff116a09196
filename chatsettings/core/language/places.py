"""Where a template can stand, and what it may use there."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import StrEnum

from chatsettings.core.failures import excerpt, nearest, warning
from chatsettings.core.language.expressions import FUNCTIONS, Call, Name
from chatsettings.core.language.templates import Assignment, Block, Command, Template
from chatsettings.core.language.tokens import CONSTANTS, TAG_KEYWORDS, Token, tokenize
from rpstudio.problems import Problem
from rpstudio.problems import gettext_noop as _

PROMPT_NAMES = (
    "User", "Target", "DateTime", "DayOfWeek", "Language",
    "HasKnowledge", "KnowledgeBaseCount", "KnowledgeEntryTitles", "HasLongTermMemory",
)  # fmt: skip
MESSAGE_NAMES = (
    "SenderName", "MessageDateTime", "MessageDate", "MessageTime", "MessageDayOfWeek",
)  # fmt: skip
READING_NAMES = ("ReaderName", "Random")
#: The chat's two parties, as a rule calls them.
PARTY_NAMES = ("UserName", "CharacterName")

BUILT_INS = frozenset(name.lower() for name in (*PROMPT_NAMES, *MESSAGE_NAMES, *READING_NAMES))
MATCH_NAME = re.compile(r"match[0-9]+")
#: The format leaves the weekdays free as ids. A field of that name then hides the built-in.
RESERVED = frozenset(
    {*TAG_KEYWORDS, *CONSTANTS, *BUILT_INS, "randomint", "floor", "ceil", "round"}
    - {"dayofweek", "messagedayofweek"}
)
#: For a name that is out of its place, what does its job on the other side.
COUNTERPARTS = {
    "user": "UserName",
    "target": "CharacterName",
    "datetime": "MessageDateTime",
    "dayofweek": "MessageDayOfWeek",
    "sendername": "User",
    "readername": "Target",
    "messagedatetime": "DateTime",
    "messagedate": "DateTime",
    "messagetime": "DateTime",
    "messagedayofweek": "DayOfWeek",
}
ADVICE = {
    "set": _("{{set}} cannot be used here. Change fields in a message rule."),
    "command": _("{{command}} cannot be used here. It works in a message rule."),
    "when": _("{{when}} cannot be used here. Use {{if}}, or move this to an injection."),
    "random": _("%(name)s cannot be used here. Use it in a message rule or an injection."),
    "match": _("%(name)s needs a pattern: a message rule, or an injection of the type regex."),
    "counterpart": _("%(name)s cannot be used here. Use %(other)s."),
    "prompt": _("%(name)s cannot be used here. Use it in a prompt or an injection."),
}


@dataclass(frozen=True, slots=True)
class Powers:
    names: tuple[str, ...]
    #: Which of `when`, `set` and `command` work.
    statements: tuple[str, ...] = ()
    captures: bool = False


class Place(StrEnum):
    PERSONA_PROMPT = "persona-prompt"
    GROUP_PROMPT = "group-prompt"
    DIRECTOR_PROMPT = "director-prompt"
    GREETING = "greeting"
    INJECTION = "injection"
    REGEX_INJECTION = "regex-injection"
    #: An injection's `onUse`.
    ON_USE = "on-use"
    RULE = "rule"

    @property
    def powers(self) -> Powers:
        return POWERS[self]

    @property
    def names(self) -> tuple[str, ...]:
        """The built-in names that work here. `Match0` and on do too, if `powers.captures`."""
        return self.powers.names

    @property
    def keywords(self) -> tuple[str, ...]:
        return ("if", "elseif", "else", "end", "expr", *self.powers.statements)

    @property
    def functions(self) -> tuple[str, ...]:
        return tuple(name for name in FUNCTIONS if name != "RandomInt" or "Random" in self.names)

    def tokens(self, source: str) -> list[Token]:
        return list(tokenize(source, captures=self.powers.captures))

    def read(self, source: str, *, escaped_newlines_only: bool = False) -> Template:
        if self is not Place.RULE:
            return Template(source, captures=self.powers.captures)
        return Template(
            source, captures=True, escapes="only" if escaped_newlines_only else "decoded"
        )

    def literal(self, text: str) -> str:
        """A template that comes out as exactly this text, whatever is written next to it."""
        if self is Place.RULE:
            text = text.replace("\\", "\\\\")
        text = re.sub(r"\{{2,}|^\{|\{\Z", lambda braces: '{{expr "' + braces[0] + '"}}', text)
        if self.powers.captures:
            # After `$1`, a digit would make it another group.
            text = re.sub(r"^[0-9]", r'{{expr "\g<0>"}}', text.replace("$", "$$"))
        return text


POWERS = {
    Place.PERSONA_PROMPT: Powers(PROMPT_NAMES, ("when",)),
    Place.GROUP_PROMPT: Powers(PROMPT_NAMES),
    Place.DIRECTOR_PROMPT: Powers(PROMPT_NAMES),
    Place.GREETING: Powers((*PROMPT_NAMES, "Random"), ("set",)),
    Place.INJECTION: Powers((*PROMPT_NAMES, *READING_NAMES), ("when",)),
    Place.REGEX_INJECTION: Powers((*PROMPT_NAMES, *READING_NAMES), ("when",), captures=True),
    Place.ON_USE: Powers((*PROMPT_NAMES, *READING_NAMES), ("set",)),
    Place.RULE: Powers(
        (*MESSAGE_NAMES, *READING_NAMES, *PARTY_NAMES), ("when", "set", "command"), captures=True
    ),
}


def errors_in(template: Template, place: Place, fields: Collection[str]) -> Iterator[Problem]:
    """Broken syntax, and whatever is used out of its place."""
    yield from template.problems
    for node in template.every_node:
        if isinstance(node, Assignment | Command | Block):
            keyword = _keyword(node)
            if keyword not in place.keywords:
                problem = Problem("template.misplaced-statement", ADVICE[keyword])
                yield problem.at(template.source, node.at)
    for part in template.every_part:
        if isinstance(part, Name) and part.name not in fields:
            if misplaced := _misplaced(part.name, part.spelling, place):
                yield misplaced.at(template.source, part.at)
        elif isinstance(part, Call) and part.name == "randomint" and "Random" not in place.names:
            problem = Problem(
                "template.misplaced-function", ADVICE["random"], {"name": "RandomInt"}
            )
            yield problem.at(template.source, part.at)


def unknown_names(template: Template, place: Place, fields: Collection[str]) -> Iterator[Problem]:
    """Warnings only: another mounted setting may define the field."""
    for node in template.every(Assignment):
        if node.field not in fields:
            yield _unknown(node.field, fields).at(template.source, node.at)
    known = {*BUILT_INS, *(name.lower() for name in place.names)} if template.names else set()
    for part in template.every_part:
        if not isinstance(part, Name) or part.name in known or part.name in fields:
            continue
        known.add(part.name)
        if not MATCH_NAME.fullmatch(part.name):
            yield _unknown(part.spelling, (*fields, *place.names)).at(template.source, part.at)


def _keyword(node: Assignment | Command | Block) -> str:
    if isinstance(node, Block):
        return node.keyword
    return "set" if isinstance(node, Assignment) else "command"


def _misplaced(name: str, spelling: str, place: Place) -> Problem | None:
    if MATCH_NAME.fullmatch(name):
        advice = None if place.powers.captures else "match"
    elif name not in BUILT_INS or any(name == allowed.lower() for allowed in place.names):
        advice = None
    else:
        advice = (
            "counterpart" if name in COUNTERPARTS else "random" if name == "random" else "prompt"
        )
    blanks = {"name": excerpt(spelling), "other": COUNTERPARTS.get(name, "")}
    return Problem("template.misplaced-name", ADVICE[advice], blanks) if advice else None


def _unknown(name: str, known: Collection[str]) -> Problem:
    if meant := nearest(name, known):
        wording = _("There is no field %(name)s. Did you mean %(meant)s?")
    else:
        wording = _('There is no field %(name)s. Define it, or write "%(name)s" if it is text.')
    return warning("template.unknown-name", wording, name=excerpt(name), meant=meant)
