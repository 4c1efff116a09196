"""What is asked of a model, and what comes back, in the same form for every provider."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from typing import Any

#: An OpenAI-shaped message.
Message = Mapping[str, Any]


class Purpose(StrEnum):
    REPLY = "reply"
    SUMMARY = "summary"
    MEMORY = "memory"
    JUDGE = "judge"
    DIRECTOR = "director"
    DELEGATE = "delegate"
    NARRATOR = "narrator"
    DECODER = "decoder"
    REPLYER = "replyer"
    ASSISTANT = "assistant"
    CHECK = "check"


class Urgency(IntEnum):
    """Lower goes first."""

    AWAITED = 0
    BACKGROUND = 1
    PROACTIVE = 2


@dataclass(frozen=True, slots=True)
class Sampling:
    """Named as on the wire. Whatever is None is left to the provider."""

    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    min_p: float | None = None
    frequency_penalty: float | None = None
    presence_penalty: float | None = None
    repetition_penalty: float | None = None
    max_tokens: int | None = None
    reasoning_effort: str | None = None
    seed: int | None = None
    stop: tuple[str, ...] | None = None


@dataclass(frozen=True, slots=True)
class Request:
    purpose: Purpose
    #: In any order of roles; see `shape`.
    messages: Sequence[Message]
    #: OpenAI-shaped: `{"type": "function", "function": {...}}`.
    tools: Sequence[Mapping[str, Any]] = ()
    #: The completion's text is then one valid JSON object, or the call fails.
    json: bool = False
    sampling: Sampling = Sampling()
    #: The same for every call that shares a prefix, so that they reach the same cache.
    cache_key: str = ""
    #: Nobody asked for this call, so it queues last and is the first that a quota stops.
    proactive: bool = False
    thinking: bool | None = None

    @property
    def urgency(self) -> Urgency:
        if self.proactive:
            return Urgency.PROACTIVE
        unseen = self.purpose in (Purpose.SUMMARY, Purpose.MEMORY, Purpose.JUDGE)
        return Urgency.BACKGROUND if unseen else Urgency.AWAITED


class Finish(StrEnum):
    STOP = "stop"
    TOOL_CALLS = "tool_calls"
    LENGTH = "length"
    #: The stream closed in good order, but never said that the reply was over.
    INCOMPLETE = "incomplete"


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    #: None when the model wrote something other than a JSON object. Tell it so in the result.
    arguments: dict[str, Any] | None


@dataclass(frozen=True, slots=True)
class Usage:
    #: Cached tokens included.
    prompt_tokens: int
    #: Reasoning included.
    completion_tokens: int
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


@dataclass(frozen=True, slots=True)
class Completion:
    text: str = ""
    thought: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    #: None until the last snapshot, which alone has the calls and the usage.
    finish: Finish | None = None
    usage: Usage | None = None
    #: The name of the model that answered: in a group, the member's.
    model: str = ""
    #: The content as it came, think tags included, for a parser that knows where a thought ends
    #: when its closing tag is missing.
    raw: str = field(default="", repr=False, compare=False)
    #: The provider counted far fewer tokens than were sent, so it dropped part of the prompt.
    prompt_was_cut: bool = False
    #: Reasoning and signatures that their maker wants back in a tool loop, and nobody else may see.
    echo: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def as_message(self) -> dict[str, Any]:
        """The assistant message to store, and to send back in later requests."""
        message: dict[str, Any] = {"role": "assistant", "content": self.text}
        if self.tool_calls:
            message["tool_calls"] = [_on_the_wire(call) for call in self.tool_calls]
        if self.echo:
            message["echo"] = dict(self.echo)
        return message


def _on_the_wire(call: ToolCall) -> dict[str, Any]:
    arguments = json.dumps(call.arguments or {}, ensure_ascii=False)
    return {
        "id": call.id,
        "type": "function",
        "function": {"name": call.name, "arguments": arguments},
    }
