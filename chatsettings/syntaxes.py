"""What the studio's live fields know about templates, patterns, conditions and settings."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Annotated, Literal

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from chatsettings.core import limits
from chatsettings.core.checks import untitled
from chatsettings.core.conditions import parse_terms
from chatsettings.core.documents import FIELDS, RULES, Document, named, read_document
from chatsettings.core.failures import Failure, too_long
from chatsettings.core.language.expressions import plain_punctuation
from chatsettings.core.language.places import PARTY_NAMES, Place
from chatsettings.core.language.tokens import Token
from chatsettings.core.linter import review
from chatsettings.core.patterns.matching import Budget, with_names
from chatsettings.core.prompts import check_template
from chatsettings.core.schema import SEARCH_NAMES, Injection, Rule, StateField
from chatsettings.core.shapes import offset_of, read_part
from rpstudio.accounts.models import User
from rpstudio.problems import Problem
from rpstudio.studio.live import Reading, Span, Tag, syntax

#: By id. One that is still being typed has no definition.
Fields = Mapping[str, StateField | None]

HINTS = {
    "User": _("the person's name"),
    "UserName": _("the person's name"),
    "Target": _("the character's name"),
    "CharacterName": _("the character's name"),
    "DateTime": _("the date and time now"),
    "DayOfWeek": _("today's weekday"),
    "Language": _("the person's language"),
    "HasKnowledge": _("whether knowledge is attached"),
    "KnowledgeBaseCount": _("how many knowledge bases are attached"),
    "KnowledgeEntryTitles": _("the titles in the attached knowledge"),
    "HasLongTermMemory": _("whether memory is on"),
    "SenderName": _("who wrote the message"),
    "ReaderName": _("who is reading"),
    "MessageDateTime": _("when the message was sent"),
    "MessageDate": _("the date of the message"),
    "MessageTime": _("the time of the message"),
    "MessageDayOfWeek": _("the weekday of the message"),
    "Random": _("a random number from 0 up to 1"),
    "if": _("show text only if something holds"),
    "elseif": _("try another condition"),
    "else": _("otherwise"),
    "end": _("close an if or a when"),
    "when": _("show text once, just after a field changes"),
    "expr": _("show the result of a formula"),
    "set": _("change a field"),
    "command": _("stop the reply, or delete the message"),
    "floor": _("round down"),
    "ceil": _("round up"),
    "round": _("round to the nearest whole number"),
    "RandomInt": _("a random whole number between two"),
    "Roll": _("roll dice"),
    "OneOf": _("one of several, at random"),
    "Pick": _("one of several, the same throughout a chat"),
}
STATEMENT_TAGS = {
    "if": (_("If…"), "{{if ", "}}{{end}}"),
    "when": (_("Once, when…"), "{{when ", "}}{{end}}"),
    "set": (_("Change a field"), "{{set ", "}}"),
    "expr": (_("Formula"), "{{expr ", "}}"),
}
PATTERN_TAGS = {
    r"(\d+)": _("A number"),
    "(.+?)": _("Some text"),
    r"([\s\S]*?)": _("Text over several lines"),
    "|": _("or"),
    "^": _("Start of the message"),
    "$": _("End of the message"),
    r"\[": "[",
    r"\]": "]",
    r"\(": "(",
    r"\)": ")",
    r"\*": "*",
    r"\+": "+",
}
CONDITION_TAGS = {" | ": _("or"), " & ": _("and"), " & !": _("but not")}
#: The browser leaves a longer text plain.
PAINTED_CHARACTERS = 60_000
_PATTERN_SIGN = re.compile(r"(?P<name>\\.)|(?P<keyword>[()|^$])|(?P<brace>[\[\]{}*+?.])")
_CONDITION_SIGN = re.compile(r'(?P<string>"[^"]*")|(?P<keyword>[&|＆｜!()])')
_JSON_SIGN = re.compile(
    r'(?P<name>"\w+"(?=:))|(?P<string>"(?:\\.|[^"\\])*+")|(?P<brace>[\[\]{},:])'
)
_PAINTED = {"open": "brace", "close": "brace", "operator": "brace", "capture": "name"}
_WIDE_TAG = re.compile(r"(?:｛｛|\{\{)[^{}｛｝\n]{1,500}(?:｝｝|\}\})")
_CURLY_STRING = re.compile(r"“[^“”\n]*?”|「[^「」\n]*?」|‘[^‘’\n]*?’")


class Within(BaseModel):
    """The entry that a text belongs to: the first of one list, in as much as it refers to."""

    document: Document
    entries: Literal["regexEntries", "promptInjectionEntries"]
    key: str

    def problems(self) -> list[Problem]:
        path = f"{self.entries}[0].{self.key}"
        found = review(named(self.document))
        return [replace(untitled(one), path=None) for one in found if one.path == path]

    @property
    def flags(self) -> str:
        first = next(iter(self._listed(self.entries)), {})
        if self.entries == RULES:
            return read_part(Rule, first)[0].flags
        return read_part(Injection, first)[0].flags

    @property
    def fields(self) -> dict[str, StateField]:
        read = (read_part(StateField, each) for each in self._listed(FIELDS)[: limits.FIELDS])
        return {field.id: field for field, faults in read if not faults}

    def _listed(self, key: str) -> list[object]:
        return entries if isinstance(entries := self.document.get(key), list) else []


class Options(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    within: Within | None = None


class TemplateOptions(Options):
    place: Place
    fields: list[Annotated[str, Field(max_length=200)]] = Field([], max_length=10 * limits.FIELDS)


class PatternOptions(Options):
    case_insensitive: bool = False
    sample: str = Field("", max_length=50_000)


@syntax("template", TemplateOptions)
def read_template(text: str, options: TemplateOptions, user: User) -> Reading:
    defined = options.within.fields if options.within else {}
    reading = template_reading(text, options.place, dict.fromkeys(options.fields) | defined)
    return replace(reading, problems=options.within.problems()) if options.within else reading


def template_reading(text: str, place: Place, fields: Fields) -> Reading:
    if len(text) > limits.TEMPLATE_CHARACTERS:
        raise too_long(limits.TEMPLATE_CHARACTERS)
    tokens = [token for token in place.tokens(text) if token.kind != "text"]
    built_in = (*place.names, *place.keywords, *place.functions)
    return Reading(
        problems=check_template(text, place, fields),
        highlights=[Span(t.start, t.end, _PAINTED.get(t.kind, t.kind)) for t in tokens],
        fixes=sorted({*_wide_braces(text), *_wide_signs(text, tokens)}),
        words={name: f.label if f else gettext("state field") for name, f in fields.items()}
        | {word: str(HINTS.get(word, "")) for word in built_in},
        tags=list(_tags(place, fields)),
    )


@syntax("pattern", PatternOptions)
def read_pattern(text: str, options: PatternOptions, user: User) -> Reading:
    within = options.within
    flags = within.flags if within else "i" * options.case_insensitive
    tags = [Tag(str(label), before) for before, label in PATTERN_TAGS.items()]
    try:
        pattern = with_names(text, flags, SEARCH_NAMES)
    except Failure as failure:
        return Reading([failure.within(text)], tags=tags, matches=[])
    problems = within.problems() if within and text else []
    try:
        found = pattern.find(options.sample, Budget(0.2)) if options.sample else []
    except Failure as failure:
        problems, found = [failure.problem], []
    matches = [list(match.groups.values()) for match in found[:50]]
    return Reading(problems, _painted(_PATTERN_SIGN, text), tags=tags, matches=matches)


@syntax("condition", Options)
def read_condition(text: str, options: Options, user: User) -> Reading:
    tags = [Tag(str(label), before) for before, label in CONDITION_TAGS.items()]
    try:
        if text.strip():
            parse_terms(text)
    except Failure as failure:
        return Reading([failure.within(text)], tags=tags)
    return Reading(highlights=_painted(_CONDITION_SIGN, text), tags=tags)


@syntax("setting")
def read_setting(text: str, options: object, user: User) -> Reading:
    """A whole setting as JSON. Each problem is placed at the value that it is about."""
    problems = [
        replace(problem, path=None).at(text, offset_of(text, problem.path or ""))
        for problem in review(named(read_document(text)))[:10]
    ]
    return Reading(problems, _painted(_JSON_SIGN, text))


def _painted(signs: re.Pattern[str], text: str) -> list[Span]:
    found = signs.finditer(text) if len(text) <= PAINTED_CHARACTERS else ()
    return [Span(*sign.span(), str(sign.lastgroup)) for sign in found]


def _tags(place: Place, fields: Fields) -> Iterator[Tag]:
    offered = [field for field in fields.values() if field][:12]
    if "set" in place.keywords:
        yield from map(_change, offered)
    person, character = PARTY_NAMES if place is Place.RULE else ("User", "Target")
    yield Tag(gettext("Person's name"), f"{{{{{person}}}}}")
    yield Tag(gettext("Character's name"), f"{{{{{character}}}}}")
    if place.powers.captures:
        yield Tag(gettext("What matched"), "$0")
        yield Tag(gettext("First group"), "$1")
    for keyword, (label, before, after) in STATEMENT_TAGS.items():
        if keyword in place.keywords:
            yield Tag(str(label), before, after)
    if place is Place.RULE:
        yield Tag(gettext("A button that sends it"), "[$0](rengeguan://chat/send?text=$0)")
    for field in offered:
        yield Tag(gettext("Show %(label)s") % {"label": field.label}, f"{{{{{field.id}}}}}")


def _change(field: StateField) -> Tag:
    """A whole `set`, which works as it stands and shows how to write another."""
    match field.type:
        case "number":
            wording, value = gettext("Add to %(label)s"), f"{field.id}+1"
        case "boolean":
            wording, value = gettext("Switch on %(label)s"), "true"
        case _:
            option = next(reversed(field.enum_options), None) if field.type == "enum" else None
            wording = gettext("Set %(label)s")
            value = json.dumps(option or field.label, ensure_ascii=False)
    return Tag(wording % {"label": field.label}, f"{{{{set {field.id}={value}}}}}")


def _wide_braces(text: str) -> Iterator[Span]:
    for tag in _WIDE_TAG.finditer(text):
        for at in (tag.start(), tag.start() + 1, tag.end() - 2, tag.end() - 1):
            if text[at] in "｛｝":
                yield Span(at, at + 1, plain_punctuation(text[at]))


def _wide_signs(text: str, tokens: list[Token]) -> Iterator[Span]:
    """Between curly quotes, the punctuation is the writer's own text and stays as it is."""
    quoted_until = 0
    for token in tokens:
        plain = plain_punctuation(token.text)
        if token.kind != "mistake" or token.start < quoted_until - 1:
            continue
        if plain != token.text and plain.isascii():
            yield Span(token.start, token.end, plain)
            if quoted := _CURLY_STRING.match(text, token.start, token.start + 2000):
                quoted_until = quoted.end()
