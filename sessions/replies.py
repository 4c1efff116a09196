"""Asking for a reply again, for more of it, for another version of it, or for no more."""

from typing import Any

from django.http import Http404

from rpstudio.accounts.rates import throttle
from rpstudio.problems import Problem, Refused, gettext_noop
from sessions import events
from sessions.access import Visit
from sessions.ledger import rewinding
from sessions.ledger.notices import tell_room
from sessions.ledger.writing import amend
from sessions.models import Entry, Seat, Turn
from sessions.speaking import waking
from sessions.turns.queue import cancel, cancel_since, queue_turn
from sessions.turns.revealing import reveal_all, tell_rules


def regenerate(chat: Visit, **options: Any) -> None:
    """Another variant of the newest reply or, where a reply is missing, another try at it.

    `options` are for this turn alone: an `instruction`, a `model` and a `profile`.
    """
    chat.require_director()
    options = {name: value for name, value in options.items() if value}
    with chat.changing():
        failure, newest = chat.session.failure, _settle_down(chat)
        if failure:
            options = failure["options"] | options
        is_reply = newest and newest.seat_id and newest.kind != Entry.Kind.RESET
        if newest and is_reply and (not failure or failure["retake"]):
            _retake(chat, newest, options)
            return
        if newest and not failure:
            # A turn that chose silence may still have changed something.
            rewinding.take_back_after(chat, newest)
        _ask(chat, failure["seat"] if failure else None, options)


def continue_reply(chat: Visit) -> None:
    """Lengthen a storyteller's newest reply. Anyone else just speaks again."""
    chat.require_director()
    with chat.changing():
        newest = _settle_down(chat)
        seat = chat.seat_for(newest.seat_id) if newest else None
        is_prose = seat and seat.persona and seat.persona.preset.text.kind == "plain"
        is_open = newest and (chat.is_private or newest.data.get("cut_short"))
        if newest and is_prose and is_open and newest.kind == Entry.Kind.MESSAGE:
            _retake(chat, newest, {"continues": newest.seq})
        else:
            _ask(chat, None, {})


def choose_variant(chat: Visit, index: int) -> None:
    chat.require_director()
    with chat.changing():
        newest = _settle_down(chat)
        variants = rewinding.variants_of(chat, newest)
        if not (newest and newest.slot and 0 <= index < len(variants)):
            raise Http404
        chat.session.failure = None
        if variants[index] != newest.variant:
            cancel_since(chat, newest.slot)
            rewinding.set_aside(chat, newest)
            rewinding.bring_back(chat, newest.slot, variants[index])
            tell_room(chat, "chose-variant", chat.member.name)


def stop(chat: Visit) -> None:
    """What has appeared stays, and nothing more comes."""
    chat.require_director()
    with chat.changing():
        for turn in [turn for turn in chat.turns if turn.keeps_busy]:
            if turn.state in Turn.LEASED:
                turn.state = Turn.State.STOPPING
                turn.save(update_fields=["state"])
                events.interrupt(turn.pk)
            else:
                cancel(chat, [turn])
                tell_rules(chat, turn, "stopped")


def _settle_down(chat: Visit) -> Entry | None:
    """End whatever is going on, and return the last thing said."""
    reveal_all(chat)
    cancel(chat, (turn for turn in chat.turns if turn.keeps_busy))
    return rewinding.newest_said(chat)


def _retake(chat: Visit, newest: Entry, options: dict[str, Any]) -> None:
    seat = _able_to_speak(chat, newest.seat_id)
    if newest.slot is None:
        amend(chat, newest, slot=newest.seq, variant=newest.seq)
    cancel_since(chat, newest.slot or 0)
    rewinding.set_aside(chat, newest)
    fields = {"slot": newest.slot, "replaces": newest.variant, "options": options}
    queue_turn(chat, seat, "reply", asked_by=chat.user, **fields)  # type: ignore[arg-type]
    tell_room(chat, "regenerated", chat.member.name)


def _ask(chat: Visit, seat_id: int | None, options: dict[str, Any]) -> None:
    if chat.session.speaker_mode and not chat.seat_for(seat_id):
        waking.go_on(chat, chat.user.pk)
        return
    seat = _able_to_speak(chat, seat_id or next((seat.pk for seat in chat.cast), None))
    queue_turn(chat, seat, "reply", asked_by=chat.user, options=options)


def _able_to_speak(chat: Visit, seat_id: int | None) -> Seat:
    throttle(chat.user, "message")
    seat = chat.seat_for(seat_id)
    if seat is None:
        raise Refused(Problem("persona.gone", gettext_noop("That character is no longer here.")))
    if chat.muted_until(seat):
        wording = gettext_noop("%(name)s is muted for now.")
        raise Refused(Problem("persona.muted", wording, {"name": str(seat)}))
    return seat
