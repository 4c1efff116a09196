"""Runs tool calls, and stores each call before it runs and each result as soon as it is in.

So work that is taken up after a crash repeats nothing: a call that has no result is reported to
the model as interrupted, and is not made again.
"""

import asyncio
import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

from chatsettings.core.failures import excerpt
from rpstudio.llm.core.calls import Completion, ToolCall
from rpstudio.realtime import in_thread
from sessions.attachments.projection import of_result
from sessions.context.prompt import Part
from sessions.context.storing import storable_json
from sessions.ledger.writing import append, storable
from sessions.models import Entry, Member, Seat
from sessions.stage import Stage
from sessions.tools.tool import Caller, Tool, ToolFailed
from sessions.turns.leases import LeaseLost

logger = logging.getLogger(__name__)

SECONDS_PER_CALL = 60
CALLS_PER_STEP = 8
LONGEST_RESULT = 200_000

INTERRUPTED = "The call was interrupted. It may or may not have taken effect."


@dataclass
class Step:
    """What one answer of the model called, and what came of each call."""

    call: Entry
    results: list[Entry] = field(default_factory=list)

    @property
    def message(self) -> dict[str, Any]:
        return self.call.data["message"]

    @property
    def outcomes(self) -> Iterator[tuple[dict[str, Any], Entry]]:
        """Each call's name and arguments, with its result."""
        calls = (call["function"] for call in self.message["tool_calls"])
        return zip(calls, self.results, strict=False)

    def parts(self) -> list[Part]:
        calling = Part("steps", "assistant", self.call.text, extra=self.message)
        return [calling, *(result_part("steps", of_result(r), r.data) for r in self.results)]

    def for_trace(self) -> list[dict[str, Any]]:
        return [
            {**call, "result": excerpt(result.text, 4000), "failed": "failed" in result.data}
            for call, result in self.outcomes
        ]


def grouped(stored: Iterable[Entry]) -> list[Step]:
    steps = []
    for entry in stored:
        if entry.kind == Entry.Kind.TOOL_CALL:
            steps.append(Step(entry))
        elif entry.kind == Entry.Kind.TOOL_RESULT:
            steps[-1].results.append(entry)
    return steps


def result_part(section: str, text: str, data: dict[str, Any]) -> Part:
    return Part(section, "tool", text, data["name"], {"tool_call_id": data["call_id"]})


@dataclass
class Steps:
    seat: Seat
    person: Member
    #: Yields the stage under its lock, or raises `LeaseLost` if the work is no longer wanted.
    writing: Callable[[], AbstractContextManager[Stage]]
    #: Fields for every entry, and keys for its data, by which the work finds them again.
    fields: dict[str, Any]
    marks: dict[str, Any] = field(default_factory=dict)
    taken: list[Step] = field(default_factory=list)

    def resume(self, stored: Iterable[Entry]) -> None:
        self.taken += grouped(stored)
        for step in self.taken[-1:]:
            for call in step.message["tool_calls"][len(step.results) :]:
                self._conclude(step, call["id"], call["function"]["name"], INTERRUPTED, failed=True)

    async def take(self, completion: Completion, tools: Sequence[Tool]) -> Step:
        caller = await in_thread(self._begin, completion)
        self.taken.append(step := Step(caller.call))
        for number, call in enumerate(completion.tool_calls):
            tool = next((tool for tool in tools if tool.name == call.name), None)
            try:
                if number >= CALLS_PER_STEP:
                    raise ToolFailed(f"Not run: make at most {CALLS_PER_STEP} calls at once.")
                text, flags = await _run(tool, caller, call), {"fleeting": tool and tool.fleeting}
            except ToolFailed as failure:
                text, flags = str(failure), {"failed": True}
            await in_thread(self._conclude, step, call.id, call.name, text, **flags)
        return step

    def store(self, kind: Entry.Kind, text: str, data: dict[str, Any]) -> tuple[Stage, Entry]:
        entry = Entry(kind=kind, text=storable(text), data=storable_json(data) | self.marks)
        entry.source, entry.seat, entry.sender = Entry.Source.CHARACTER, self.seat, str(self.seat)
        for name, value in self.fields.items():
            setattr(entry, name, value)
        with self.writing() as stage:
            return stage, append(stage, entry)

    def _begin(self, completion: Completion) -> Caller:
        message = completion.as_message()
        calls = ("{name}({arguments})".format(**c["function"]) for c in message["tool_calls"])
        data = {"message": message, "raw": completion.raw, "thought": completion.thought}
        stage, call = self.store(Entry.Kind.TOOL_CALL, "\n".join(calls), data)
        return Caller(stage, self.seat, self.person, call)

    def _conclude(self, step: Step, call_id: str, name: str, text: str, **flags: object) -> None:
        data = {"call_id": call_id, "name": name} | {k: True for k, on in flags.items() if on}
        step.results.append(self.store(Entry.Kind.TOOL_RESULT, text[:LONGEST_RESULT], data)[1])


def succeeded(steps: Iterable[Step], name: str) -> Iterator[tuple[Entry, dict[str, Any]]]:
    """The stored step and the arguments of each call of one tool that went well."""
    for step in steps:
        for call, result in step.outcomes:
            if call["name"] == name and not result.data.get("failed"):
                yield step.call, json.loads(call["arguments"])


async def _run(tool: Tool | None, caller: Caller, call: ToolCall) -> str:
    if tool is None:
        raise ToolFailed(f"There is no tool called {call.name}.")
    if call.arguments is None:
        raise ToolFailed("The arguments must be one JSON object.")
    try:
        async with asyncio.timeout(SECONDS_PER_CALL):
            return await tool.run(caller, call.arguments)
    except TimeoutError:
        raise ToolFailed(f"No answer came within {SECONDS_PER_CALL} seconds.") from None
    except (ToolFailed, LeaseLost):
        raise
    except Exception:
        logger.exception("The tool %s failed", tool.name)
        raise ToolFailed("The tool broke down. Go on without it.") from None
