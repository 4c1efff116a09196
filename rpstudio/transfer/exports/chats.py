"""A chat in SillyTavern's JSONL, holding only what the person who asks for it may see.

A host who may read every source gets the messages as they were written, with the state that each
left. Anyone else gets their own messages so, and the rest as their page shows them.
"""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from rpstudio.transfer.core.foreign import Json
from rpstudio.transfer.core.text import json_bytes
from rpstudio.transfer.exports.creations import readable
from sessions.access import Visit
from sessions.attachments.models import Attachment
from sessions.attachments.projection import attached_for
from sessions.display.feed import depths_of
from sessions.ledger.reading import Reader, view
from sessions.models import Entry
from sessions.models.entries import EntryQuerySet
from sessions.rewritten import AS_SHOWN, rewritten_length
from sessions.status.showing import status_for

BATCH = 500


def entries_of(chat: Visit) -> EntryQuerySet:
    """Not through the session's own manager, which would take the time to tell each its session."""
    return Entry.objects.filter(session=chat.session)


def in_order(entries: QuerySet[Entry]) -> Iterator[list[Entry]]:
    after = 0
    while batch := list(entries.filter(seq__gt=after).order_by("seq")[:BATCH]):
        yield batch
        after = batch[-1].seq


def attachments_of(chat: Visit, entry: Entry, text: str) -> list[Attachment]:
    if "attachments" not in entry.data:
        return []
    visible = attached_for(chat, entry, Reader.person(chat.member), text)
    return list(entry.attachments.filter(pk__in=[one.id for one in visible])) if visible else []


class ChatFile:
    def __init__(self, chat: Visit, files: Mapping[UUID, str] | None = None) -> None:
        """`files` names the cards and groups that it is bundled with, by their ids."""
        self.chat, self.files = chat, files
        self.reader, self.depths = Reader.person(chat.member), depths_of(chat)
        self.is_whole = chat.is_host and chat.shows_traces
        self.values: Json = {}
        self.names = {seat.pk: str(seat) for seat in chat.seats}

    def __iter__(self) -> Iterator[bytes]:
        yield json_bytes(self._header()) + b"\n"
        for batch in in_order(entries_of(self.chat).messages()):
            others = self._other_variants(batch)
            for entry in batch:
                if line := self._line(entry, others.pop(entry.slot, [])):
                    yield json_bytes(line) + b"\n"

    def _header(self) -> Json:
        chat, session, files = self.chat, self.chat.session, self.files or {}
        ours: Json = {
            "title": session.title,
            "status": status_for(chat),
            "state": chat.state.values if self.is_whole else chat.visible_state,
            "cards": {str(seat): files.get(seat.persona_id, "") for seat in chat.seats},  # type: ignore[arg-type]
        }
        if self.files is not None:
            ours |= {"is_bundled": True, "group": files.get(session.group_id, "")}  # type: ignore[arg-type]
        if chat.is_host:
            ours["scene"] = session.scene
            ours["settings"] = readable(session.mounts.select_related("setting"), chat.user)
            ours["profile"] = session.profile.name if session.profile else ""
        return {
            "user_name": chat.member.name,
            "character_name": session.group.name if session.group else _first(chat.seats),
            "create_date": session.created_at.isoformat(),
            "chat_metadata": {"note_prompt": session.note * chat.is_host, "rpstudio": ours},
        }

    def _other_variants(self, batch: Sequence[Entry]) -> dict[int | None, list[list[Entry]]]:
        """By slot, each as its bubbles. They are for those who may page through them."""
        slots = {entry.slot for entry in batch if entry.slot is not None}
        set_aside = self.chat.session.entries.filter(
            slot__in=slots if self.chat.can_direct else (),
            kind=Entry.Kind.MESSAGE,
            active=False,
            erased=False,
            reveal_at=None,
        ).order_by("slot", "variant", "seq")
        variants = defaultdict(list)
        for (slot, _variant), bubbles in groupby(set_aside, lambda one: (one.slot, one.variant)):
            variants[slot].append(list(bubbles))
        return variants

    def _line(self, entry: Entry, others: list[list[Entry]]) -> Json | None:
        variants = sorted([[entry], *others], key=lambda bubbles: bubbles[0].variant or 0)
        texts = ["\n\n".join(filter(None, map(self._text, bubbles))) for bubbles in variants]
        chosen = variants.index([entry])
        if not (texts[chosen] or self.is_whole):
            return None
        is_verbatim = self._is_verbatim(entry)
        extra: dict[str, Any] = {
            "type": entry.source == Entry.Source.SYSTEM and "narrator",
            "pinned": entry.pinned,
            "rewritten": is_verbatim and [rewritten_length(first) for first, *_ in variants],
            "as_shown": not is_verbatim or any(AS_SHOWN in first.data for first, *_ in variants),
            "attachments": [
                {"name": one.name, "data": b64encode(one.read()).decode()}
                for one in attachments_of(self.chat, entry, texts[chosen])
            ],
        }
        if self.is_whole and self.chat.settings:
            extra["outcomes"] = [self._outcome(bubbles[-1]) for bubbles in variants]
            self.values = entry.state_after.get("values", {})
        return {
            "name": self.names.get(entry.seat_id or 0, entry.sender),
            "is_user": entry.source == Entry.Source.USER,
            "is_system": entry.hidden_from_model,
            "send_date": entry.created_at.isoformat(),
            "mes": texts[chosen],
            **({"swipes": texts, "swipe_id": chosen} if others else {}),
            "extra": {key: value for key, value in extra.items() if value},
        }

    def _is_verbatim(self, entry: Entry) -> bool:
        return self.is_whole or self.reader.sent(entry)

    def _text(self, entry: Entry) -> str:
        if self._is_verbatim(entry):
            return entry.text
        return view(self.chat, entry, self.reader, self.depths.get(entry.pk)).safe_text

    def _outcome(self, entry: Entry) -> Json:
        values = entry.state_after.get("values", {})
        changes = {
            key: value for key, value in values.items() if (key, value) not in self.values.items()
        }
        return {"changes": changes, "random": entry.random}


def _first(seats: Sequence[object]) -> str:
    return "".join(map(str, seats[:1]))
