"""Searching one chat, or all of one's chats."""

import time
from itertools import islice
from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render

from rpstudio.accounts.auth import UserRequest
from rpstudio.fulltext.core.excerpts import excerpt, marked
from rpstudio.fulltext.core.terms import query_terms
from sessions.access import Visit, visit
from sessions.display.markup import to_plain_text
from sessions.ledger.reading import Reader
from sessions.models import Session
from sessions.recall.search import MAX_QUERY, search

IN_ONE_CHAT = 50
IN_EACH_CHAT = 3
CHATS_A_PAGE = 15
#: Past this, the page shows what it has and offers to go on with older chats.
SECONDS_A_PAGE = 3
EXCERPT = 240


@login_required
def search_chat(request: UserRequest, session_id: UUID) -> HttpResponse:
    chat, query, start = visit(request.user, session_id), _query(request), _start(request)
    matches = _matches(chat, query, start, IN_ONE_CHAT + 1)
    context = {
        "query": query,
        "chat": chat.session,
        "results": [(chat.session, matches[:IN_ONE_CHAT], False)] if matches else [],
        "next_start": start + IN_ONE_CHAT if len(matches) > IN_ONE_CHAT else None,
    }
    return render(request, "recall/search.html", context)


@login_required
def search_all(request: UserRequest) -> HttpResponse:
    query, start = _query(request), _start(request)
    chats = Session.objects.filter(members__user=request.user).order_by("-last_message_at", "pk")
    results: list[Any] = []
    next_start, deadline = None, time.monotonic() + SECONDS_A_PAGE
    for number, session in enumerate(chats[start:] if query else (), start):
        if number > start and (len(results) == CHATS_A_PAGE or time.monotonic() > deadline):
            next_start = number
            break
        if matches := _matches(Visit(session, request.user), query, 0, IN_EACH_CHAT + 1):
            results.append((session, matches[:IN_EACH_CHAT], len(matches) > IN_EACH_CHAT))
    context = {"query": query, "results": results, "next_start": next_start}
    return render(request, "recall/search.html", context)


def _matches(chat: Visit, query: str, start: int, count: int) -> list[dict[str, Any]]:
    if not query:
        return []
    weights, found = query_terms(query), search(chat, Reader.person(chat.member), query, alone=True)
    return [
        {
            "entry": each.entry,
            "pieces": marked(excerpt(to_plain_text(each.text), weights, EXCERPT), weights),
        }
        for each in islice(found, start, start + count)
    ]


def _query(request: UserRequest) -> str:
    return request.GET.get("q", "").strip()[:MAX_QUERY]


def _start(request: UserRequest) -> int:
    start = request.GET.get("start", "")[:7]
    return int(start) if start.isdecimal() else 0
