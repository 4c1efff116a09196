"""A chat as one HTML file, to read anywhere. It runs no script and loads nothing."""

from base64 import b64encode
from collections.abc import Iterator
from functools import cache, partial
from html import escape
from uuid import UUID

from django.template.loader import render_to_string
from django.utils.html import format_html

from characters.models import Picture
from rpstudio.transfer.exports.chats import attachments_of, entries_of, in_order
from rpstudio.transfer.exports.creations import picture_in
from rpstudio.transfer.pictures import called
from sessions.access import Visit
from sessions.attachments.models import Attachment
from sessions.display.feed import depths_of
from sessions.display.items import item_for, sender_of
from sessions.display.markup import may_have_html, render
from sessions.display.panels.frames import framed_for_a_file
from sessions.ledger.reading import Reader, view
from sessions.models import Entry

#: Each showing of a picture is a copy of it. Past this many bytes, its name stands for it.
PICTURE_BYTES = 100 << 20
MESSAGES = "<!-- messages -->"


class ReadingPage:
    def __init__(self, chat: Visit) -> None:
        self.chat, self.reader, self.depths = chat, Reader.person(chat.member), depths_of(chat)
        self.personas = {seat.pk: seat.persona_id for seat in chat.seats}
        self.pictures_of = cache(lambda persona: list(Picture.objects.filter(persona=persona)))
        self.room, self.zone = PICTURE_BYTES, chat.user.zone

    def __iter__(self) -> Iterator[bytes]:
        page = render_to_string("transfer/chat.html", {"session": self.chat.session})
        opening, closing = page.split(MESSAGES)
        yield opening.encode()
        for batch in in_order(entries_of(self.chat).shown()):
            yield "".join(map(self._item, batch)).encode()
        yield closing.encode()

    def _item(self, entry: Entry) -> str:
        if entry.kind != Entry.Kind.MESSAGE:
            # A sticker's address is the site's, so its words stand for it.
            entry.data.pop("picture", None)
            event = item_for(self.chat, entry) or {"html": ""}
            return format_html('<p class="event">{}</p>\n', event["html"])
        if not (text := view(self.chat, entry, self.reader, self.depths.get(entry.pk)).safe_text):
            return ""
        persona = self.personas.get(entry.seat_id or 0)
        has_html = may_have_html(entry.text, by_person=entry.author_id is not None)
        html = render(text, partial(self._picture, persona), framed_for_a_file, has_html=has_html)
        files = "".join(map(self._attached, attachments_of(self.chat, entry, text)))
        moment = f"{entry.created_at.astimezone(self.zone):%Y-%m-%d %H:%M}"
        header = f"<header><b>{escape(sender_of(entry))}</b> <time>{moment}</time></header>"
        return f'<article class="{entry.source}">{header}{html}{files}</article>\n'

    def _picture(self, persona: UUID | None, name: str) -> str:
        row = called(name, self.pictures_of(persona)) if persona and self.room > 0 else None
        found = picture_in(row.image) if row else None
        return self._inline(found.data, found.extension) if found else ""

    def _attached(self, file: Attachment) -> str:
        if file.is_image and self.room > 0:
            return format_html(
                '<img src="{}" alt="{}">', self._inline(file.read(), "jpeg"), file.name
            )
        text = "" if file.is_image else file.read().decode()
        return format_html("<details><summary>{}</summary><pre>{}</pre></details>", file.name, text)

    def _inline(self, data: bytes, kind: str) -> str:
        self.room -= len(data)
        return f"data:image/{kind};base64,{b64encode(data).decode()}"
