"""What the scripted server can be told to say. See `fake.py`."""

import itertools
import json
import re
import threading
from dataclasses import dataclass, field
from typing import Any

_call_numbers = itertools.count(1)


class Gate:
    """Holds a stream where it stands in a reply's text, until the test releases it."""

    def __init__(self, keep_alive=False):
        self.reached = threading.Event()
        self.released = threading.Event()
        self.keep_alive = keep_alive

    def wait(self, timeout=10):
        """Block until the stream has come this far."""
        assert self.reached.wait(timeout), "No request reached the gate."

    def release(self):
        self.released.set()


class Drop:
    """Cuts the connection where it stands in a reply's text."""


@dataclass
class Tool:
    name: str
    #: A dict, or the raw text to send.
    arguments: Any = field(default_factory=dict)
    id: str = field(default_factory=lambda: f"call_{next(_call_numbers)}")

    @property
    def text(self):
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)


@dataclass
class Raw:
    """An HTTP answer exactly as given. A body that is not text is sent as JSON."""

    body: Any = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


def error(status, message="The scripted server failed on purpose.", *, retry_after=None, **fields):
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return Raw({"error": {"message": message, **fields}}, status, headers)


OVERFLOWS = {
    "openai": error(400, "Too long.", code="context_length_exceeded"),
    "vllm": Raw({"object": "error", "message": "The maximum context length is 4096 tokens."}, 400),
    "gemini": Raw([{"error": {"code": 400, "message": "The input token count is too high."}}], 400),
    "dashscope": error(400, "Range of input length should be [1, 30720]"),
    "llama.cpp": error(400, "Too long.", type="exceed_context_size_error", n_ctx=4096),
}
FILTERS = {
    "deepseek": error(400, "Content Exists Risk"),
    "dashscope": error(400, "Unsuitable input.", code="DataInspectionFailed"),
    "openrouter": error(403, "This model requires moderation, and the input was flagged."),
}


