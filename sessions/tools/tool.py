"""What a tool is, whether it is built in, comes from a plugin or lives on an MCP server."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Self

from pydantic import ValidationError, create_model

from rpstudio.realtime import in_thread
from sessions.models import Entry, Member, Seat
from sessions.stage import Stage


class ToolFailed(Exception):
    """Its text goes to the model in place of a result, so it should say what to do instead."""


@dataclass(frozen=True, slots=True)
class Caller:
    """The character that a tool works for. A tool may read only what this character may."""

    #: Loaded afresh for the step.
    stage: Stage
    seat: Seat
    #: The person being answered, or else the host.
    person: Member
    #: The stored call. Tie whatever the tool writes to it, so that a rewind withdraws that too.
    call: Entry


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    #: A JSON schema.
    parameters: dict[str, Any]
    run: Callable[[Caller, dict[str, Any]], Awaitable[str]]
    #: Its results quote the chat, which can be edited or hidden later, so they last for one turn.
    fleeting: bool = False
    #: Otherwise the model hears of it only by searching.
    listed: bool = True

    @classmethod
    def of(cls, function: Callable[..., str], *, fleeting: bool = False) -> Self:
        """From `function(caller, ...)`, whose name, docstring and annotations the model reads."""
        _caller, *parameters = inspect.signature(function).parameters.values()
        fields: dict[str, Any] = {
            each.name: (each.annotation, ... if each.default is each.empty else each.default)
            for each in parameters
        }
        arguments = create_model(function.__name__, **fields)

        async def run(caller: Caller, given: dict[str, Any]) -> str:
            try:
                checked = arguments.model_validate(given)
            except ValidationError as invalid:
                raise ToolFailed(faults_in(invalid)) from None
            return await in_thread(function, caller, **dict(checked))

        description = " ".join((function.__doc__ or "").split())
        return cls(function.__name__, description, arguments.model_json_schema(), run, fleeting)

    @property
    def definition(self) -> dict[str, Any]:
        about = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return {"type": "function", "function": about}


def faults_in(invalid: ValidationError) -> str:
    """What is wrong with a model's JSON, in words that it can act on."""
    return " ".join(
        f"{'.'.join(map(str, error['loc'])) or 'JSON'}: {error['msg']}."
        for error in invalid.errors()[:5]
    )
