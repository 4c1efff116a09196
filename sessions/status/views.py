from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from rpstudio.accounts.auth import UserRequest
from sessions.access import visit
from sessions.status.board import Board
from sessions.status.forms import StatusForm


@login_required
def edit(request: UserRequest, session_id: UUID, seat_id: int) -> HttpResponse:
    chat = visit(request.user, session_id)
    chat.require_director()
    seat = chat.seat_for(seat_id)
    if seat is None:
        raise Http404
    form = StatusForm(chat, Board(chat, seat), request.POST or None)
    if "reset" in request.POST:
        form.reset()
    elif form.is_valid():
        form.save()
    else:
        return render(request, "status/edit.html", {"form": form, "chat": chat, "seat": seat})
    return redirect(chat.session)
