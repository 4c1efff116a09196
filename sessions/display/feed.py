"""Pages of a chat, and what has changed in it since some revision."""

from collections.abc import Iterator
from itertools import islice
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from rpstudio.compiled import compiled
from sessions.access import Visit
from sessions.display.items import item_for
from sessions.models import Entry

PAGE = 30


def page(
    chat: Visit, *, before: int | None = None, after: int | None = None, size: int = PAGE
) -> dict[str, Any]:
    """Oldest first. With neither bound, the newest messages."""
    shown = chat.session.entries.shown()
    if after is None:
        wanted = (shown.filter(seq__lt=before) if before else shown).order_by("-seq")
    else:
        wanted = shown.filter(seq__gt=after).order_by("seq")
    depths = depths_of(chat)
    found = (item_for(chat, entry, depths.get(entry.pk)) for entry in in_batches(wanted, size + 4))
    items = list(islice(filter(None, found), size + 1))
    goes_on, items = len(items) > size, items[:size]
    if after is None:
        return {"items": items[::-1], "older": goes_on, "newer": before is not None}
    return {"items": items, "older": after > 0, "newer": goes_on}


def page_around(chat: Visit, seq: int) -> dict[str, Any]:
    earlier, later = page(chat, before=seq), page(chat, after=seq - 1)
    items = earlier["items"] + later["items"]
    return {"items": items, "older": earlier["older"], "newer": later["newer"]}


def changes(chat: Visit, since: int) -> dict[str, Any]:
    """A page that is far behind gets the newest messages afresh."""
    if since == chat.session.revision:
        return {}
    changed = _changed(chat.session.pk, since)
    if len(changed) > 2 * PAGE or since > chat.session.revision:
        return {"page": page(chat)}
    depths = depths_of(chat)
    if depths and changed:
        # Some rule shows a message by how many have followed it.
        aged = chat.session.entries.messages().order_by("-seq")[: len(depths) + len(changed)]
        changed = list({*changed, *aged})
    items = {
        entry.pk: item_for(chat, entry, depths.get(entry.pk)) if entry.is_shown else None
        for entry in sorted(changed, key=lambda entry: entry.seq)
    }
    gone = [pk for pk, item in items.items() if item is None]
    return {"items": list(filter(None, items.values())), "gone": gone}


@compiled
def _changed(session_id: UUID, since: int) -> QuerySet[Entry]:
    changed = Entry.objects.filter(session=session_id, revision__gt=since)
    return changed.filter(kind__in=Entry.SHOWN_KINDS)[: 2 * PAGE + 1]


def depths_of(chat: Visit) -> dict[int, int]:
    """For the messages that are new enough to read differently from old ones."""
    if not (deepest := min(chat.book.deepest("user"), 4 * PAGE)):
        return {}
    newest = chat.session.entries.messages().order_by("-seq").values_list("pk", flat=True)
    return {pk: depth for depth, pk in enumerate(newest[:deepest])}


def in_batches(entries: QuerySet[Entry], size: int = PAGE + 10) -> Iterator[Entry]:
    """Most readers stop within the first batch, so later ones grow."""
    start = 0
    while batch := list(entries[start : start + size]):
        yield from batch
        if len(batch) < size:
            return
        start, size = start + size, 2 * size
