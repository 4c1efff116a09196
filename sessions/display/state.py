"""The visible state fields, and what changed them."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from chatsettings.core.language.values import as_text, same
from chatsettings.core.state import State
from sessions.access import Visit
from sessions.display.items import sender_of
from sessions.models import Entry

CHANGES_SHOWN = 12
#: How far back they are looked for, in entries.
LOOK_BACK = 200


def state_panel(chat: Visit) -> dict[str, Any]:
    values = chat.visible_state
    fields = [(field, values[name]) for name, field in chat.visible_fields.items()]
    return {"fields": fields, "changes": list(islice(_changes(chat), CHANGES_SHOWN))}


def _changes(chat: Visit) -> Iterator[dict[str, Any]]:
    """Newest first."""
    if not (fields := chat.visible_fields):
        return
    story = chat.session.entries.filter(active=True).order_by("-seq").defer("text")
    entries = list(story[: LOOK_BACK + 1])
    earlier_states: list[dict[str, Any]] = [*(entry.state_after for entry in entries[1:]), {}]
    for entry, earlier in zip(entries[:LOOK_BACK], earlier_states, strict=False):
        changed = fields.keys() & entry.effect.get("changes", {})
        # An edit by nobody records the defaults that the chat began with.
        if not changed or (entry.kind == Entry.Kind.EDIT and not entry.sender):
            continue
        before = chat.book.values(State.from_json(earlier))
        after = chat.book.values(State.from_json(entry.state_after))
        for name in sorted(changed):
            if not same(before[name], after[name]):
                yield {
                    "field": fields[name],
                    "before": as_text(before[name]) or "—",
                    "after": as_text(after[name]) or "—",
                    "entry": entry,
                    "sender": entry.sender if entry.kind == Entry.Kind.EDIT else sender_of(entry),
                }
