"""The chat page's socket. It carries a person's messages up, and news of the chat down."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from datetime import timedelta
from typing import Any, cast
from urllib.parse import parse_qs

from autobahn.exception import Disconnected
from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.utils import timezone, translation
from pydantic import ValidationError

from rpstudio.accounts.leaving import sockets_of
from rpstudio.accounts.models import User
from rpstudio.problems import Refused
from rpstudio.realtime import in_thread, send
from sessions import posting
from sessions.access import Visit, visit
from sessions.audience import with_the_others
from sessions.display.feed import changes, page
from sessions.display.overview import goes_stale_at, overview
from sessions.events import group_of
from sessions.models import Session
from sessions.presence import note_watching
from sessions.roll_call import revision_for
from sessions.schemas import NewMessage

Frame = dict[str, Any]
Work = Callable[[Visit], Frame | None]

#: The page leaves the chat after the first, and connects again after the second.
ACCESS_ENDED, SIGN_IN_CHANGED = 4404, 4401
HEAD_START_SECONDS = 0.08
#: How late an idle page may learn of what raises no revision, such as an edited setting.
STAYS_CURRENT = timedelta(minutes=10)


def _in_their_language(work: Work) -> Work:
    def translated(chat: Visit) -> Frame | None:
        with translation.override(chat.user.language):
            return work(chat)

    return translated


class ChatSocket(AsyncJsonWebsocketConsumer):
    #: What the page has been told. Its messages are drawn again when the rules or its name change.
    revision = 0
    reading_as: tuple[str, str] | None = None
    watching = False
    own_revision = 0

    def __init__(self) -> None:
        super().__init__()
        self._one_at_a_time = asyncio.Lock()
        #: Waits that must not hold up a message, and that end in an event of their own.
        self._waits: dict[str, asyncio.Task[None]] = {}

    async def dispatch(self, message: Frame) -> None:
        # Channels would first queue for its one thread, to close connections that we never open.
        async with self._one_at_a_time:
            await getattr(self, get_handler_name(message))(message)

    def _meanwhile(self, wait: Callable[[], Coroutine[Any, Any, None]]) -> None:
        if (name := wait.__name__) not in self._waits or self._waits[name].done():
            self._waits[name] = asyncio.create_task(wait())

    async def connect(self) -> None:
        self.user = cast(User, self.scope["user"])
        self.session_id = self.scope["url_route"]["kwargs"]["pk"]
        known = parse_qs(self.scope["query_string"].decode()).get("revision", [""])[0]
        self.revision = int(known) if known.isdecimal() and len(known) < 10 else 0
        # Join first and catch up second, so that nothing can fall between the two.
        self.groups = [group_of(self.session_id), sockets_of(self.user.pk)]
        for group in self.groups:
            await self.channel_layer.group_add(group, self.channel_name)
        await self.accept()
        await self._catch_up()

    async def disconnect(self, code: int) -> None:
        for wait in self._waits.values():
            wait.cancel()
        await self._tell_room("presence", online=False)

    async def _act(self, work: Work) -> None:
        work = _in_their_language(work)
        await self._answer(in_thread(lambda: work(visit(self.user, self.session_id))))

    async def _catch_up(self) -> None:
        news = _in_their_language(self._news)
        await self._answer(with_the_others(self.user, self.session_id, news))

    async def _answer(self, work: Awaitable[Frame | None]) -> None:
        """Each piece of work checks this member's access afresh."""
        try:
            frame = await work
        except (Http404, Session.DoesNotExist):
            self.reading_as = None
            await self.close(ACCESS_ENDED)
        else:
            if frame:
                await self.send_json(frame)

    async def send_json(self, content: Any, close: bool = False) -> None:
        # The page may have left while its news was being read.
        with suppress(Disconnected):
            await super().send_json(content, close)

    # From the page

    async def receive(self, text_data: str | None = None, *_: Any, **__: Any) -> None:
        try:
            frame = await self.decode_json(text_data or "")
            kind = frame["type"]
        except (ValueError, TypeError, KeyError, RecursionError):
            await self.send_json({"type": "refused", "message": "Send JSON with a type."})
            return
        if kind == "send":
            await self._act(lambda chat: self._post(chat, frame))
        elif kind == "sync":
            was_watching, self.watching = self.watching, frame.get("watching") is True
            if was_watching == self.watching and self._may_be_current:
                self._meanwhile(self._check_revision)
            else:
                await self._catch_up()
            await self._tell_room("presence", online=self.watching)
        elif kind == "typing":
            await self._act(posting.note_typing)
            await self._tell_room("typing")

    def _post(self, chat: Visit, frame: Frame) -> Frame:
        try:
            entry = NewMessage.model_validate(frame).post(chat)
        except Refused as refusal:
            message = " ".join(each.message(translation.gettext) for each in refusal.problems)
        except (PermissionDenied, ValidationError) as error:
            message = str(error)
        else:
            self.own_revision = entry.revision
            # The page keeps its own copy in view until the stored one, which follows, arrives.
            return {"type": "sent", "client_id": entry.client_id, "revision": entry.revision}
        return {"type": "refused", "client_id": frame.get("client_id"), "message": message}

    @property
    def _may_be_current(self) -> bool:
        return bool(self.reading_as) and timezone.now() < self.current_until

    async def _check_revision(self) -> None:
        if await revision_for(self.session_id, self.user.pk) == self.revision:
            await self.send_json({"type": "current"})
        else:
            await self.dispatch({"type": "changed", "revision": None})

    def _news(self, chat: Visit) -> Frame:
        reading_as = (chat.member.name, chat.book.fingerprint)
        is_same_view = self.reading_as in (None, reading_as)
        news = changes(chat, self.revision) if is_same_view else {"page": page(chat)}
        news["chat"] = overview(chat)
        self.revision, self.reading_as = chat.session.revision, reading_as
        self.is_room = chat.session.is_room
        self.current_until = min(filter(None, [chat.now + STAYS_CURRENT, goes_stale_at(chat)]))
        if self.watching:
            note_watching(chat)
        return {"type": "changes", "revision": self.revision, **news}

    async def _tell_room(self, kind: str, **details: object) -> None:
        if self.reading_as and self.is_room:
            who = {"member": self.user.pk, "name": self.reading_as[0]}
            await send(self.groups[0], {"type": "relay", "frame": {"type": kind, **who, **details}})

    # From the channel layer

    async def changed(self, event: Frame) -> None:
        if event["revision"] == self.own_revision:
            # The page already shows what it sent, so the model is asked before the page is told.
            self._meanwhile(self._give_head_start)
        elif event["revision"] is None or event["revision"] > self.revision:
            await self._catch_up()

    async def _give_head_start(self) -> None:
        await asyncio.sleep(HEAD_START_SECONDS)
        await self.dispatch({"type": "head.start.over"})

    async def head_start_over(self, event: Frame) -> None:
        if self.own_revision > self.revision:
            await self._catch_up()

    async def hang_up(self, event: Frame) -> None:
        self.reading_as = None
        await self.close(SIGN_IN_CHANGED)

    async def draft(self, event: Frame) -> None:
        views = event["views"]
        html = views.get(str(self.user.pk), views.get("", ""))
        turn = {"turn": event["turn"], "revision": event["revision"]}
        await self.relay({"frame": {"type": "draft", "html": html, **turn, **event["face"]}})

    async def stream(self, event: Frame) -> None:
        if event["to"] == self.user.pk:
            await self.relay({"frame": event})

    async def relay(self, event: Frame) -> None:
        if self.reading_as:
            await self.send_json(event["frame"])
