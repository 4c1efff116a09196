from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from rpstudio.accounts.auth import UserRequest
from sessions.access import Visit, visit
from sessions.display import feed
from sessions.display.faces import face_of
from sessions.display.overview import overview
from sessions.display.state import state_panel
from sessions.pages.forms import SteerForm
from sessions.pages.lists import chats_of
from sessions.posting import MESSAGE_LIMIT

#: Named in the page, so that the browser fetches them together instead of import by import.
MODULES = (
    "page",
    "connection",
    "thread",
    "composer",
    "room",
    "speech",
    "actions",
    "panel",
    "panels",
)
RECENT_CHATS = 15


@login_required
@never_cache
def chat_page(request: UserRequest, pk: UUID) -> HttpResponse:
    chat = visit(request.user, pk)
    chat.mark_read()
    session, cast = chat.session, chat.cast
    is_prose = all(seat.persona and seat.persona.preset.text.kind == "plain" for seat in cast)
    context = {
        "chat": chat,
        "session": session,
        "face": session.face,
        "boot": _boot(chat, request.GET.get("at", "")),
        "recent": chats_of(request.user)[:RECENT_CHATS],
        "modules": [f"sessions/{name}.js" for name in MODULES],
        "bubbles": not (is_prose and chat.is_private),
        "is_host": chat.is_host,
        "speakers": cast if session.speaker_mode and chat.can_direct else [],
        "steer_form": SteerForm(chat),
    }
    return render(request, "sessions/chat.html", context)


def _boot(chat: Visit, at: str) -> dict[str, Any]:
    """The page opens with its messages in hand. `at` is the position of one to point out."""
    seq = int(at) if at.isdecimal() and len(at) < 10 else 0
    page = feed.page_around(chat, seq) if seq else feed.page(chat)
    url = chat.session.get_absolute_url()
    return {
        "api": f"/api/sessions/{chat.session.pk}",
        "socket": f"{url}socket",
        "panel": reverse("sessions:panel", args=[chat.session.pk]),
        "chats": reverse("sessions:chats"),
        "limit": MESSAGE_LIMIT,
        "me": {"id": chat.user.pk, **face_of(chat.member.name)},
        "revision": chat.session.revision,
        "chat": overview(chat),
        "page": page,
        "spotlight": next((item["id"] for item in page["items"] if item["seq"] == seq), None),
        "show_panel": bool(chat.visible_fields)
        or any(seat.persona and seat.persona.preset.text.status for seat in chat.cast),
    }


@login_required
@never_cache
def side_panel(request: UserRequest, pk: UUID) -> HttpResponse:
    chat = visit(request.user, pk)
    return render(request, "sessions/panel.html", {"chat": chat, **state_panel(chat)})
