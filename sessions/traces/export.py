"""The ledger as events.jsonl: all of it for whoever may read traces, and for others their view."""

from collections.abc import Iterator
from typing import Any

from pydantic_core import to_json

from sessions.access import Visit
from sessions.context.narrative.script import MARKER
from sessions.context.transcript import SAID, line
from sessions.ledger.reading import Reader
from sessions.models import Entry
from sessions.traces.access import may_read_traces

Event = dict[str, Any]

_PAGE = 500


def pages(chat: Visit) -> Iterator[bytes]:
    whole = may_read_traces(chat)
    entries = chat.session.entries.filter(active=True, erased=False, reveal_at=None).order_by("seq")
    after = 0
    while page := list(entries.filter(seq__gt=after)[:_PAGE]):
        events = (e for entry in page for e in (_whole(entry) if whole else _seen(chat, entry)))
        yield b"".join(to_json(event) + b"\n" for event in events)
        after = page[-1].seq


def _head(entry: Entry) -> Event:
    about = {"id": entry.seq, "type": entry.kind, "timestamp": entry.created_at}
    return about | {"source": entry.source, "sender": entry.sender}


def _seen(chat: Visit, entry: Entry) -> Iterator[Event]:
    if entry.kind in SAID and (text := line(chat, entry, Reader.person(chat.member)).text):
        yield _head(entry) | {"text": text}


def _whole(entry: Entry) -> Iterator[Event]:
    head, data = _head(entry) | {"turn": entry.variant}, entry.data
    if entry.kind == Entry.Kind.NARRATIVE:
        yield head | {
            "type": "reasoning",
            "marker": MARKER,
            "text": entry.text,
            "next": data["next"],
        }
        claim = {"originMessageId": entry.seq, "inputEntryIds": data["claimed"]}
        yield head | {"id": f"{entry.seq}.narrative", "type": MARKER, "script": entry.text} | claim
    elif entry.kind == Entry.Kind.TOOL_CALL:
        calls = data["message"]["tool_calls"]
        yield head | {
            "text": data["message"]["content"],
            "thought": data["thought"],
            "calls": calls,
        }
    else:
        more = {"data": data, "changes": entry.effect.get("changes")}
        yield head | {"text": entry.text} | {name: value for name, value in more.items() if value}
