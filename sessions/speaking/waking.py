"""Puts events to the speaking rules, and carries out what they decide.

Everything here runs inside `Stage.changing()`.
"""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from celery import signature
from django.db import transaction

from characters.core.scenes import Scene
from characters.models import SpeakerMode
from sessions import dice
from sessions.ledger.reading import Reader, view
from sessions.ledger.writing import append, commit, new_message, plan
from sessions.models import Entry, Mute, Seat, Turn
from sessions.models.turns import DIRECTOR
from sessions.speaking import core
from sessions.speaking.core import Character, Decision, Event, Room, SpeakingState
from sessions.speaking.core.direction import Candidate
from sessions.stage import Stage
from sessions.turns.queue import cancel, queue_turn

#: How many of a seat's decisions are kept, for "why the silence?" and for moderators.
DECISIONS_KEPT = 20


def circumstances(stage: Stage, seat: Seat) -> tuple[SpeakingState, Room, Character, Scene]:
    assert seat.persona
    others = [*(member.name for member in stage.members), *(s for s in stage.cast if s != seat)]
    room = Room(
        private=stage.is_private,
        people=len(stage.members),
        zone=stage.host.user.zone,
        opened_at=stage.session.last_opened_at,
        other_names=tuple(map(str, others)),
        muted_until=stage.muted_until(seat),
    )
    character = Character.of(str(seat), seat.persona.preset.text)
    return SpeakingState.from_json(seat.speaking), room, character, stage.scene(seat)


def names_in(stage: Stage) -> list[str]:
    return [*map(str, stage.members), *map(str, stage.cast)]


def candidates(stage: Stage) -> list[Candidate]:
    """The characters whom a director may pick."""
    unmuted = {s.pk: circumstances(stage, s) for s in stage.cast if not stage.muted_until(s)}
    return [
        Candidate(seat_id, character, state.last_spoke_at)
        for seat_id, (state, _room, character, _scene) in unmuted.items()
    ]


def turns_left(stage: Stage) -> int:
    """How many more times characters may speak before a person has to."""
    taken = max((seat.speaking.get("character_turns", 0) for seat in stage.cast), default=0)
    return max(stage.scene(None).max_character_turns - int(taken), 0)


def decide(
    stage: Stage,
    seat: Seat,
    event: Callable[[Room], Event],
    *,
    asked_by: int | None = None,
    **turn_fields: object,
) -> Decision:
    """`turn_fields` are for the turn that the rules may queue."""
    before, room, character, scene = circumstances(stage, seat)
    decision = core.decide(before, event(room), character, scene, stage.now, dice.source)
    seat.speaking = decision.state.as_json()
    if decision.reason.code not in ("unchanged", "starting"):
        record = {"at": stage.now.isoformat(), "code": decision.reason.code}
        record |= {"blanks": dict(decision.reason.blanks)}  # type: ignore[dict-item]
        seat.decisions = [*seat.decisions, record][-DECISIONS_KEPT:]
    seat.check_at = _next_check(stage, decision.state, room, character, scene)
    seat.save(update_fields=["speaking", "decisions", "check_at"])
    _carry_out(stage, seat, decision, asked_by, turn_fields)
    return decision


def _next_check(
    stage: Stage, state: SpeakingState, room: Room, character: Character, scene: Scene
) -> datetime | None:
    greeting = core.next_greeting(state, room, character, scene, stage.now)
    moments = [core.next_idle_check(state, room, character, scene, stage.now)]
    return min(filter(None, [*moments, greeting and greeting.at]), default=None)


