"""Reads a cause out of the many forms in which providers report a failure."""

import json
import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from rpstudio.llm.core.errors import Cause, ModelError

DETAIL_LENGTH = 300

#: Wording outranks the status: a 429 can mean no credit, and a 400 a bad key. First match wins.
_BY_WORDING = {
    cause: re.compile(pattern, re.IGNORECASE)
    for cause, pattern in {
        Cause.CONTEXT_OVERFLOW: r"context.length.exceeded|maximum context length|input token count"
        r"|range of input length|exceed.context.size|prompt is too long|exceeds the context window"
        r"|prompt sequence length",
        Cause.FILTERED: r"content.filter|content.policy|content exists risk|moderation"
        r"|data.?inspection.?failed|prohibited.content",
        Cause.NO_CREDIT: r"insufficient.(quota|balance|credit)|credit.balance|arrearage",
        Cause.KEY_REJECTED: r"invalid.api.key|api key not valid|valid api key|incorrect api key",
        Cause.UNKNOWN_MODEL: r"model.not.(found|exist)|not a valid model"
        r"|model\b[^{}]{0,120} (not found|does not exist)",
        Cause.MODEL_LOADING: r"loading model|model is (currently )?loading",
    }.items()
}
_BY_STATUS = {
    401: Cause.KEY_REJECTED,
    402: Cause.NO_CREDIT,
    403: Cause.KEY_REJECTED,
    404: Cause.WRONG_ADDRESS,
    405: Cause.WRONG_ADDRESS,
    408: Cause.PROVIDER_DOWN,
    409: Cause.PROVIDER_DOWN,
    413: Cause.CONTEXT_OVERFLOW,
    429: Cause.RATE_LIMITED,
}
_KEY_LIKE = re.compile(r"\b(?:sk-|AIza)[\w*.-]{6,}")


def diagnose(status: int, body: str, retry_after: float | None = None) -> ModelError:
    """`status` is 200 for an error inside a stream, which may then carry a status of its own."""
    error = _error_in(body)
    if status == 200 and isinstance(error.get("code"), int):
        status = error["code"]
    words = str(error.get("message") or "")
    if status == 402 and retry_after is not None:
        cause = Cause.RATE_LIMITED  # Credit is held by calls in flight, and comes back.
    else:
        # A gateway's HTML page can hold any words at all.
        cause = _by_wording(body if error else "") or _by_status(status)
    return ModelError(cause, words or f"HTTP {status}", retry_after=retry_after)


def _by_wording(body: str) -> Cause | None:
    return next((cause for cause, pattern in _BY_WORDING.items() if pattern.search(body)), None)


def _by_status(status: int) -> Cause:
    by_class = {3: Cause.WRONG_ADDRESS, 4: Cause.BAD_REQUEST}
    return _BY_STATUS.get(status) or by_class.get(status // 100, Cause.PROVIDER_DOWN)


def _error_in(body: str) -> dict[str, Any]:
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        return {} if body.lstrip().startswith("<") else {"message": body}
    if isinstance(found, list) and found:
        found = found[0]
    if isinstance(found, dict):
        found = found.get("error") or found.get("detail") or found
    return found if isinstance(found, dict) else {"message": found}


def presentable(detail: str, key: str) -> str:
    """One short line that is safe to show and to store."""
    if len(key) >= 8:  # Shorter ones are placeholders, and may well be ordinary words.
        detail = detail.replace(key, "…")
    line = " ".join(_KEY_LIKE.sub("…", detail).split())[:DETAIL_LENGTH]
    return "".join(filter(str.isprintable, line))


def seconds_to_wait(retry_after: str | None, now: datetime) -> float | None:
    """A `Retry-After` header is a number of seconds or a date."""
    if not retry_after:
        return None
    if re.fullmatch(r"\d+(\.\d+)?", retry_after):
        return float(retry_after)
    try:
        moment = parsedate_to_datetime(retry_after)
    except ValueError:
        return None
    return max(0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - now).total_seconds())
