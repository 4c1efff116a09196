"""Turns a performance into what the bench shows of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext as _

from chatsettings.core import limits
from chatsettings.core.failures import from_trace
from chatsettings.core.language.values import Value, as_text, same
from chatsettings.core.patterns.matching import Budget
from chatsettings.core.rulebook import Rulebook
from chatsettings.core.scripts import Performance, Played, Rehearsal, perform
from rpstudio.problems import Problem, Refused


class Outcome(NamedTuple):
    name: str
    #: Empty if it passes.
    faults: list[str]


def outcomes(rehearsals: Iterable[Rehearsal], book: Rulebook) -> Iterator[Outcome]:
    budget = Budget(limits.REHEARSAL_SECONDS)
    for rehearsal in rehearsals:
        try:
            faults = perform(rehearsal, book, timezone.localtime(), budget).mismatches
        except Refused as refusal:
            faults = list(refusal.problems)
        yield Outcome(rehearsal.name, [fault.message(_) for fault in faults])


def to_html(performance: Performance, book: Rulebook, *, editable: bool = False) -> str:
    requests = performance.next_requests
    state = next(iter(requests.values()))["state"]
    context = {
        "lines": [_line(played, performance, book) for played in performance.lines],
        "next_requests": [
            {"name": name, **request, "failures": _said(request["failures"])}
            for name, request in requests.items()
        ],
        "state": [
            {"field": field, "value": state[name], "text": as_text(state[name])}
            for name, field in book.fields.items()
        ],
        "editable": editable,
    }
    return render_to_string("chatsettings/performance.html", context)


def _line(played: Played, performance: Performance, book: Rulebook) -> dict[str, Any]:
    result, user = played.result, performance.recording.user
    sender, injections = played.line.by or user, result.get("injections", ())
    lasting = performance.next_requests[sender]["injections"] if injections else ()
    rules = result.get("rules", ())
    failures = [*result.get("failures", ()), *_failures_of(rules)]
    return {
        "sender": _("The director") if sender == "system" else sender,
        "text": played.line.say,
        "is_deleted": result.get("stored") is False,
        "stops": result.get("stop"),
        "views": list(_views(result, user, played.line.say)) if "views" in result else [],
        "injections": injections,
        "is_told_once": bool({one["title"] for one in injections} - {o["title"] for o in lasting}),
        "rules": dict.fromkeys(step["title"] for step in rules if "changes" in step),
        "changes": [
            (book.fields[name].label, _shown(played.before[name]), _shown(value))
            for name, value in result["state"].items()
            if not same(value, played.before[name])
        ],
        "failures": list(dict.fromkeys(_said(failures))),
        "mismatches": [_explained(problem) for problem in played.mismatches],
    }


def _views(result: Mapping[str, Any], user: str, said: str | None) -> Iterator[dict[str, Any]]:
    """Readers who get the same text by the same rules are shown together."""
    views, traces = result["views"], result["traces"]
    readers = [
        (user, views["user"], traces["user"]),
        *((name, text, traces["characters"][name]) for name, text in views["characters"].items()),
        (_("The director"), views["system"], traces["system"]),
        (_("The voice"), views["speech"], traces["speech"]),
    ]
    alike = defaultdict(list)
    for name, text, steps in readers:
        before = (said, *(step["text"] for step in steps))
        rewrites = (step for step, old in zip(steps, before, strict=False) if step["text"] != old)
        alike[text, tuple((step["title"], step["text"]) for step in rewrites)].append(name)
    for (text, steps), names in alike.items():
        yield {
            "readers": names if len(alike) > 1 else [_("Everyone")],
            "text": text,
            "steps": steps,
        }


def _failures_of(rules: Iterable[Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
    for step in rules:
        yield from ({**failure, "title": step["title"]} for failure in step.get("failures", ()))


def _said(failures: Iterable[Mapping[str, Any]]) -> list[str]:
    return [
        ": ".join(filter(None, (failure.get("title"), from_trace(failure).message(_))))
        for failure in failures
    ]


def _explained(mismatch: Problem) -> str:
    part = (mismatch.path or "").partition(".")[2]
    return f"{part}: {mismatch.message(_)}"


def _shown(value: Value) -> str:
    if isinstance(value, bool):
        return _("on") if value else _("off")
    return as_text(value) or "—"
