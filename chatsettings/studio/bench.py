"""Turns a performance into what the bench shows of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple, get_args

from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from chatsettings.core import limits
from chatsettings.core.failures import Failure, excerpt, from_trace
from chatsettings.core.language.values import Value, as_text, same
from chatsettings.core.options import replace_options
from chatsettings.core.patterns.matching import Budget
from chatsettings.core.rehearsal import Mismatch
from chatsettings.core.rulebook import Rulebook
from chatsettings.core.schema import Channel
from chatsettings.core.scripts import Performance, Played, Rehearsal, perform
from chatsettings.studio.entries import CHANNELS
from rpstudio.problems import Refused

#: What a rule's step holds when it did more than rewrite.
DEEDS = {"changes", "commands", "failures"}


class Outcome(NamedTuple):
    name: str
    #: Empty if it passes.
    faults: list[str]


def outcomes(rehearsals: Iterable[Rehearsal], book: Rulebook) -> Iterator[Outcome]:
    budget = Budget(limits.REHEARSAL_SECONDS)
    for rehearsal in rehearsals:
        try:
            found = perform(rehearsal, book, timezone.localtime(), budget).mismatches
        except Refused as refusal:
            yield Outcome(rehearsal.name, [problem.message(_) for problem in refusal.problems])
        else:
            yield Outcome(rehearsal.name, [_explained(one, rehearsal, book) for one in found])


def to_html(performance: Performance, book: Rulebook, *, editable: bool = False) -> str:
    requests = performance.next_requests
    state = next(iter(requests.values()))["state"]
    lines = [_line(played, performance, book) for played in performance.lines]
    # A field that has gone wrong stays wrong, which needs saying only once.
    said = set[str]()
    for line in lines:
        line["mismatches"] = [one for one in line["mismatches"] if one not in said]
        said.update(line["mismatches"])
    context = {
        "lines": lines,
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
        "mismatches": [_explained(one, performance.recording, book) for one in played.mismatches],
        "missed": _missed(played, performance.recording, book),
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
            "html": _with_buttons(text) if user in names else text.strip(),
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


def _missed(played: Played, rehearsal: Rehearsal, book: Rulebook) -> list[tuple[str, str]]:
    """Where no rule did anything: those that wait for another speaker, and who that is."""
    text, sender = played.line.say, played.line.by or rehearsal.user
    steps = played.result.get("rules", ())
    if not text or any(step["text"] != text or step.keys() & DEEDS for step in steps):
        return []
    speakers = {"user": rehearsal.user, "character": rehearsal.characters[0]}
    del speakers["character" if sender in rehearsal.characters else "user"]
    budget, found = Budget(limits.DRAFT_SECONDS), {}
    with suppress(Failure):
        for (source, name), channel in product(speakers.items(), get_args(Channel)):
            for one in book.chain(source, channel).rules:
                if any(match.end > match.start for match in one.rule.pattern.find(text, budget)):
                    found[one.rule.title or _("Untitled")] = name
    return list(found.items())[:3]


def _explained(mismatch: Mismatch, rehearsal: Rehearsal, book: Rulebook) -> str:
    expected, found = mismatch.expected, mismatch.found
    match mismatch.path.split(".", 2):
        case ["state", name]:
            subject = book.fields[name].label
        case ["views", "characters", name]:
            subject = _("What %(name)s gets") % {"name": name}
        case ["views", "user"]:
            subject = _("What %(name)s gets") % {"name": rehearsal.user}
        case ["views", "system" | "speech" | "memory" as reader]:
            subject = str(CHANNELS.get(reader, _("What is remembered")))
        case ["stored" | "stop" as command]:
            deleted = command == "stored"
            subject = _("The message is deleted") if deleted else _("The round stops here")
            expected, found = (not expected, not found) if deleted else (expected, found)
        case [part, *_rest] if part.startswith("injections"):
            subject = _("What the character is told")
        case _:
            return _("A field or a reader that this test expects is gone.")
    blanks = {"subject": subject, "expected": _shown(expected), "found": _shown(found)}
    return _("%(subject)s was “%(expected)s”, and is now “%(found)s”.") % blanks


def _with_buttons(text: str) -> SafeString:
    """Option links are shown as the buttons that they become."""

    def button(label: str, _sent: str) -> str:
        return f'<span class="option">{label}</span>'

    return mark_safe(replace_options(escape(text.strip()), button))


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return _("on") if value else _("off")
    if isinstance(value, list):
        titles = (one.get("title") if isinstance(one, dict) else one for one in value)
        return excerpt(", ".join(map(str, titles)), 200) or "—"
    return excerpt(as_text(value) if isinstance(value, Value) else str(value), 200) or "—"
