from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from characters.models import SpeakerMode
from characters.pages import age_gate
from rpstudio.accounts.admission import welcome_guest
from rpstudio.accounts.auth import UserRequest
from rpstudio.problems import Refused
from sessions.access import Visit, visit
from sessions.models import Mute, Seat
from sessions.rooms import cast, inviting, membership
from sessions.rooms.forms import JoinForm, ModeForm, NewcomerForm
from sessions.rooms.models import RoomLink
from sessions.speaking import floor


@login_required
def people(request: UserRequest, session_id: UUID) -> HttpResponse:
    chat = visit(request.user, session_id)
    context: dict[str, object] = {
        "chat": chat,
        "session": chat.session,
        "members": [(member, chat.muted_until(member.user)) for member in chat.members],
        "cast": [_character(chat, seat) for seat in chat.cast],
        "modes": SpeakerMode,
    }
    if chat.is_host:
        link = RoomLink.objects.filter(session=chat.session).first()
        may_bring_in = chat.session.speaker_mode or cast.may_replace(chat)
        site = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
        context |= {
            "link": link and site + link.get_absolute_url(),
            "has_private_past": inviting.has_private_past(chat),
            "newcomers": cast.newcomers(chat).values("pk", "name") if may_bring_in else (),
        }
    return render(request, "rooms/people.html", context)


def _character(chat: Visit, seat: Seat) -> dict[str, object]:
    mutes = [mute for mute in chat.mutes if mute.persona_id == seat.persona_id]
    liftable = next((mute for mute in mutes if mute.cause != Mute.Cause.STAFF), None)
    reason = floor.why_silent(chat, seat).message(_)
    return {"seat": seat, "reason": reason, "is_muted": bool(mutes), "liftable": liftable}


def join(request: UserRequest, secret: str) -> HttpResponse:
    try:
        room = inviting.room_behind(secret)
    except Http404:
        return render(request, "rooms/closed.html", status=404)
    user = request.user
    if not user.is_authenticated:
        return welcome_guest(request, invited_by=room.host.user)
    if room.member_for(user.pk):
        return redirect(room.session)
    if asking := age_gate(request, room.session.group, *(seat.persona for seat in room.cast)):
        return asking
    identities = list(user.identities.all())
    usual = next((each.name for each in identities if each.is_default), user.username)
    form = JoinForm(request.POST or None, initial={"name": usual})
    if form.is_valid():
        try:
            return redirect(inviting.join(user, secret, form.cleaned_data["name"]).session)
        except Refused as refusal:
            form.add_error("name", refusal.problems[0].message(_))
    context = {"room": room, "form": form, "identities": identities}
    return render(request, "rooms/join.html", context)


def button(work: Callable[..., str | None]) -> Callable[..., HttpResponse]:
    """A button of the people page. It leads back there, unless the work names another address."""

    @login_required
    @require_POST
    @wraps(work)
    def view(request: UserRequest, session_id: UUID, **ids: int) -> HttpResponse:
        back = reverse("rooms:people", args=[session_id])
        try:
            return redirect(work(request, visit(request.user, session_id), **ids) or back)
        except Refused as refusal:
            messages.error(request, refusal.problems[0].message(_))
            return redirect(back)

    return view


def _chosen(form: forms.Form) -> Any:
    """The value of a form's one field, which only ever offers what is there."""
    if not form.is_valid():
        raise Http404
    [value] = form.cleaned_data.values()
    return value


@button
def invite(request: UserRequest, chat: Visit) -> str:
    room = inviting.invite(chat, share_past="share_past" in request.POST)
    if room is not chat:
        messages.success(request, _("This is the new room. Your own chat is as private as before."))
    return reverse("rooms:people", args=[room.session.pk])


@button
def revoke(request: UserRequest, chat: Visit) -> None:
    inviting.revoke(chat)
    messages.success(request, _("The link no longer works. Those who have joined stay."))


@button
def leave(request: UserRequest, chat: Visit) -> str:
    membership.leave(chat)
    return reverse("sessions:chats")


@button
def remove(request: UserRequest, chat: Visit, member_id: int) -> None:
    membership.remove(chat, member_id)


@button
def set_cohost(request: UserRequest, chat: Visit, member_id: int) -> None:
    membership.set_cohost(chat, member_id, "grant" in request.POST)


@button
def hand_over(request: UserRequest, chat: Visit, member_id: int) -> None:
    membership.hand_over(chat, member_id)


@button
def bring_in(request: UserRequest, chat: Visit) -> None:
    cast.bring_in(chat, _chosen(NewcomerForm(request.POST)))


@button
def send_off(request: UserRequest, chat: Visit, seat_id: int) -> None:
    cast.send_off(chat, seat_id)


@button
def set_speaker_mode(request: UserRequest, chat: Visit) -> None:
    cast.set_speaker_mode(chat, _chosen(ModeForm(request.POST)))
    messages.success(request, _("Saved."))


@button
def mute(request: UserRequest, chat: Visit, seat_id: int) -> None:
    floor.mute(chat, seat_id)


@button
def unmute(request: UserRequest, chat: Visit, mute_id: int) -> None:
    floor.unmute(chat, mute_id)
