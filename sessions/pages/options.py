from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render

from rpstudio.accounts.auth import UserRequest
from sessions import options
from sessions.access import visit
from sessions.pages.forms import IdentityForm, MountsForm, ReplyForm


@login_required
def chat_options(request: UserRequest, pk: UUID) -> HttpResponse:
    chat = visit(request.user, pk)
    data = request.POST if request.method == "POST" else None
    forms: dict[str, Any] = {"identity": IdentityForm(chat, data)}
    if chat.is_host:
        forms["reply"] = ReplyForm(chat, data)
    if chat.is_private:
        forms["mounts"] = MountsForm(chat, data)
    if all(form.is_valid() for form in forms.values()):
        with chat.changing():
            options.play_as(chat, **forms["identity"].cleaned_data)
            if "reply" in forms:
                options.shape_replies(chat, **forms["reply"].cleaned_data)
            if "mounts" in forms:
                options.mount_own(chat, **forms["mounts"].cleaned_data)
        return redirect(chat.session)
    return render(request, "sessions/options.html", {"chat": chat, **forms})
