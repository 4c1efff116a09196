"""A ledger entry as one member's page shows it."""

from threading import Lock
from typing import Any
from uuid import UUID

from cachetools import LRUCache, cached
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from sessions.access import Visit
from sessions.attachments import sending
from sessions.display.faces import face_of
from sessions.display.markup import may_have_html, to_html
from sessions.ledger.notices import WORDS
from sessions.ledger.reading import Reader, view
from sessions.models import Entry

Item = dict[str, Any]

QUOTE_LENGTH = 120
#: All cached messages together hold about this many characters of HTML.
CACHE_CHARACTERS = 10_000_000


def item_for(chat: Visit, entry: Entry, depth: int | None = None) -> Item | None:
    """None for a message that is empty for this member."""
    item = {"id": entry.pk, "seq": entry.seq, "kind": entry.kind, "source": entry.source}
    if entry.kind != Entry.Kind.MESSAGE:
        return item | {"html": _event(chat, entry)}
    reading = view(chat, entry, Reader.person(chat.member), depth)
    if not (reading.safe_text or reading.stalls):
        return None
    seat = next((seat for seat in chat.seats if seat.pk == entry.seat_id), None)
    is_own = entry.author_id == chat.user.pk
    item |= face_of(sender_of(entry), seat.persona if seat else None)
    has_html = may_have_html(entry.text, by_person=entry.author_id is not None)
    html = _html(reading.safe_text, seat.persona_id if seat else None, has_html)
    html += sending.as_html(chat, entry, reading.safe_text)
    item |= {"html": html, "at": entry.created_at.isoformat()}
    marks = {
        "mine": is_own and entry.source == Entry.Source.USER,
        "client_id": is_own and entry.client_id,
        "editable": chat.can_edit(entry),
        "quote": _quote(chat, entry),
        "hidden": entry.hidden_from_model,
        "pinned": entry.pinned,
        "cut_short": entry.data.get("cut_short"),
        "withheld": bool(reading.stalls),
        "slow_rules": [
            stall.title or f"#{stall.index + 1}"
            for stall in reading.stalls
            if chat.owns_setting(chat.user.pk, stall.setting_id)
        ],
    }
    return item | {name: mark for name, mark in marks.items() if mark}


def sender_of(entry: Entry) -> str:
    return _("Narrator") if entry.source == Entry.Source.SYSTEM else entry.sender


@cached(LRUCache(CACHE_CHARACTERS, lambda html: 2 * len(html) + 200), lock=Lock())
def _html(text: str, persona_id: UUID | None, has_html: bool) -> str:
    """Cached by the text itself, so it can be neither stale nor another reader's."""
    return to_html(text, persona_id, has_html=has_html)


def _quote(chat: Visit, entry: Entry) -> dict[str, str] | None:
    if "quote" not in entry.data:
        return None
    quoted = chat.session.entries.messages().filter(seq=entry.data["quote"]["seq"]).first()
    if quoted and (text := view(chat, quoted, Reader.person(chat.member)).safe_text):
        return {"sender": sender_of(quoted), "text": Truncator(text).chars(QUOTE_LENGTH)}
    return None


def _event(chat: Visit, entry: Entry) -> str:
    blanks = {"name": entry.sender, "value": entry.data.get("value")}
    if entry.data.get("picture"):
        label = _("%(name)s sent a sticker: %(value)s") % blanks
        picture = format_html('<img src="{}" alt="{}">', entry.data["picture"], label)
        return picture if chat.is_private else format_html("{}<br>{}", entry.sender, picture)
    if entry.kind == Entry.Kind.NOTICE:
        wording = str(WORDS[entry.data["code"]])
    elif entry.kind == Entry.Kind.RESET:
        wording = _("%(name)s starts afresh from here.")
    else:
        wording = {
            "sticker": _("%(name)s sent a sticker: %(value)s"),
            "poke": _("%(name)s poked %(value)s."),
            "react": _("%(name)s reacted with %(value)s"),
        }[entry.data["action"]]
    return format_html("{}", wording % blanks)
