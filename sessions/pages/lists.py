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
from sessions.starting import start_session

CHATS_A_PAGE = 50
RECENT_CHATS = 15


def chats_of(user: User) -> QuerySet[Session]:
    seats = Seat.objects.select_related("persona")
    return (
        Session.objects.filter(members__user=user)
        .annotate(read_seq=F("members__read_seq"))
        .select_related("group")
        .defer("state", "note")
        .prefetch_related(
            Prefetch("seats", seats.only("session", "has_left", "persona__name", "persona__avatar"))
        )
        .order_by("-last_message_at")
    )


def recent_chats(user: User) -> QuerySet[Session]:
    return chats_of(user)[:RECENT_CHATS]


@login_required
@never_cache
def sidebar(request: UserRequest) -> HttpResponse:
    return render(request, "sessions/chat_links.html", {"chats": recent_chats(request.user)})


@login_required
@csp_update({"script-src": [SELF, "'inline-speculation-rules'"]})  # type: ignore[arg-type]
def chat_list(request: UserRequest) -> HttpResponse:
    page = Paginator(chats_of(request.user), CHATS_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "sessions/chats.html", {"page": page})


@login_required
@require_POST
def start_chat(request: UserRequest, kind: type[Any], pk: UUID) -> HttpResponse:
    subject = get_object_or_404(kind.objects.open_to(request.user), pk=pk)
    return redirect(start_session(request.user, subject).session)
