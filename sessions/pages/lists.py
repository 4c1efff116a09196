from collections.abc import Iterable
from typing import Any
from uuid import UUID

from csp.constants import SELF
from csp.decorators import csp_update
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import F, Prefetch, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from rpstudio.accounts.auth import UserRequest
from rpstudio.accounts.models import User
from sessions.models import Seat, Session
from sessions.pages.previews import previews
from sessions.starting import start_session

CHATS_A_PAGE = 50
RECENT_CHATS = 15


def chats_of(user: User) -> QuerySet[Session]:
    persona = ("persona__name", "persona__avatar", "persona__owner")
    seats = Seat.objects.select_related("persona").only("session", "name", "has_left", *persona)
    return (
        Session.objects.filter(members__user=user)
        .annotate(read_seq=F("members__read_seq"))
        .select_related("group")
        .defer("state", "note")
        .prefetch_related(Prefetch("seats", seats))
        .order_by("-last_message_at")
    )


def recent_chats(user: User) -> QuerySet[Session]:
    return chats_of(user)[:RECENT_CHATS]


def _with_previews(user: User, listed: Iterable[Session]) -> list[Session]:
    chats: list[Any] = list(listed)
    found = previews(user, chats)
    for chat in chats:
        chat.preview = found.get(chat.pk)
    return chats


@login_required
@never_cache
def sidebar(request: UserRequest) -> HttpResponse:
    """A chat's page comes without the previews, and fetches this once it is open."""
    chats = _with_previews(request.user, recent_chats(request.user))
    return render(request, "sessions/chat_links.html", {"chats": chats})


@login_required
@csp_update({"script-src": [SELF, "'inline-speculation-rules'"]})  # type: ignore[arg-type]
def chat_list(request: UserRequest) -> HttpResponse:
    page = Paginator(chats_of(request.user), CHATS_A_PAGE).get_page(request.GET.get("page"))
    chats = _with_previews(request.user, page)
    return render(request, "sessions/chats.html", {"page": page, "chats": chats})


@login_required
@require_POST
def start_chat(request: UserRequest, kind: type[Any], pk: UUID) -> HttpResponse:
    subject = get_object_or_404(kind.objects.open_to(request.user), pk=pk)
    return redirect(start_session(request.user, subject).session)
