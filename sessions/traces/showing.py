"""A stored trace in the reader's language, and in the order that the page shows it."""

from itertools import groupby
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from rpstudio.llm.core.errors import explain
from rpstudio.problems import Problem
from sessions.context.core.cutting import FIRST_ESTIMATE
from sessions.ledger.rewinding import state_before
from sessions.ledger.writing import run_rules
from sessions.models import Entry, Trace
from sessions.models.turns import REPORT
from sessions.simulator.drawing import KINDS
from sessions.stage import Stage

Row = dict[str, Any]

#: A plugin's own sections go by the names that it gave them.
SECTIONS = {
    "tools": _("Tools"),
    "opening": _("Opening prompt"),
    "persona": _("Persona"),
    "group": _("Group prompt"),
    "company": _("Who is here"),
    "protocol": _("How to reply"),
    "tool_protocol": _("How to use tools"),
    "world": _("How to read the chat"),
    "instructions": _("Instructions"),
    "memory_blocks": _("Memory blocks"),
    "summary": _("Summary"),
    "pinned": _("Pinned messages"),
    "script": _("Script"),
    "history": _("History"),
    "injection": _("Injection"),
    "context": _("Context"),
    "note": _("Author's note"),
    "closing": _("Closing prompt"),
    "status": _("Status and memory"),
    "recall": _("Recalled passages"),
    "knowledge": _("Knowledge"),
    "notice": _("Turn notice"),
    "question": _("Question"),
}
PURPOSES = {
    "reply": _("Reply"),
    "narrator": _("Narrator"),
    "decoder": _("Action decoder"),
    "replyer": _("Replyer"),
    "director": _("Director"),
}
_STAGES = {"prepared": _("Prompt ready"), "generated": _("Written"), "settled": _("Stored")}
_CHANNELS = {
    "user": _("people"),
    "character": _("characters"),
    "system": _("the director"),
    "speech": _("speech"),
}
_DRAWN = {
    *("context", "requests", "calls", "timings", "warnings", "occasion", "thoughts", "script"),
    *("steps", "injections", "injection_failures", "rules", "state", "status"),
    *("prompt", "answer", "fell_back", "error", "refused_patch"),
}
_WELL_CACHED = 0.85
_ADVICE = {
    **dict.fromkeys(
        ("summary", "script"),
        _("This is expected now and then, when old messages leave or are summarised."),
    ),
    **dict.fromkeys(
        ("opening", "persona", "group"),
        _("If this text changes on every turn, move it to @context or to an injection of depth 0."),
    ),
}
_OCCASIONS = {**KINDS, REPORT: _("Passes on a report")}
_ENGINES = {"standard": _("Standard"), "v3": _("World state"), "narrative": _("Narrative")}


class Shown:
    def __init__(self, trace: Trace) -> None:
        self.row, self.data = trace, trace.data
        self.context = trace.data.get("context", {})

    @property
    def tags(self) -> list[object]:
        found = (
            _OCCASIONS.get(self.data.get("occasion", "")),
            _ENGINES.get(self.context.get("engine")),
        )
        return list(filter(None, found))

    @property
    def problems(self) -> list[str]:
        data = self.data
        found = [_worded(each) for each in data.get("warnings", ())]
        found += [
            f"{each['setting']} · {each['title']}: {_worded(each)}"
            for each in data.get("injection_failures", ())
        ]
        found += [_worded(each) for each in data.get("status", {}).get("ignored", ())]
        causes = [data.get("error"), *(call.get("failure") for call in data.get("calls", ()))]
        found += [explain(cause, gettext) for cause in causes if cause]
        if data.get("fell_back"):
            found.append(gettext("The director's answer was of no use, so the site chose instead."))
        if cause := data.get("refused_patch"):
            found.append(
                gettext("The director's changes were refused: %(cause)s") % {"cause": cause}
            )
        return list(dict.fromkeys(found))

    @property
    def requests(self) -> list[Row]:
        stored = self.data.get("requests", [])
        if "prompt" in self.data:
            pieces = [{"section": name, "text": text} for name, text in self.data["prompt"].items()]
            stored = [{"purpose": "director", "pieces": pieces}]
        return [self._request(each) for each in stored]

    @property
    def calls(self) -> list[Row]:
        return [call | {"name": PURPOSES[call["purpose"]]} for call in self.data.get("calls", ())]

    @property
    def timings(self) -> list[tuple[object, int]]:
        timings = self.data.get("timings", {})
        return [(name, timings[stage]) for stage, name in _STAGES.items() if stage in timings]

    @property
    def rules(self) -> list[Row]:
        return [_rule(step) for step in self.data.get("rules", ())]

    @property
    def changes(self) -> list[Row]:
        return [*self.data.get("state", ()), *self.data.get("status", {}).get("changes", ())]

    @property
    def others(self) -> Row:
        """What plugins of the operator's own have added."""
        return {key: value for key, value in self.data.items() if key not in _DRAWN and value}

    def _request(self, request: Row) -> Row:
        pieces = request["pieces"]
        total = sum(map(_length, pieces))
        # The provider's own count, where there is one, is shared out by length.
        calls = (call for call in self.calls if call["purpose"] == request["purpose"])
        counted = next((call["prompt_tokens"] for call in calls if "prompt_tokens" in call), None)
        estimate = self.context.get("tokens_per_character", FIRST_ESTIMATE)
        rate = counted / total if counted and total else estimate
        sections = []
        for (name, label), run in groupby(pieces, _section_of):
            parts = list(run)
            tokens = round(rate * sum(map(_length, parts)))
            sections.append({"name": name, "label": label, "pieces": parts, "tokens": tokens})
        if reuse := request.get("reuse"):
            reuse = reuse | {
                "percent": int(1000 * reuse["share"]) / 10,
                "name": _name(reuse.get("section", "")),
                "advice": reuse["share"] < _WELL_CACHED and _ADVICE.get(reuse.get("section")),
            }
        return {
            "name": PURPOSES[request["purpose"]],
            "sections": sections,
            "tokens": round(rate * total),
            "is_counted": bool(counted),
            "reuse": reuse,
        }


def rules_on(stage: Stage, message: Entry) -> list[Row]:
    """What the rules, as they stand now, make of a message. Nothing is stored."""
    return [_rule(s) for s in run_rules(stage, message, state_before(stage, message.seq)).steps]


def _rule(step: Row) -> Row:
    failures = [_worded(each) for each in step.get("failures", ())]
    return step | {"failures": failures, "channel": _CHANNELS[step["channel"]]}


def _worded(problem: Row) -> str:
    return Problem(problem["code"], problem["wording"], problem["blanks"]).message(gettext)


def _length(piece: Row) -> int:
    return piece["characters"] if "count" in piece else len(piece["text"])


def _section_of(piece: Row) -> tuple[object, str]:
    return _name(piece["section"]), piece["label"] if piece["section"] == "injection" else ""


def _name(section: str) -> object:
    return SECTIONS.get("history" if section in ("steps", "structure") else section, section)
