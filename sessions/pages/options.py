from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render

from characters.scene_form import SceneForm
from rpstudio.accounts.auth import UserRequest
from rpstudio.llm.routing import choices_for
from rpstudio.problems import Refused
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


@login_required
def chat_behaviour(request: UserRequest, pk: UUID) -> HttpResponse:
    chat = visit(request.user, pk)
    # In a group each persona has options of its own, so none of theirs is shown as inherited.
    persona = chat.cast[0].persona if len(chat.cast) == 1 else None
    beneath = chat.layers(persona)
    form = SceneForm(
        request.POST if request.method == "POST" else None,
        layer=beneath.pop("session"),
        beneath=beneath,
        offers=lambda option: chat.may_set_any_option or option.quieter is not None,
        models=dict(choices_for(request.user)) if chat.may_set_any_option else {},
    )
    if form.is_valid():
        try:
            options.change_scene(chat, form.cleaned_layer, whole=True)
            return redirect(chat.session)
        except Refused as refusal:
            form.add_refusal(refusal)
    return render(request, "sessions/behaviour.html", {"chat": chat, "form": form})
