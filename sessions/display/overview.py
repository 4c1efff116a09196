"""What a chat page shows around the messages: who is writing, what can be done next."""

from datetime import datetime
from math import ceil
from typing import Any

from django.utils.timesince import timeuntil
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from sessions.access import Visit
from sessions.ledger import rewinding
from sessions.models import Entry, Mute, Seat, Turn
from sessions.turns.endings import describe_failure


def overview(chat: Visit) -> dict[str, Any]:
    session = chat.session
    under_way = [turn for turn in chat.turns if turn.state != Turn.State.QUEUED]
    others = (member for member in chat.members if member.user_id != chat.user.pk)
    return {
        "title": session.title,
        "busy": chat.is_busy,
        "mood": " · ".join(filter(None, (_mood(chat, seat) for seat in chat.cast))),
        # A queued turn is claimed without a new revision, so it may be drafting already.
        "drafting": [turn.pk for turn in chat.turns if turn.state != Turn.State.REVEALING],
        "writing": [str(seat) for turn in under_way if (seat := chat.seat_for(turn.seat_id))],
        "failure": session.failure and describe_failure(session.failure),
        "can_direct": chat.can_direct,
        "speaker_mode": session.speaker_mode,
        "is_room": session.is_room,
        "mentionable": [str(who) for who in (*chat.cast, *others)],
        "mutes": [_mute(chat, mute) for mute in chat.mutes],
        **_ending(chat),
    }


def goes_stale_at(chat: Visit) -> datetime | None:
    """When the overview will change with the clock alone."""
    if chat.mutes:
        return chat.now
    rhythms = (seat.persona.preset.text.rhythm for seat in chat.cast if seat.persona)
    changes = (rhythm.phase(chat.now, chat.host.user.zone).until for rhythm in rhythms)
    return min(filter(None, changes), default=None)


def _ending(chat: Visit) -> dict[str, Any]:
    newest = None if chat.is_busy or not chat.cast else rewinding.newest_said(chat)
    variants = rewinding.variants_of(chat, newest)
    if newest is None:
        last = None
    elif newest.data.get("greeting"):
        last = "greeting"
    else:
        last = "reply" if newest.source == Entry.Source.CHARACTER else "message"
    index = variants.index(newest.variant) if newest and newest.variant in variants else 0
    return {"last": last, "variants": {"index": index, "count": len(variants)}}


def _mood(chat: Visit, seat: Seat) -> str:
    assert seat.persona
    activity, until = seat.persona.preset.text.rhythm.phase(chat.now, chat.host.user.zone)
    if activity == "awake" or not chat.scene(seat).is_on("rhythm"):
        return ""
    if until:
        wording = _("Asleep until %(time)s") if activity == "asleep" else _("Busy until %(time)s")
        mood = wording % {"time": f"{until:%H:%M}"}
    else:
        mood = _("Asleep") if activity == "asleep" else _("Busy")
    return mood if len(chat.cast) == 1 else f"{seat}: {mood}"


def _mute(chat: Visit, mute: Mute) -> dict[str, Any]:
    seat = next(
        (s for s in chat.seats if mute.persona_id and s.persona_id == mute.persona_id), None
    )
    name = seat or chat.member_for(mute.person_id) or mute
    minutes = ceil((mute.until - chat.now).total_seconds() / 60)
    if minutes > 120:
        wording = _("%(name)s is muted for another %(time)s.")
        text = wording % {"name": name, "time": timeuntil(mute.until, chat.now)}
    else:
        wording = ngettext(
            "%(name)s is muted for %(minutes)s more minute.",
            "%(name)s is muted for %(minutes)s more minutes.",
            minutes,
        )
        text = wording % {"name": name, "minutes": minutes}
    return {"id": mute.pk, "text": text, "liftable": mute.cause != Mute.Cause.STAFF}