@dataclass
class Reply:
    #: A string, streamed a word at a time, or any iterable of: text for one chunk, a `Gate`, a
    #: `Drop`, seconds to pause, a dict to send as a chunk, or bytes to send as they are.
    text: Any = ""
    thought: str = ""
    #: "reasoning_content", "reasoning", "reasoning_details", "tags", "both" or "closing tag".
    thought_in: str = "reasoning_content"
    tools: list[Tool] = field(default_factory=list)
    #: Any of "no index", "no id", "empty id", "interleaved", "signed" and "signed apart".
    tool_quirks: tuple[str, ...] = ()
    #: None sends no finish reason; "" sends the fitting one.
    finish: str | None = ""
    stop_on_every_chunk: bool = False
    #: "last", "repeated", "absent" or "deepseek".
    usage: str = "last"
    #: Reported in place of the true count.
    prompt_tokens: int | None = None
    done: bool = True
    #: Send the stream this many bytes at a time.
    write_size: int = 0

    def steps(self, usage_of):
        """Chunks, bytes and the things that hold them up, in order."""
        spoken = 0
        yield _chunk({"role": "assistant", "content": None})
        for step in itertools.chain(self._thinking(), self._speaking(), self._calling()):
            if not isinstance(step, _Delta):
                yield step
                continue
            spoken += step.size
            chunk = _chunk(step, "stop" if self.stop_on_every_chunk else None)
            yield chunk | ({"usage": usage_of(spoken)} if self.usage == "repeated" else {})
        if self.finish is not None:
            yield _chunk({}, self.finish or ("tool_calls" if self.tools else "stop"))
        if self.usage != "absent" and (usage := usage_of(spoken)):
            yield {"choices": [], "usage": usage}
        if self.done:
            yield b"data: [DONE]\n\n"

    def _thinking(self):
        if not self.thought:
            return
        name = self.thought_in
        for word in words(self.thought):
            if name == "reasoning_details":
                detail = {"type": "reasoning.text", "index": 0, "text": word}
                yield _Delta(reasoning=word, reasoning_details=[detail])
            elif name in ("reasoning_content", "reasoning", "both"):
                yield _Delta({"reasoning_content" if name == "both" else name: word})
        if name == "reasoning_details":
            signed = {"type": "reasoning.text", "index": 0, "signature": "signed"}
            yield _Delta(reasoning_details=[signed])
        elif name in ("tags", "both", "closing tag"):
            tagged = f"{'' if name == 'closing tag' else '<think>'}{self.thought}</think>\n\n"
            yield from (_Delta(content=tagged[at : at + 3]) for at in range(0, len(tagged), 3))

    def _speaking(self):
        for piece in words(self.text) if isinstance(self.text, str) else self.text:
            yield _Delta(content=piece) if isinstance(piece, str) else piece

    def _calling(self):
        calls = [self._fragments(index, tool) for index, tool in enumerate(self.tools)]
        if "interleaved" in self.tool_quirks:
            calls = zip(*calls, strict=True)
        yield from (_Delta(tool_calls=[fragment]) for fragment in itertools.chain(*calls))
        if "signed apart" in self.tool_quirks:
            yield _Delta(extra_content=SIGNATURE)

    def _fragments(self, index, tool):
        quirks, half = self.tool_quirks, len(tool.text) // 2
        place = {} if "no index" in quirks else {"index": index}
        first = place | {"type": "function", "function": {"name": tool.name, "arguments": ""}}
        if "no id" not in quirks:
            first["id"] = tool.id
        if "signed" in quirks and index == 0:
            first["extra_content"] = SIGNATURE
        later = place | ({"id": ""} if "empty id" in quirks else {})
        halves = (tool.text[:half], tool.text[half:])
        return [first, *(later | {"function": {"arguments": text}} for text in halves)]

    def whole(self, usage_of):
        """The same reply for a request that does not stream."""
        text = "".join(step["content"] for step in self._speaking() if isinstance(step, _Delta))
        message = {"role": "assistant", "content": text, "reasoning_content": self.thought or None}
        if self.tools:
            message["tool_calls"] = [
                {"id": t.id, "type": "function", "function": {"name": t.name, "arguments": t.text}}
                for t in self.tools
            ]
        choice = {"index": 0, "message": message, "finish_reason": self.finish or "stop"}
        return {"object": "chat.completion", "choices": [choice], "usage": usage_of(len(text))}

    def demands(self):
        """What must come back with these tool calls, as the provider being played would insist."""
        if {"signed", "signed apart"} & set(self.tool_quirks):
            return "thought_signature"
        returned = self.thought and self.thought_in in ("reasoning_content", "reasoning_details")
        return self.thought_in if returned else None


SIGNATURE = {"google": {"thought_signature": "c2lnbmVk"}}


class _Delta(dict):
    @property
    def size(self):
        calls = "".join(call["function"]["arguments"] for call in self.get("tool_calls", ()))
        return len(calls) + sum(len(value) for value in self.values() if isinstance(value, str))


def _chunk(delta, finish=None):
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return {"id": "scripted", "object": "chat.completion.chunk", "choices": [choice]}


def words(text):
    return re.findall(r"\s*\S{1,12}|\s+", text)


def shape_fault(messages):
    """What the strictest chat template would say against these messages, if anything."""
    roles = [message["role"] for message in messages]
    talk = roles[1:] if roles[:1] == ["system"] else roles
    if "system" in talk:
        return "A system message must come first."
    if talk[:1] != ["user"] or talk[-1] == "assistant":
        return "The conversation must start and end with the user."
    owed = []
    for before, message in itertools.pairwise([{"role": None}, *messages]):
        role = message["role"]
        if role == "tool":
            if message.get("tool_call_id") not in owed:
                return "A tool result must follow its call."
            owed.remove(message["tool_call_id"])
        elif owed:
            break
        elif role == before["role"] or (before["role"], role) == ("tool", "user"):
            return "Roles must alternate."
        elif not (message.get("content") or message.get("tool_calls")) or "name" in message:
            return "A message must have content and no name."
        else:
            owed = [call["id"] for call in message.get("tool_calls", ())]
    return "Every tool call needs a result." if owed else None
