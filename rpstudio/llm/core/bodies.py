"""Writes a request in a provider's dialect, and mends it when the provider objects to a part."""

import re
from collections.abc import Set
from dataclasses import dataclass, fields
from typing import Any

from pydantic_core import to_json

from rpstudio.llm.core.calls import Request, Sampling
from rpstudio.llm.core.routes import Target
from rpstudio.llm.core.shape import Reader, as_parts, safe_shape

ASK_FOR_JSON = "Answer with one JSON object and nothing else."
#: Close for Chinese and a little high for English, which suits a sum held against a quota.
BYTES_PER_TOKEN = 3
TOKENS_PER_IMAGE = 1000

_SAMPLERS = [field.name for field in fields(Sampling) if field.name != "max_tokens"]
_OTHER_LIMIT = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_ESSENTIAL = {"model", "messages", "stream", "tools"}

#: A field with the value that was refused, since another person's value may be fine.
Mend = tuple[str, str]
NO_IMAGES: Mend = ("images", "")
NO_TOOLS: Mend = ("tools", "")
ADD_REASONING: Mend = ("reasoning_content", "")


@dataclass(frozen=True, slots=True)
class Body:
    fields: dict[str, Any]
    encoded: bytes
    images: int
    estimated_tokens: int


def write_body(request: Request, target: Target, mends: Set[Mend] = frozenset()) -> Body:
    dialect = target.endpoint.dialect
    tools = target.supports_tools and NO_TOOLS not in mends
    reader = Reader(
        origin=target.origin,
        images=target.accepts_images and NO_IMAGES not in mends,
        tools=tools,
        demands_reasoning=ADD_REASONING in mends
        or (dialect.demands_reasoning and bool(request.tools)),
        foreign_signature=dialect.foreign_signature,
    )
    # Some servers refuse JSON mode unless the prompt asks for it; others go by the prompt alone.
    asking = [{"role": "user", "content": ASK_FOR_JSON}] if request.json else []
    messages = safe_shape([*request.messages, *asking], reader)
    if target.model_id.startswith(dialect.needs_cache_marks):
        _mark_for_cache(messages)

    body = _options(request, target, mends)
    body |= {"model": target.model_id, "stream": True, "messages": messages}
    if request.tools and tools:
        body["tools"] = list(request.tools)
    encoded = to_json(body)
    images = [
        len(part["image_url"]["url"])
        for message in messages
        if isinstance(message["content"], list)
        for part in message["content"]
        if part["type"] == "image_url"
    ]
    tokens = (len(encoded) - sum(images)) // BYTES_PER_TOKEN + len(images) * TOKENS_PER_IMAGE
    return Body(body, encoded, len(images), tokens)


def _options(request: Request, target: Target, mends: Set[Mend]) -> dict[str, Any]:
    dialect = target.endpoint.dialect
    options: dict[str, Any] = {"stream_options": {"include_usage": True}}
    if request.thinking is not None:
        options |= dialect.thinking.get(request.thinking, {})
    for name in _SAMPLERS:
        value = getattr(request.sampling, name)
        moot = name == "reasoning_effort" and request.thinking is False
        if value is not None and name not in dialect.refuses and not moot:
            options[dialect.renames.get(name, name)] = value
    if request.sampling.max_tokens:
        limit, name = target.output_limit(request), dialect.limit_field
        options[_OTHER_LIMIT[name] if (name, repr(limit)) in mends else name] = limit
    if request.json:
        options["response_format"] = {"type": "json_object"}
    if request.cache_key and dialect.cache_key_field:
        options[dialect.cache_key_field] = request.cache_key
    options |= target.extra_body
    return {name: value for name, value in options.items() if (name, repr(value)) not in mends}


def _mark_for_cache(messages: list[dict[str, Any]]) -> None:
    """Mark the persona, and the end of the history: what follows it changes every turn."""
    spoken = [m for m in messages if m["role"] == "assistant" and m["content"]]
    for message in [messages[0], *spoken[-1:]]:
        message["content"] = as_parts(message["content"])
        message["content"][-1]["cache_control"] = {"type": "ephemeral"}


def mend_for(complaint: str, body: Body) -> Mend | None:
    """The change that answers a provider's complaint, if it names something that can go."""
    if re.search(
        r"missing.{0,20}reasoning_content|reasoning_content.{0,60}passed", complaint, re.I
    ):
        return ADD_REASONING
    if body.images and re.search(r"image|multimodal|vision", complaint, re.I):
        return NO_IMAGES
    if "tools" in body.fields and re.search(_NO_TOOL_SUPPORT, complaint, re.I):
        return NO_TOOLS
    named = re.findall(r"\w+", re.sub(r"(?i)json.(mode|object)", "response_format", complaint))
    optional = body.fields.keys() - _ESSENTIAL
    return next(((name, repr(body.fields[name])) for name in named if name in optional), None)


_NO_TOOL_SUPPORT = r"support tool|tools?( \w+)? (is |are )?not supported|tool.{0,30} requires --"
