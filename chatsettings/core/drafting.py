"""Has a model draft a change to a setting, and sends its mistakes back until none is left."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter

from chatsettings.core import limits
from chatsettings.core.documents import LISTS, Document, label_of, merge, named, parse_setting
from chatsettings.core.failures import as_warning, from_trace
from chatsettings.core.guide import GUIDE
from chatsettings.core.linter import lint
from chatsettings.core.patterns.matching import Budget
from chatsettings.core.rulebook import Rulebook
from chatsettings.core.scripts import Line, Performance, Rehearsal, perform
from chatsettings.core.shapes import read_as, read_json
from rpstudio.problems import Problem, Refused
from rpstudio.problems import gettext_noop as _

Messages = list[dict[str, str]]

REPAIRS = 3
#: Of an existing setting, the model reads this much in full, and of the rest only the titles.
SHOWN_CHARACTERS = 24_000


class Cue(BaseModel):
    by: str = "character"
    say: str | None = None
    set: dict[str, Any] | None = None


class Answer(BaseModel):
    explanation: str = ""
    name: str = ""
    remove: list[str] = []
    rehearsal: list[Cue] = Field([], max_length=20)


_ANSWER = TypeAdapter(Answer)


@dataclass(frozen=True, slots=True)
class Draft:
    #: Always valid.
    document: Document
    explanation: str
    performance: Performance
    #: What the model was told about and did not put right.
    warnings: list[Problem]


def draft_change(
    wish: str, document: Document, cast: Rehearsal, now: datetime, ask: Callable[[Messages], str]
) -> Draft:
    """`cast` names who rehearses. Raises `Refused`, as `ask` may, if no answer is valid."""
    known = {_gist(problem) for problem in lint(parse_setting(named(document)))}
    messages = [
        {"role": "system", "content": GUIDE},
        {"role": "user", "content": f"The setting now:\n{_shown(document)}\n\nThe wish:\n{wish}"},
    ]
    best, findings = None, list[Problem]()
    for _attempt in range(1 + REPAIRS):
        try:
            answer = ask(messages)
        except Refused:
            if best is None:
                raise
            break
        try:
            draft = _read(answer, document, cast, now, known)
        except Refused as refusal:
            findings = list(refusal.problems)
        else:
            findings = draft.warnings
            if best is None or len(findings) <= len(best.warnings):
                best = draft
            if not findings:
                break
        messages = [*messages, {"role": "assistant", "content": answer}, _repair(findings)]
    if best is None:
        wording = _("The model could not write a valid setting. Try other words, or a recipe.")
        raise Refused(Problem("draft.invalid", wording), *findings[:3])
    return best


def _read(
    text: str, document: Document, cast: Rehearsal, now: datetime, known: set[tuple[str, str]]
) -> Draft:
    data = read_json(text)[0]
    answer = read_as(_ANSWER, data)
    kept = {
        key: [entry for entry in document[key] if label_of(entry) not in answer.remove]
        for key in LISTS
        if document.get(key)
    }
    changed = merge(document | kept, {key: data[key] for key in LISTS if data.get(key)})
    if changed == document:
        raise Refused(Problem("draft.empty", _("The answer changes nothing.")))
    changed = named(changed, answer.name.strip())
    setting = parse_setting(changed)
    speakers = {"user": cast.user, "person": cast.user, "system": "system"}
    lines = [
        Line(set=cue.set)
        if cue.set
        else Line(say=cue.say or "", by=speakers.get(cue.by, cast.characters[0]))
        for cue in answer.rehearsal
    ]
    rehearsal = cast.model_copy(update={"steps": lines})
    performance = perform(rehearsal, Rulebook([setting]), now, Budget(limits.REHEARSAL_SECONDS))
    warnings = [problem for problem in lint(setting) if _gist(problem) not in known]
    return Draft(changed, answer.explanation, performance, [*warnings, *_failures(performance)])


def _failures(performance: Performance) -> Iterator[Problem]:
    for index, played in enumerate(performance.lines):
        for holder in (played.result, *played.result.get("rules", ())):
            for failure in holder.get("failures", ()):
                yield as_warning(from_trace(failure)).under(f"rehearsal[{index}]")


def _gist(problem: Problem) -> tuple[str, str]:
    """The same after its entry has moved."""
    return problem.code, problem.message()


def _shown(document: Document) -> str:
    shown: Document = {"name": document.get("name", "")}
    room = SHOWN_CHARACTERS
    for key in LISTS:
        for entry in document.get(key) or ():
            if (size := len(json.dumps(entry, ensure_ascii=False))) <= room:
                shown.setdefault(key, []).append(entry)
                room -= size
            elif len(unseen := shown.setdefault("entriesNotShown", [])) < 300:
                unseen.append(label_of(entry)[:40])
    return json.dumps(shown, ensure_ascii=False)


def _repair(findings: Sequence[Problem]) -> dict[str, str]:
    listed = "\n".join(f"- {one.path or 'answer'}: {one.message()}" for one in findings[:20])
    return {
        "role": "user",
        "content": f"The checker found:\n{listed}\nSend the whole answer again.",
    }
