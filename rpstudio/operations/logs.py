"""Log lines that an operator may keep and share: they hold no keys and no chat text.

Our own messages name rows by id. What remains is what libraries add: an exception's message, which
often quotes the value that caused it, and a request's path, which may be an invitation.
"""

import json
import logging
import re
import traceback
from collections.abc import Iterator, Mapping
from copy import copy
from datetime import UTC, datetime

from django.core.exceptions import DisallowedHost, ImproperlyConfigured
from django.db import InterfaceError, OperationalError, ProgrammingError
from django.http import HttpRequest
from django.template import TemplateDoesNotExist
from redis import ConnectionError as RedisConnectionError

#: Their messages speak of code or of the machine, never of data.
_QUOTABLE = (
    AttributeError,
    DisallowedHost,
    ImportError,
    ImproperlyConfigured,
    InterfaceError,
    NameError,
    OperationalError,
    OSError,
    ProgrammingError,
    RedisConnectionError,
    TemplateDoesNotExist,
    TypeError,
)
_SECRETS = re.compile(r"\b(?:rp_[\w-]{40,}|sk-[\w-]{8,}|Bearer \S+)|(?<=://)[^\s/@]+(?=@)")


def route_of(request: HttpRequest) -> str:
    """The pattern that a request matched, without the ids and secrets that filled it in."""
    return f"/{request.resolver_match.route}" if request.resolver_match else "(no route)"


class PlainFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = f"{self.formatTime(record)} {record.levelname} {record.name}: {_message(record)}"
        return "\n".join(filter(None, [line, _traceback(record)]))


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            "message": _message(record),
            **getattr(record, "fields", {}),
        }
        if trace := _traceback(record):
            line["exception"] = trace
        return json.dumps(line, ensure_ascii=False)


def _message(record: logging.LogRecord) -> str:
    record = copy(record)
    if record.args and not isinstance(record.args, Mapping):
        record.args = tuple(
            _describe(each) if isinstance(each, BaseException) else each for each in record.args
        )
    message = record.getMessage()
    if record.name == "asyncio":  # The rest is a task's repr, with its exception or result.
        message = message.partition("\n")[0]
    for error in _chain(record):
        message = message.replace(repr(error), _describe(error))
    if isinstance(request := getattr(record, "request", None), HttpRequest):
        message = message.replace(request.path.encode("unicode_escape").decode(), route_of(request))
    return _SECRETS.sub("[secret]", message)


def _traceback(record: logging.LogRecord) -> str:
    parts = [
        "".join(["Traceback:\n", *traceback.format_tb(error.__traceback__), _describe(error)])
        for error in _chain(record)
    ]
    return _SECRETS.sub("[secret]", "\nwhich led to\n".join(reversed(parts)))


def _chain(record: logging.LogRecord) -> Iterator[BaseException]:
    error, seen = record.exc_info[1] if record.exc_info else None, set()
    while error and id(error) not in seen:
        yield error
        seen.add(id(error))
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _describe(error: BaseException) -> str:
    # PostgreSQL puts the statement and the row on the lines after the first.
    first_line = str(error).partition("\n")[0] if isinstance(error, _QUOTABLE) else ""
    return ": ".join(filter(None, [type(error).__name__, first_line]))
