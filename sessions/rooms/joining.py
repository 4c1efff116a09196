"""The page behind an invitation link."""

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from characters.models import Persona
from characters.pages import age_gate
from rpstudio.accounts.admission import may_sign_up, welcome_guest
from rpstudio.accounts.auth import UserRequest
from rpstudio.problems import Refused
from sessions.rooms import inviting
from sessions.rooms.forms import JoinForm
from sessions.stage import Stage


def join(request: UserRequest, secret: str) -> HttpResponse:
    try:
        room = inviting.room_behind(secret)
    except Http404:
        return render(request, "rooms/closed.html", status=404)
    user = request.user
    if room.member_for(user.pk):
        return redirect(room.session)
    cast = [seat.persona_id for seat in room.cast if seat.persona_id]
    rated = [room.session.group, *Persona.objects.filter(Persona.mature_ones(), pk__in=cast)]
    if not user.is_authenticated:
        return _welcome(request, room, is_mature=any(each and each.is_mature for each in rated))
    if asking := age_gate(request, *rated):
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


def _welcome(request: UserRequest, room: Stage, *, is_mature: bool) -> HttpResponse:
    """Says what the visitor is invited to, before asking them for an account."""
    door = welcome_guest(request, invited_by=room.host.user)["Location"]
    context = {"room": room, "door": door, "may_sign_up": may_sign_up(request)}
    return render(request, "rooms/welcome.html", context | {"is_mature": is_mature})
