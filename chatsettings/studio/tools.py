"""What the editor asks about a setting that is still being written. Nothing here saves it."""

from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from django.http import HttpRequest, JsonResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from pydantic import BaseModel, Field, TypeAdapter

from chatsettings.core import limits
from chatsettings.core.checks import untitled
from chatsettings.core.documents import (
    Document,
    merge,
    named,
    parse_setting,
    read_document,
    write_document,
)
from chatsettings.core.drafting import Messages, draft_change
from chatsettings.core.linter import review
from chatsettings.core.patterns.matching import Budget
from chatsettings.core.rulebook import Rulebook
from chatsettings.core.scripts import Rehearsal, perform, read_saved
from chatsettings.core.shapes import read_as, read_json
from chatsettings.studio.bench import outcomes, to_html
from chatsettings.studio.entries import in_words
from rpstudio.accounts.models import User
from rpstudio.accounts.rates import throttle
from rpstudio.llm.client import complete_now
from rpstudio.llm.core.calls import Purpose, Request, Sampling
from rpstudio.llm.core.errors import ModelError, explain
from rpstudio.llm.routing import route_for
from rpstudio.problems import Problem, Refused, gettext_noop
from rpstudio.studio.comparing import compare
from rpstudio.studio.owned import creator

Json = dict[str, Any]

#: A setting is longer than a reply.
ROOMY = Sampling(max_tokens=4_000)


class Question(BaseModel):
    #: What the source tab holds.
    source: str
    pasted: str = ""
    wish: Annotated[str, Field(max_length=4_000)] = ""
    rehearsal: Rehearsal = Rehearsal(user="User", characters=["Character"])
    saved: list[Any] = []

    @property
    def document(self) -> Document:
        return read_document(self.source)


_QUESTION = TypeAdapter(Question)


def tool(answer: Callable[[Question, User], Json]) -> Callable[[HttpRequest], JsonResponse]:
    @require_POST
    @wraps(answer)
    def view(request: HttpRequest) -> JsonResponse:
        try:
            question = read_as(_QUESTION, read_json(request.body.decode(errors="replace"))[0])
            return JsonResponse(answer(question, creator(request)))
        except Refused as refusal:
            errors = (problem for problem in refusal.problems if problem.severity == "error")
            return JsonResponse({"refused": [_as_json(error) for error in errors]}, status=422)

    return view


@tool
def check(question: Question, user: User) -> Json:
    return {"problems": [_as_json(problem) for problem in review(named(question.document))]}


@tool
def paste(question: Question, user: User) -> Json:
    """Add a list or a whole setting. With nothing pasted, take the source out of its fence."""
    document = question.document
    if question.pasted:
        addition = read_document(question.pasted)
        name = document.get("name") or addition.get("name", "")
        document = merge(document, addition) | {"name": name}
        parse_setting(named(document))
    return {"source": write_document(document)}


@tool
def play(question: Question, user: User) -> Json:
    book = Rulebook([parse_setting(named(question.document))])
    budget = Budget(limits.REHEARSAL_SECONDS)
    performance = perform(question.rehearsal, book, timezone.localtime(), budget)
    return {
        "html": to_html(performance, book, editable=True),
        "recording": performance.recording.model_dump(mode="json", exclude_none=True),
        "saved": [outcome._asdict() for outcome in outcomes(read_saved(question.saved), book)],
    }


@tool
def describe(question: Question, user: User) -> Json:
    if not question.wish.strip():
        raise Refused(
            Problem("draft.no-wish", gettext_noop("First write what you would like to happen."))
        )
    throttle(user, "heavy")
    route, document = route_for(user), question.document

    def ask(messages: Messages) -> str:
        request = Request(Purpose.ASSISTANT, messages, json=True, sampling=ROOMY)
        try:
            return complete_now(route, request).text
        except ModelError as error:
            raise Refused(Problem(f"model.{error.cause}", explain(error.cause))) from None

    draft = draft_change(question.wish, document, question.rehearsal, timezone.localtime(), ask)
    context = {
        "explanation": draft.explanation,
        "warnings": [problem.message(_) for problem in draft.warnings],
        "lines": compare(in_words(document), in_words(draft.document)),
        "performance": to_html(draft.performance, Rulebook([parse_setting(draft.document)])),
    }
    return {
        "html": render_to_string("chatsettings/proposal.html", context),
        "source": write_document(draft.document),
        "recording": draft.performance.recording.model_dump(mode="json", exclude_none=True),
    }


def _as_json(problem: Problem) -> Json:
    return {**problem.as_json(_), "advice": untitled(problem).message(_)}
