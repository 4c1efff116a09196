"""Checking the templates in a preset, a persona or a group, as they are typed and when saved."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any, Self
from uuid import UUID

from pydantic import BaseModel, Field

from characters.core.frontmatter import Document, split_document
from characters.core.presets import parse_preset
from characters.core.presets.sections import Piece, directives, pieces
from chatsettings.core.prompts import Place, check_template
from chatsettings.core.rulebook import Rulebook
from chatsettings.models import ChatSetting
from chatsettings.rulebooks import rulebook_for
from chatsettings.syntaxes import template_reading
from rpstudio.accounts.models import User
from rpstudio.problems import Problem, Refused
from rpstudio.studio.forms import Text
from rpstudio.studio.live import LiveText, Reading, Span, syntax

MOST_MOUNTS = 100


class PromptOptions(BaseModel):
    place: Place = Place.PERSONA_PROMPT
    #: Whether the text comes late in a request, where a change costs the provider's cache nothing.
    late: bool = False
    #: The mounted chat settings, whose fields the text may use.
    settings: list[UUID] = Field([], max_length=MOST_MOUNTS)


class Prompt(Text):
    def __init__(self, place: Place, *, late: bool = False, hint: Any = "", **kwargs: Any) -> None:
        attrs = {"rows": kwargs.pop("rows", 3), "placeholder": hint}
        widget = LiveText("prompt", attrs, place=place, late=late)
        super().__init__(**{"required": False, "strip": False, "widget": widget, **kwargs})
        self.place = place

    @classmethod
    def of(cls, model: Any, name: str, place: Place) -> Self:
        column = model._meta.get_field(name)
        return cls(place, label=column.verbose_name, help_text=column.help_text)


def readable_book(user: User, setting_ids: Iterable[object]) -> Rulebook:
    """The settings that this person may read, among these, in their order."""
    order = [str(pk) for pk in setting_ids]
    found = ChatSetting.objects.reusable_by(user).filter(pk__in=order)
    mounts = found.values_list("pk", "revision") if order else []
    return rulebook_for(sorted(mounts, key=lambda mount: order.index(str(mount[0]))))


@syntax("prompt", PromptOptions)
def read_prompt(text: str, options: PromptOptions, user: User) -> Reading:
    reading = template_reading(text, options.place, readable_book(user, options.settings).fields)
    return replace(reading, problems=list(_that_matter(reading.problems, options.late)))


@syntax("preset", PromptOptions)
def read_preset(text: str, options: PromptOptions, user: User) -> Reading:
    fields = readable_book(user, options.settings).fields
    document = split_document(text)
    body = template_reading(document.body, Place.PERSONA_PROMPT, fields)

    def in_file(spans: Iterable[Span]) -> list[Span]:
        start = document.body_start
        return [Span(span.start + start, span.end + start, span.value) for span in spans]

    marks = [Span(*found.span(), "keyword") for _name, found in directives(document)]
    return replace(
        body,
        problems=preset_problems(text, fields),
        highlights=[Span(0, document.body_start, "string"), *marks, *in_file(body.highlights)],
        fixes=in_file(body.fixes),
    )


def preset_problems(source: str, fields: Collection[str]) -> list[Problem]:
    """All that is wrong with a preset and the templates in it, each at its line in `source`."""
    try:
        problems = list(parse_preset(source).warnings)
    except Refused as refusal:
        return list(refusal.problems)
    document = split_document(source)
    for piece in pieces(document):
        problems += _in_piece(document, piece, fields)
    return sorted(problems, key=lambda problem: problem.line or 0)


def _in_piece(document: Document, piece: Piece, fields: Collection[str]) -> Iterator[Problem]:
    text = document.source[piece.start : piece.end]
    if "{{" in text:
        # Moved to where it stands in the file, so that each line and column is the file's.
        above = document.source[: piece.start]
        indent = "\n" * above.count("\n") + " " * len(above.rpartition("\n")[2])
        found = check_template(indent + text, Place.PERSONA_PROMPT, fields)
        yield from _that_matter(found, late=piece.section == "context")


def _that_matter(problems: Iterable[Problem], late: bool) -> Iterator[Problem]:
    return (problem for problem in problems if not (late and problem.code == "lint.breaks-cache"))
