"""Text that is checked as it is typed, by the parser that will later run it."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, NamedTuple

from django import forms
from django.http import HttpRequest, HttpResponseBadRequest, JsonResponse
from django.http.response import HttpResponseBase
from django.utils.html import format_html
from django.utils.translation import gettext
from pydantic import BaseModel, ValidationError

from rpstudio.accounts.models import User
from rpstudio.problems import Problem, Refused
from rpstudio.studio.owned import creator


class Span(NamedTuple):
    """Offsets count code points. For a highlight, `value` is its kind; for a fix, the new text."""

    start: int
    end: int
    value: str


class Tag(NamedTuple):
    """A button that puts text on both sides of the selection."""

    label: str
    before: str
    after: str = ""


@dataclass(frozen=True)
class Reading:
    problems: Sequence[Problem] = ()
    highlights: Sequence[Span] = ()
    #: What one tap changes to put right the full-width punctuation.
    fixes: Sequence[Span] = ()
    #: What may be completed inside a tag, each with a hint.
    words: Mapping[str, str] = field(default_factory=dict)
    tags: Sequence[Tag] = ()
    #: For a pattern, the groups of each match in the sample. None where there is no tester.
    matches: Sequence[Sequence[str]] | None = None


Reader = Callable[[str, Any, User], Reading]

_readers: dict[str, tuple[Reader, type[BaseModel] | None]] = {}


def syntax(name: str, options: type[BaseModel] | None = None) -> Callable[[Reader], Reader]:
    """Decorates `read(text, options, user)`. It gets its options as that model, or as a dict."""

    def register(reader: Reader) -> Reader:
        _readers[name] = reader, options
        return reader

    return register


class Question(BaseModel):
    syntax: str
    #: Each syntax refuses a text that is too long for it, in its own words.
    text: str
    options: dict[str, Any] = {}


def check(request: HttpRequest) -> HttpResponseBase:
    try:
        question = Question.model_validate_json(request.body)
        reader, shape = _readers[question.syntax]
        options = shape.model_validate(question.options) if shape else question.options
    except (ValidationError, KeyError):
        return HttpResponseBadRequest()
    try:
        reading = reader(question.text, options, creator(request))
    except Refused as refusal:
        reading = Reading(refusal.problems)
    starts = list(accumulate((len(line) + 1 for line in question.text.split("\n")), initial=0))
    problems = [
        {**problem.as_json(gettext), "start": _offset(problem, starts)}
        for problem in reading.problems
    ]
    return JsonResponse({**vars(reading), "problems": problems})


def _offset(problem: Problem, line_starts: list[int]) -> int | None:
    # With a path, the line counts within that value and not within the text.
    if problem.path or problem.line is None or problem.line >= len(line_starts):
        return None
    return line_starts[problem.line - 1] + (problem.column or 1) - 1


class LiveText(forms.Textarea):
    def __init__(self, syntax: str, attrs: dict[str, Any] | None = None, **options: Any) -> None:
        super().__init__({"rows": 4, **(attrs or {})})
        self.syntax, self.options = syntax, options

    def render(self, *args: Any, **kwargs: Any) -> Any:
        return format_html(
            '<live-text syntax="{}" options="{}">{}</live-text>',
            self.syntax,
            json.dumps(self.options),
            super().render(*args, **kwargs),
        )
