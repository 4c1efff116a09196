"""Builds one completion out of a stream's chunks, whichever provider sent them."""

import json
import re
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

from rpstudio.llm.core.calls import Completion, Finish, Request, ToolCall, Usage
from rpstudio.llm.core.errors import Cause, ModelError
from rpstudio.llm.core.events import Chunk, EventReader
from rpstudio.llm.core.routes import Target
from rpstudio.llm.core.thinking import ThoughtSplitter

#: No real text averages this many, so a reply past it comes from a server that ignores the limit.
MAX_CHARACTERS_PER_TOKEN = 8
#: For thought and tool calls, which a reply's length does not always cover.
MAX_UNSEEN_CHARACTERS = 300_000
MAX_TOOL_CALLS = 128

#: PostgreSQL stores no NUL, and UTF-8 has no half of a surrogate pair.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(slots=True)
class _Call:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""
    signature: Any = None


class Assembly:
    def __init__(
        self, request: Request, target: Target, nonce: str, *, expects_thought: bool
    ) -> None:
        """`nonce` makes the ids of calls that arrive without one unique."""
        #: Characters of every kind so far. Keep-alive comments and empty chunks add none.
        self.size = 0
        self.usage: Usage | None = None
        self._request, self._target, self._nonce = request, target, nonce
        self._max_text = target.output_limit(request) * MAX_CHARACTERS_PER_TOKEN
        self._events = EventReader()
        self._splitter = ThoughtSplitter(expects_thought=expects_thought)
        self._reasoning = ""
        self._reasoning_field = ""
        self._details: list[dict[str, Any]] = []
        self._calls: list[_Call] = []
        self._early_signature: Any = None
        self._finish_reason = ""

    @property
    def done(self) -> bool:
        return self._events.done

    @property
    def calls_tools(self) -> bool:
        return bool(self._calls)

    @property
    def began_in_thought(self) -> bool:
        return self._splitter.began_in_thought

    @property
    def overran(self) -> bool:
        too_much = self.size > self._max_text + MAX_UNSEEN_CHARACTERS
        return too_much or (self.size > self._max_text < len(self._splitter.text))

    def feed(self, received: bytes) -> None:
        for chunk in self._events.feed(received):
            self._add(chunk)

    def snapshot(self) -> Completion:
        native, tagged = self._reasoning.strip(), self._splitter.thought.strip()
        # Some servers send the same thought both ways.
        repeated = native.startswith(tagged) or tagged.startswith(native)
        thought = max(native, tagged, key=len) if repeated else f"{native}\n\n{tagged}"
        text, raw = self._splitter.text[: self._max_text], self._splitter.raw
        return Completion(text, thought, model=self._target.name, raw=raw)

    def close(self) -> Completion:
        if not self.overran:
            for chunk in self._events.close():
                self._add(chunk)
        self._splitter.close()
        calls = self._finished_calls()
        finish = self._finish(bool(calls))
        if finish in (Finish.STOP, Finish.TOOL_CALLS):  # It had no thought this time.
            self._splitter.expects_thought = False
        last = self.snapshot()
        if not last.text and not calls and finish != Finish.STOP:
            cut_short = finish == Finish.LENGTH
            raise ModelError(Cause.THOUGHT_TOO_LONG if cut_short else Cause.INTERRUPTED)
        text = _json_object_in(last.text) if self._request.json and not calls else last.text
        echo = self._echo() if calls else {}
        return replace(
            last, text=text, tool_calls=calls, finish=finish, usage=self.usage, echo=echo
        )

    def _add(self, chunk: Chunk) -> None:
        try:
            self.usage = _usage(chunk) or self.usage
            for choice in (chunk.get("choices") or ())[:1]:
                self._add_delta(choice.get("delta") or choice.get("message") or {})
                self._finish_reason = str(choice.get("finish_reason") or self._finish_reason)
        except (AttributeError, TypeError, KeyError):  # Valid JSON of the wrong shape.
            raise ModelError(Cause.GARBLED) from None

    def _add_delta(self, delta: dict[str, Any]) -> None:
        for name in ("reasoning_content", "reasoning"):
            if delta.get(name):
                self._reasoning += self._counted(delta[name])
                self._reasoning_field = name
                self._splitter.expects_thought = False
                break
        if text := delta.get("content") or delta.get("refusal"):
            self._splitter.feed(self._counted(text))
        for detail in delta.get("reasoning_details") or ():
            self._add_detail(detail)
        for fragment in delta.get("tool_calls") or ():
            self._add_call(fragment)
        if signature := delta.get("extra_content"):
            self._early_signature = signature

    def _counted(self, fragment: str) -> str:
        self.size += len(fragment)
        return _UNSTORABLE.sub("", fragment)

    def _add_detail(self, detail: dict[str, Any]) -> None:
        """A block of reasoning streams in pieces, and its signature holds only for the whole."""
        last = self._details[-1] if self._details else {}
        prose = {key: self._counted(detail[key]) for key in ("text", "summary") if detail.get(key)}
        same_block = all(last.get(key) == detail.get(key) for key in ("type", "index"))
        if last and same_block and "data" not in detail:
            joined = {key: (last.get(key) or "") + piece for key, piece in prose.items()}
            last |= {key: value for key, value in detail.items() if value} | joined
        else:
            self.size += len(str(detail))
            self._details.append(detail | prose)

    def _add_call(self, fragment: dict[str, Any]) -> None:
        function = fragment.get("function") or {}
        id_, name = (
            self._counted(fragment.get("id") or ""),
            self._counted(function.get("name") or ""),
        )
        call = self._call_for(fragment.get("index"), id_, name)
        call.id, call.name = call.id or id_, call.name or name
        arguments = function.get("arguments") or ""
        call.arguments += self._counted(
            arguments if isinstance(arguments, str) else json.dumps(arguments)
        )
        call.signature = fragment.get("extra_content") or call.signature

    def _call_for(self, index: int | None, id_: str, name: str) -> _Call:
        """The call that a fragment continues, or a new one. Index and id can both be missing."""
        for call in reversed(self._calls):
            if id_ and call.id:
                if call.id == id_ and index in (None, call.index):
                    return call
            elif index in (None, call.index):
                whole = index is None or (call.arguments and _object(call.arguments) is not None)
                if name and call.name and whole:
                    break
                return call
        if len(self._calls) == MAX_TOOL_CALLS:
            raise ModelError(Cause.GARBLED)
        self._calls.append(_Call(index))
        return self._calls[-1]

    def _finished_calls(self) -> tuple[ToolCall, ...]:
        self._calls = [call for call in self._calls if call.name]
        for number, call in enumerate(self._calls):
            # Nine letters and digits is the one form that every chat template accepts.
            call.id = call.id or sha256(f"{self._nonce}{number}".encode()).hexdigest()[:9]
        return tuple(
            ToolCall(call.id, call.name, _object(call.arguments.strip() or "{}"))
            for call in self._calls
        )

    def _finish(self, called: bool) -> Finish:
        reason = self._finish_reason.lower()
        if reason.startswith(("content_filter", "safety")):
            raise ModelError(Cause.FILTERED)
        if reason in ("error", "insufficient_system_resource"):
            raise ModelError(Cause.PROVIDER_DOWN)
        if self.overran or reason in ("length", "max_tokens"):
            return Finish.LENGTH
        if not reason and not self.done:
            return Finish.INCOMPLETE
        return Finish.TOOL_CALLS if called else Finish.STOP

    def _echo(self) -> dict[str, Any]:
        reasoning: dict[str, Any] = {}
        if self._reasoning_field == "reasoning_content":
            reasoning["reasoning_content"] = self._reasoning
        if self._details:
            reasoning["reasoning_details"] = self._details
        self._calls[0].signature = self._calls[0].signature or self._early_signature
        signatures = {call.id: call.signature for call in self._calls if call.signature}
        return {"origin": self._target.origin, "reasoning": reasoning, "signatures": signatures}


def _usage(chunk: Chunk) -> Usage | None:
    usage = chunk.get("usage")
    if not usage or not (prompt := _count(usage, "prompt_tokens")):
        return None
    # One provider counts reasoning in the total alone.
    by_total = (_count(usage, "total_tokens") or 0) - prompt
    details = usage.get("prompt_tokens_details")
    hits = (
        _count(details, "cached_tokens"),
        _count(usage, "prompt_cache_hit_tokens"),
        _count(chunk.get("timings"), "cache_n"),
    )
    return Usage(
        prompt,
        max(_count(usage, "completion_tokens") or 0, by_total),
        next((count for count in hits if count is not None), None),
        _count(details, "cache_write_tokens"),
    )


def _count(counts: dict[str, Any] | None, name: str) -> int | None:
    count = (counts or {}).get(name)
    return count if isinstance(count, int) and 0 <= count < 2**31 else None


def _object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _json_object_in(text: str) -> str:
    """Where JSON mode is ignored, models wrap the object in a code fence or a sentence."""
    candidate = text[text.find("{") : text.rfind("}") + 1]
    if _object(candidate) is None:
        raise ModelError(Cause.NOT_JSON)
    return candidate
