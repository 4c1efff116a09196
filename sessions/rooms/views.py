"""The page of a chat's people and characters, and its buttons."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from characters.models import ChatGroup, SpeakerMode
from rpstudio.accounts.auth import UserRequest
from rpstudio.problems import Refused
from sessions.access import Visit, visit
from sessions.models import Mute, Seat
from sessions.rooms import addresses, cast, inviting, membership
from sessions.rooms.forms import ModeForm, NewcomerForm
from sessions.rooms.models import RoomLink
from sessions.speaking import floor, silence
from sessions.speaking.core import Reason
from sessions.starting import start_session

#: A host who has more characters to choose from than this is offered a search.
NEWCOMERS_LISTED = 50


@login_required
@require_POST
def start(request: UserRequest, pk: UUID) -> HttpResponse:
    """A new room with a group, and its link."""
    group = get_object_or_404(ChatGroup.objects.open_to(request.user), pk=pk)
    room = inviting.invite(start_session(request.user, group, is_room=True))
    return redirect("rooms:people", room.session.pk)


@login_required
def people(request: UserRequest, session_id: UUID) -> HttpResponse:
    chat = visit(request.user, session_id)
    context: dict[str, object] = {
        "chat": chat,
        "session": chat.session,
        "members": [
            (member, chat.muted_until(member.user), membership.may_remove(chat, member))
            for member in chat.members
        ],
        "cast": [_character(chat, *each) for each in silence.explain_all(chat).items()],
        "modes": SpeakerMode,
    }
    if chat.is_host:
        context |= _invitation(request, chat) | _newcomers(request, chat)
    return render(request, "rooms/people.html", context)


def _character(chat: Visit, seat: Seat, reason: Reason) -> dict[str, object]:
    mutes = [mute for mute in chat.mutes if mute.persona_id == seat.persona_id]
    return {
        "seat": seat,
        "reason": reason.message(_),
        "is_in_cast": seat in chat.cast,
        "is_muted": bool(mutes),
        "liftable": next((mute for mute in mutes if mute.cause != Mute.Cause.STAFF), None),
    }


def _invitation(request: UserRequest, chat: Visit) -> dict[str, object]:
    link = RoomLink.objects.filter(session=chat.session).first()
    if link is None:
        return {"has_private_past": inviting.has_private_past(chat)}
    address = addresses.for_others(request, link.get_absolute_url())
    return {"link": address, "is_local": addresses.is_local(address)}


def _newcomers(request: UserRequest, chat: Visit) -> dict[str, object]:
    if not (chat.session.speaker_mode or cast.may_replace(chat)):
        return {}
    wanted = request.GET.get("find", "").replace("\0", "").strip()
    found = cast.newcomers(chat).filter(name__icontains=wanted).values("pk", "name")
    listed = list(found[: NEWCOMERS_LISTED + 1])
    return {
        "newcomers": listed[:NEWCOMERS_LISTED],
        "wanted": wanted,
        "offers_search": bool(wanted) or len(listed) > NEWCOMERS_LISTED,
    }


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
