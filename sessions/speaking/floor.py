"""What members do about who has the floor: call on a character, mute it, ask why it is silent."""

from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from rpstudio.accounts.rates import throttle
from sessions.access import Visit
from sessions.models import Mute, Seat, Turn
from sessions.models.turns import DIRECTOR
from sessions.speaking import core, waking
from sessions.stage import Stage


def call_on(chat: Visit, seat_id: int) -> None:
    throttle(chat.user, "message")
    with chat.changing():
        waking.pick(chat, _seat(chat, seat_id), chat.user.pk)


def mute(chat: Visit, seat_id: int) -> None:
    """As a mute phrase does, and for as long."""
    with chat.changing():
        seat = _seat(chat, seat_id)
        if not chat.muted_until(seat):
            until = chat.now + timedelta(minutes=chat.scene(seat).mute_minutes)
            waking.mute(chat, seat, until, Mute.Cause.MEMBER, chat.user.pk)


def unmute(chat: Visit, mute_id: int) -> None:
    with chat.changing():
        chat.require_voice()
        muting = get_object_or_404(Mute, pk=mute_id, pk__in=[each.pk for each in chat.mutes])
        if muting.cause == Mute.Cause.STAFF:
            raise PermissionDenied(_("Only staff can lift a mute that staff set."))
        muting.until = chat.now
        muting.save(update_fields=["until"])
        chat.forget()


def why_silent(stage: Stage, seat: Seat) -> core.Reason:
    if not stage.host.user.is_active:
        return core.because("host-suspended")
    if any(turn.seat_id == seat.pk and turn.state != Turn.State.QUEUED for turn in stage.turns):
        return core.because("starting")
    reason = core.why_silent(*waking.circumstances(stage, seat), stage.now)
    if reason.code == "not-picked" and any(turn.kind == DIRECTOR for turn in stage.turns):
        return core.because("directing")
    return reason


def _seat(chat: Visit, seat_id: int) -> Seat:
    chat.require_voice()
    seat = chat.seat_for(seat_id)
    if seat is None:
        raise Http404
    return seat
