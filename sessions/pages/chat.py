"""The chat page, and the parts of it that its script fetches.

None of them marks the chat as read, since a browser may fetch a page that nobody then looks at.
The socket does, once the page is in view.
"""

from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.contrib.messages import get_messages
from django.http import HttpResponse
from django.middleware.csrf import get_token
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
from sessions.pages.lists import recent_chats
from sessions.posting import MESSAGE_LIMIT

#: Named in the page, so that the browser fetches them together instead of import by import.
MODULES = [
    "attachments/attachments.js",
    *(f"sessions/{name}.js" for name in ("actions", "composer", "connection", "controls", "page")),
    *(f"sessions/{name}.js" for name in ("panel", "panels", "room", "speech", "switching")),
    "sessions/thread.js",
]
#: This many messages of prose overfill a screen. The rest are fetched as the reader scrolls.
PROSE_AT_FIRST = 12


@login_required
@never_cache
def chat_page(request: UserRequest, pk: UUID) -> HttpResponse:
    frame = {"recent": recent_chats(request.user), "modules": MODULES}
    return render(request, "sessions/chat.html", _opening(request, pk) | frame)


@login_required
@never_cache
def chat_opening(request: UserRequest, pk: UUID) -> HttpResponse:
    """Just what differs from chat to chat, for a page that is showing another."""
    return render(request, "sessions/opening.html", _opening(request, pk))


@login_required
@never_cache
def side_panel(request: UserRequest, pk: UUID) -> HttpResponse:
    chat = visit(request.user, pk)
    return render(request, "sessions/panel.html", {"chat": chat, **state_panel(chat)})


@login_required
@never_cache
def steer_fields(request: UserRequest, pk: UUID) -> HttpResponse:
    return HttpResponse(SteerForm(visit(request.user, pk)).as_div())


def _opening(request: UserRequest, pk: UUID) -> dict[str, Any]:
    chat = visit(request.user, pk)
    session, cast = chat.session, chat.cast
    return {
        "chat": chat,
        "session": session,
        "face": session.group or (cast[0].persona if cast else session),
        "speakers": cast if session.speaker_mode else [],
        "boot": _boot(request, chat),
        # What the rest of the page depends on.
        "frame": f"{settings.STATIC_URL} {request.LANGUAGE_CODE} {request.user.pk}",
    }


def _boot(request: UserRequest, chat: Visit) -> dict[str, Any]:
    """The page opens with its messages in hand. `?at=` is the position of one to point out."""
    presets = [seat.persona.preset.text for seat in chat.cast if seat.persona]
    is_prose = chat.is_private and all(preset.kind == "plain" for preset in presets)
    at, pk = request.GET.get("at", ""), chat.session.pk
    if seq := int(at) if at.isdecimal() and len(at) < 10 else 0:
        page = feed.page_around(chat, seq)
    else:
        page = feed.page(chat, size=PROSE_AT_FIRST if is_prose else feed.PAGE)
    return {
        "api": f"/api/sessions/{pk}",
        "token": get_token(request),
        "socket": f"{chat.session.get_absolute_url()}socket",
        "panel": reverse("sessions:panel", args=[pk]),
        "steer": reverse("sessions:steer", args=[pk]),
        "chats": reverse("sessions:chats"),
        "recent": reverse("sessions:recent"),
        "limit": MESSAGE_LIMIT,
        "me": {"id": chat.user.pk, **face_of(chat.member.name)},
        "revision": chat.session.revision,
        "chat": overview(chat),
        "page": page,
        "spotlight": next((item["id"] for item in page["items"] if item["seq"] == seq), None),
        "bubbles": not is_prose,
        "show_panel": bool(chat.visible_fields) or any(preset.status for preset in presets),
        "notices": [str(message) for message in get_messages(request)],
    }
