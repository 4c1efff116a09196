"""Puts messages into the one shape that every provider and chat template accepts.

That is one system message, then user and assistant in turn, starting and ending with user, with
each tool call followed by its result. What a message becomes never depends on later ones, except
a call's result, so a history that grows keeps its prefix and the provider's cache holds.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rpstudio.llm.core.calls import Message

Content = str | list[dict[str, Any]]

# Read by the model alone, so they are not translated.
BEGIN = "(Begin.)"
CONTINUE = "(Continue.)"
NOTED = "(Noted.)"
NO_RESULT = "(The tool gave no result.)"
IMAGE = "[An image that you cannot see.]"


@dataclass(frozen=True, slots=True)
class Reader:
    """The model that the messages are for."""

    origin: str = ""
    images: bool = True
    tools: bool = True
    demands_reasoning: bool = False
    foreign_signature: Mapping[str, Any] | None = None


def safe_shape(messages: Sequence[Message], reader: Reader) -> list[dict[str, Any]]:
    shaped: list[dict[str, Any]] = []
    last = ""
    for message in _plain(messages, reader):
        role = message["role"]
        if role == "system" and last not in ("", "system"):
            role = message["role"] = "user"
        if role == last != "tool":
            message["content"] = _joined(shaped[-1]["content"], message["content"])
            shaped[-1] = message
            continue
        if role == "assistant" and last in ("", "system"):
            shaped.append({"role": "user", "content": BEGIN})
        elif role == "user" and last == "tool":
            shaped.append({"role": "assistant", "content": NOTED})
        shaped.append(message)
        last = role
    if last not in ("user", "tool"):
        shaped.append({"role": "user", "content": CONTINUE if last == "assistant" else BEGIN})
    if reader.demands_reasoning:
        for message in shaped:
            if message["role"] == "assistant":
                message.setdefault("reasoning_content", "")
    return shaped


def _plain(messages: Sequence[Message], reader: Reader) -> Iterator[dict[str, Any]]:
    """Fresh copies that hold only what may be sent, with results moved up behind their calls."""
    answered: set[int] = set()
    for position, message in enumerate(messages):
        role = message["role"]
        content = message.get("content")
        if not isinstance(content, str):
            content = _content(content, images=reader.images and role == "user")
        if role == "tool":
            if position not in answered:
                yield {"role": "user", "content": f"[Tool result: {content}]"}
        elif message.get("tool_calls") and reader.tools:
            yield _calling(message, content, reader)
            yield from _results(messages, position, answered)
        elif calls := message.get("tool_calls"):
            used = ["[Used {name}: {arguments}]".format(**call["function"]) for call in calls]
            yield {"role": role, "content": _joined(content, "\n".join(used))}
        elif content and not (isinstance(content, str) and content.isspace()):
            if name := message.get("name"):  # Providers ignore the field, or allow only ASCII.
                content = _joined(f"{name}:", content, " ")
            yield {"role": "system" if role == "developer" else role, "content": content}


def _content(parts: Sequence[Mapping[str, Any]] | None, *, images: bool) -> Content:
    if images and any(part["type"] == "image_url" for part in parts or ()):
        return [dict(part) for part in parts or () if part.get("text") != ""]
    return "\n\n".join(part.get("text", IMAGE) for part in parts or ())


def _joined(first: Content, second: Content, joint: str = "\n\n") -> Content:
    if not first or not second:
        return first or second
    if isinstance(first, str) and isinstance(second, str):
        return f"{first}{joint}{second}"
    return [*as_parts(first), *as_parts(second)]


def as_parts(content: Content) -> list[dict[str, Any]]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _calling(message: Message, content: Content, reader: Reader) -> dict[str, Any]:
    echo = message.get("echo") or {}
    own = echo.get("origin") == reader.origin
    calls = []
    for call in message["tool_calls"]:
        signature = echo["signatures"].get(call["id"]) if own else reader.foreign_signature
        # Spelled out, because a database may hand stored keys back in another order.
        function = {"name": call["function"]["name"], "arguments": call["function"]["arguments"]}
        extra = {"extra_content": signature} if signature else {}
        calls.append({"id": call["id"], "type": "function", "function": function, **extra})
    reasoning = echo["reasoning"] if own else {}
    return {"role": "assistant", "content": content, "tool_calls": calls, **reasoning}


def _results(
    messages: Sequence[Message], caller: int, answered: set[int]
) -> Iterator[dict[str, Any]]:
    # Some servers number their calls from one in every reply, so look no further than the next.
    found: dict[str, list[int]] = {}
    for position in range(caller + 1, len(messages)):
        if messages[position].get("tool_calls"):
            break
        if messages[position]["role"] == "tool":
            found.setdefault(messages[position].get("tool_call_id", ""), []).append(position)
    for call in messages[caller]["tool_calls"]:
        content = None
        if positions := found.get(call["id"]):
            answered.add(positions[0])
            content = messages[positions.pop(0)].get("content")
        text = content if isinstance(content, str) else _content(content, images=False)
        yield {"role": "tool", "tool_call_id": call["id"], "content": text or NO_RESULT}
