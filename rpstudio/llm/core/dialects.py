"""How the usual providers differ. Nothing else in the client knows a vendor's name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from rpstudio.problems import gettext_noop

Fields = Mapping[str, Any]

_OPEN_MODEL_SAMPLERS = frozenset({"top_k", "min_p", "repetition_penalty"})
_PENALTIES = frozenset({"frequency_penalty", "presence_penalty"})
_BY_EFFORT = {True: {"reasoning_effort": "medium"}, False: {"reasoning_effort": "none"}}
_BY_TEMPLATE = {on: {"chat_template_kwargs": {"enable_thinking": on}} for on in (True, False)}


@dataclass(frozen=True, slots=True)
class Dialect:
    label: str
    address: str = ""
    #: Runs on the operator's own machines: free, keyless, and slow to read a long prompt.
    self_hosted: bool = False
    #: Assumed when the provider's list of models does not say.
    context_window: int = 128_000
    limit_field: str = "max_tokens"
    cache_key_field: str = ""
    #: Sampling fields that it rejects, and those that it knows by another name.
    refuses: frozenset[str] = frozenset()
    renames: Mapping[str, str] = field(default_factory=dict)
    #: The fields that switch thinking on and off.
    thinking: Mapping[bool, Fields] = field(default_factory=dict)
    #: With tools, every assistant message must have `reasoning_content`, if only an empty one.
    demands_reasoning: bool = False
    #: Stands in for the signature on a tool call that another model made.
    foreign_signature: Fields | None = None
    #: Models, by the start of their id, that cache only up to a `cache_control` mark.
    needs_cache_marks: tuple[str, ...] = ()
    #: What its list of models asks for besides the key.
    listing_headers: Mapping[str, str] = field(default_factory=dict)
    #: Where a person makes a key.
    keys_page: str = ""


DIALECTS = {
    "openrouter": Dialect(
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        keys_page="https://openrouter.ai/keys",
        cache_key_field="session_id",
        thinking=_BY_EFFORT,
        needs_cache_marks=("anthropic/",),
    ),
    "deepseek": Dialect(
        "DeepSeek",
        "https://api.deepseek.com/v1",
        keys_page="https://platform.deepseek.com/api_keys",
        refuses=_OPEN_MODEL_SAMPLERS,
        thinking={
            True: {"thinking": {"type": "enabled"}},
            False: {"thinking": {"type": "disabled"}},
        },
        demands_reasoning=True,
    ),
    "openai": Dialect(
        "OpenAI",
        "https://api.openai.com/v1",
        keys_page="https://platform.openai.com/api-keys",
        limit_field="max_completion_tokens",
        cache_key_field="prompt_cache_key",
        refuses=_OPEN_MODEL_SAMPLERS,
        thinking=_BY_EFFORT,
    ),
    "anthropic": Dialect(
        "Anthropic",
        "https://api.anthropic.com/v1",
        keys_page="https://platform.claude.com/settings/keys",
        context_window=200_000,
        listing_headers={"anthropic-version": "2023-06-01"},
        refuses=_OPEN_MODEL_SAMPLERS,
    ),
    "gemini": Dialect(
        "Google Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        keys_page="https://aistudio.google.com/apikey",
        refuses=_OPEN_MODEL_SAMPLERS | _PENALTIES,
        thinking=_BY_EFFORT,
        foreign_signature={"google": {"thought_signature": "skip_thought_signature_validator"}},
    ),
    "dashscope": Dialect(
        "Qwen (DashScope)",
        "https://dashscope.aliyuncs.com/compatible-mode/v1",
        keys_page="https://bailian.console.aliyun.com/",
        refuses=frozenset({"min_p"}),
        thinking={on: {"enable_thinking": on} for on in (True, False)},
    ),
    "ollama": Dialect(
        "Ollama",
        "http://localhost:11434/v1",
        self_hosted=True,
        context_window=4096,
        thinking=_BY_EFFORT,
    ),
    "llamacpp": Dialect(
        "llama.cpp",
        "http://localhost:8080/v1",
        self_hosted=True,
        context_window=8192,
        renames={"repetition_penalty": "repeat_penalty"},
        thinking=_BY_TEMPLATE,
    ),
    "vllm": Dialect(
        "vLLM",
        "http://localhost:8000/v1",
        self_hosted=True,
        context_window=8192,
        thinking=_BY_TEMPLATE,
    ),
    "other": Dialect(gettext_noop("Another OpenAI-compatible server")),
}


def dialect_at(address: str) -> Dialect:
    """For an address that comes with no kind. Of local ports, only Ollama's is telling."""
    place = urlsplit(address).netloc
    if place.endswith(":11434"):
        return DIALECTS["ollama"]
    hosted = (dialect for dialect in DIALECTS.values() if not dialect.self_hosted)
    return next((d for d in hosted if urlsplit(d.address).netloc == place), DIALECTS["other"])