def _carry_out(
    stage: Stage,
    seat: Seat,
    decision: Decision,
    asked_by: int | None,
    turn_fields: dict[str, object],
) -> None:
    def is_dropped(turn: Turn) -> bool:
        queued = turn.state == Turn.State.QUEUED
        return turn.kind in decision.cancel if queued else decision.interrupts

    dropped = [turn for turn in stage.turns if turn.seat_id == seat.pk and is_dropped(turn)]
    cancel(stage, dropped)
    if decision.turn:
        # A turn that is only put off still answers the person who asked for it.
        asked_by = asked_by or next((turn.asked_by_id for turn in dropped), None)
        fields = {"due_at": decision.turn.due_at, "asked_by_id": asked_by} | turn_fields
        queue_turn(stage, seat, decision.turn.kind, **fields)  # type: ignore[arg-type]
    elif decision.action == "mute":
        mute = Mute(persona=seat.persona, session=stage.session, cause=Mute.Cause.PHRASE)
        mute.imposed_by_id, mute.until = asked_by, decision.mute_until  # type: ignore[assignment]
        mute.save()
        stage.mutes.append(mute)
    elif decision.action == "reset":
        append(stage, Entry(kind=Entry.Kind.RESET, seat=seat, sender=str(seat)))
    elif decision.action == "repeat":
        echo = new_message(stage.host.user, source=Entry.Source.CHARACTER, text=decision.repeat)
        echo.seat, echo.sender = seat, str(seat)
        commit(stage, plan(stage, [echo], stage.state))
    elif decision.action == "judge":
        # By name, since the task's answer comes back through this module.
        judge = signature("sessions.judge_atmosphere", args=(seat.pk,))
        transaction.on_commit(lambda: judge.delay(), robust=True)


def person_spoke(stage: Stage, message: Entry, *, may_reset: bool) -> None:
    mode = stage.session.speaker_mode
    quoted_seat = message.data.get("quote", {}).get("seat")
    outcomes = set()
    for seat in stage.cast:
        if not (text := heard(stage, seat, [message])):
            continue
        quotes = "quote" in message.data and ("me" if quoted_seat == seat.pk else "other")
        # In a manual group, an @ is how a person who is not the host picks a speaker.
        called = quotes == "me" or f"@{seat}".casefold() in text.replace("＠", "@").casefold()
        event = partial(
            core.PersonSpoke,
            sender=str(message.author_id),
            text=text,
            quotes=quotes or None,
            may_reset=may_reset,
            directed=mode == SpeakerMode.DIRECTOR or (mode == SpeakerMode.MANUAL and not called),
        )
        outcomes.add(decide(stage, seat, event, asked_by=message.author_id).action)
    if mode == SpeakerMode.DIRECTOR and not outcomes & {"mute", "reset"}:
        call_director(stage, message.author_id)


def characters_hear(stage: Stage, speaker: Seat, messages: list[Entry], *, answer: bool) -> None:
    directed = not answer or stage.session.speaker_mode != SpeakerMode.FREE
    for seat in stage.cast:
        if seat != speaker and (text := heard(stage, seat, messages)):
            decide(stage, seat, partial(core.CharacterSpoke, text=text, directed=directed))


def heard(stage: Stage, seat: Seat, messages: list[Entry]) -> str:
    """What a character was told, without what rules added to it. Empty if it read nothing."""
    texts = []
    for message in messages:
        read = view(stage, message, Reader.character(seat), depth=0).safe_text
        texts.append(message.text if message.text and message.text in read else read)
    return "\n".join(filter(None, texts))


def call_director(stage: Stage, asked_by: int | None) -> None:
    """A new round. Speakers who were picked for the last one and have not begun give way."""
    alone, scene = len(stage.members) == 1, stage.scene(None)
    waiting = [t for t in stage.turns if t.keeps_busy and (alone or t.state == Turn.State.QUEUED)]
    first_asked = min(
        (datetime.fromisoformat(t.options["since"]) for t in waiting if t.kind == DIRECTOR),
        default=stage.now,
    )
    cancel(stage, waiting)
    due_at = min(
        stage.now + timedelta(milliseconds=0 if alone else scene.batch_ms),
        first_asked + timedelta(milliseconds=scene.batch_max_ms),
    )
    options = {"since": first_asked.isoformat()}
    queue_turn(stage, None, DIRECTOR, due_at, asked_by_id=asked_by, options=options)


def person_typing(stage: Stage) -> None:
    """Someone who is still typing puts off the answers that are waiting for the room to finish."""
    for seat in stage.cast:
        if any(t.seat_id == seat.pk and t.due_at > stage.now and t.keeps_busy for t in stage.turns):
            decide(stage, seat, core.Typing)
