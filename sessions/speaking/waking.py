"""Puts events to the speaking rules, and carries out what they decide.

Everything here that writes runs inside `Stage.changing()`.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any, NamedTuple

from celery import signature
from django.db import transaction
from django.db.models import Q

from characters.core.scenes import Scene
from characters.models import SpeakerMode
from rpstudio.problems import Problem, Refused, gettext_noop
from sessions import dice
from sessions.ledger.reading import Reader, view
from sessions.ledger.writing import append, commit, new_message, plan
from sessions.models import Entry, Mute, Seat, Turn
from sessions.models.turns import DIRECTOR
from sessions.speaking import core
from sessions.speaking.core import Character, Decision, Event, Room, SpeakingState, direction
from sessions.speaking.core.direction import Candidate
from sessions.speaking.core.events import Quotes
from sessions.speaking.core.mentions import find_mentions
from sessions.stage import Stage
from sessions.turns.queue import cancel, queue_turn

#: How many of a seat's decisions are kept, for moderators and for the persona's creator.
DECISIONS_KEPT = 20

_ROUND = {*core.ANSWERS, DIRECTOR}


class Circumstances(NamedTuple):
    state: SpeakingState
    room: Room
    character: Character
    scene: Scene


def circumstances(stage: Stage, seat: Seat) -> Circumstances:
    others = [*stage.members, *(other for other in stage.cast if other != seat)]
    room = Room(
        private=stage.is_private,
        people=len(stage.members),
        zone=stage.host.user.zone,
        opened_at=stage.session.last_opened_at,
        other_names=tuple(map(str, others)),
        muted_until=stage.muted_until(seat),
        directed=stage.session.speaker_mode in (SpeakerMode.DIRECTOR, SpeakerMode.MANUAL),
    )
    state = SpeakingState.from_json(seat.speaking)
    # Stop, a rewind or a mute drops a queued answer without asking the rules.
    if state.batch and not any(turn.seat_id == seat.pk for turn in _waiting(stage)):
        state = replace(state, batch=None)
    return Circumstances(state, room, _character(seat), stage.scene(seat))


def _character(seat: Seat) -> Character:
    assert seat.persona
    return Character.of(str(seat), seat.persona.preset.text)


def _waiting(stage: Stage) -> list[Turn]:
    """The answers, and the director's turns, that have not begun."""
    return [t for t in stage.turns if t.state == Turn.State.QUEUED and t.kind in _ROUND]


# Deciding


def decide(
    stage: Stage,
    seat: Seat,
    event: Callable[[Room], Event],
    *,
    asked_by: int | None = None,
    **turn_fields: Any,
) -> Decision:
    """`turn_fields` are for the turn that the rules may queue."""
    before, room, character, scene = here = circumstances(stage, seat)
    decision = core.decide(before, event(room), character, scene, stage.now, dice.source)
    seat.speaking = decision.state.as_json()
    if (reason := decision.reason).code not in ("unchanged", "starting"):
        record = {"at": stage.now.isoformat(), "code": reason.code, "blanks": dict(reason.blanks)}
        seat.decisions = [*seat.decisions, record][-DECISIONS_KEPT:]
    seat.check_at = _next_check(stage, seat, here._replace(state=decision.state))
    seat.save(update_fields=["speaking", "decisions", "check_at"])
    _carry_out(stage, seat, decision, asked_by, turn_fields)
    return decision


def reschedule(stage: Stage) -> None:
    """For when something other than an event has changed what could be due."""
    for seat in stage.cast:
        check_at = _next_check(stage, seat, circumstances(stage, seat))
        if check_at != seat.check_at:
            seat.check_at = check_at
            seat.save(update_fields=["check_at"])


def _next_check(stage: Stage, seat: Seat, here: Circumstances) -> datetime | None:
    # A check that is due is Beat's to make, or a message just before its tick would skip it.
    if seat.check_at and seat.check_at <= stage.now:
        return seat.check_at
    greeting = core.next_greeting(*here, stage.now)
    moments = (core.next_idle_check(*here, stage.now), greeting and greeting.at)
    return min(filter(None, moments), default=None)


def _carry_out(
    stage: Stage, seat: Seat, decision: Decision, asked_by: int | None, turn_fields: dict[str, Any]
) -> None:
    def is_dropped(turn: Turn) -> bool:
        if turn.state == Turn.State.QUEUED:
            return turn.kind in decision.cancel
        return decision.interrupts or turn.kind in decision.cancel - core.ANSWERS

    dropped = [turn for turn in stage.turns if turn.seat_id == seat.pk and is_dropped(turn)]
    cancel(stage, dropped)
    if decision.turn:
        # A turn that is only put off still answers the person who asked for it.
        if decision.reason.code == "merged" or not asked_by:
            asked_by = next((turn.asked_by_id for turn in dropped if turn.asked_by_id), asked_by)
        fields: dict[str, Any] = {"due_at": decision.turn.due_at, **turn_fields}
        queue_turn(stage, seat, decision.turn.kind, asked_by_id=asked_by, **fields)
    elif decision.mute_until:
        mute(stage, seat, decision.mute_until, Mute.Cause.PHRASE, asked_by)
    elif decision.action == "reset":
        append(stage, Entry(kind=Entry.Kind.RESET, seat=seat, sender=str(seat)))
    elif decision.action == "repeat":
        _repeat(stage, seat, decision.repeat)
    elif decision.action == "judge":
        # By name, since the task's answer comes back through this module.
        judge = signature("sessions.judge_atmosphere", args=(seat.pk,))
        transaction.on_commit(lambda: judge.delay(), robust=True)


def mute(stage: Stage, seat: Seat, until: datetime, cause: Mute.Cause, by: int | None) -> None:
    muting = Mute(persona=seat.persona, cause=cause, imposed_by_id=by, until=until)
    stage.mutes.append(muting)
    stage.session.mutes.add(muting, bulk=False)
    silence_muted(stage)


def silence_muted(stage: Stage) -> None:
    """Drop what muted characters are writing or were about to."""
    muted = {seat.pk for seat in stage.seats if stage.muted_until(seat)}
    cancel(stage, (turn for turn in stage.turns if turn.seat_id in muted))


def _repeat(stage: Stage, seat: Seat, text: str) -> None:
    echo = new_message(stage.host.user, source=Entry.Source.CHARACTER, text=text)
    echo.seat, echo.sender = seat, str(seat)
    planned = plan(stage, [echo], stage.state)
    # Otherwise two people could put words in a character's mouth that only its rules obey.
    if not planned.results[0].effect.changes:
        commit(stage, planned)


# Messages


def person_spoke(stage: Stage, message: Entry, *, may_reset: bool) -> None:
    mode = stage.session.speaker_mode
    texts = {seat: heard(stage, seat, [message]) for seat in stage.cast}
    is_open = message.source == Entry.Source.USER and set(texts.values()) == {message.text}
    actions: set[str] = set()
    for seat, text in texts.items():
        if not text:
            decide(stage, seat, core.Withheld)
            continue
        quotes, writing = _quotes(message, seat), _writing(stage, seat)
        directed = mode == SpeakerMode.DIRECTOR
        if mode == SpeakerMode.MANUAL:
            # Here an @ or a reply picks a speaker, and a name in passing does not.
            mentions = find_mentions(text, _character(seat), names_in(stage))
            adds_more = writing and len(stage.members) == 1
            directed = not (quotes == "me" or mentions.at_me or adds_more)
        event = partial(
            core.PersonSpoke,
            sender=str(message.author_id),
            text=text,
            quotes=quotes,
            may_reset=may_reset,
            may_repeat=is_open and "repeat" not in actions,
            directed=directed,
            writing=writing,
        )
        decision = decide(stage, seat, event, asked_by=message.author_id)
        actions.add("reset" if decision.reason.code == "reset-refused" else decision.action)
    if mode == SpeakerMode.DIRECTOR and not actions & {"mute", "reset"}:
        call_director(stage, message.author_id)


def cut_off(stage: Stage, message: Entry) -> None:
    """Before a message is stored: a mute phrase in it takes back the bubbles still to appear."""
    for turn in [turn for turn in stage.turns if turn.state == Turn.State.REVEALING]:
        if not (seat := stage.seat_for(turn.seat_id)):
            continue
        state, room, character, scene = circumstances(stage, seat)
        quotes = _quotes(message, seat)
        event = core.PersonSpoke(
            room, "", message.text, quotes, directed=True, writing=turn.occasion
        )
        if core.decide(state, event, character, scene, stage.now, dice.source).mute_until:
            cancel(stage, [turn])
            decide(stage, seat, partial(core.TurnEnded, kind=turn.occasion, outcome="spoke"))


def _writing(stage: Stage, seat: Seat) -> core.TurnKind | None:
    running = (turn for turn in stage.turns if turn.state == Turn.State.RUNNING)
    return next((turn.occasion for turn in running if turn.seat_id == seat.pk), None)


def _quotes(message: Entry, seat: Seat) -> Quotes:
    if quote := message.data.get("quote"):
        return "me" if quote["seat"] == seat.pk else "other"
    return None


def wake_nobody(stage: Stage) -> None:
    """A rule deleted a person's message, or said that no reply follows it."""
    for seat in stage.cast:
        decide(stage, seat, core.Withheld)


def drop_answered(stage: Stage, spoken: Turn) -> None:
    """A call that came before a turn's last tool step joined that turn, and has had its answer."""
    steps = Q(kind=Entry.Kind.TOOL_RESULT, slot=spoken.slot, variant=spoken.variant)
    for turn in [turn for turn in _waiting(stage) if turn.seat_id == spoken.seat_id]:
        if stage.session.entries.filter(steps, seq__gt=turn.variant).exists():
            cancel(stage, [turn])


def characters_hear(stage: Stage, speaker: Seat, messages: list[Entry], *, answer: bool) -> None:
    """Without `answer`, a rule or a person has stopped the round."""
    mode = stage.session.speaker_mode
    if not answer and mode:
        cancel(stage, _waiting(stage))
    directed, calls_another = not answer or mode != SpeakerMode.FREE, False
    for seat in stage.cast:
        if seat != speaker and (text := heard(stage, seat, messages)):
            decide(stage, seat, partial(core.CharacterSpoke, text=text, directed=directed))
            if answer and mode == SpeakerMode.DIRECTOR and not stage.muted_until(seat):
                mentions = find_mentions(text, _character(seat), names_in(stage))
                calls_another |= mentions.at_me or mentions.named_me
    if calls_another and not stage.is_busy and turns_left(stage):
        queue_turn(stage, None, DIRECTOR)


def heard(stage: Stage, seat: Seat, messages: list[Entry]) -> str:
    """What a character was told, without what rules added to it. Empty if it read nothing."""
    texts = []
    for message in messages:
        read = view(stage, message, Reader.character(seat), depth=0).safe_text
        texts.append(message.text if message.text and message.text in read else read)
    return "\n".join(filter(None, texts))


def person_typing(stage: Stage) -> None:
    """Someone who is still typing puts off the answers that are waiting for the room to finish."""
    for turn in [turn for turn in _waiting(stage) if turn.due_at > stage.now]:
        if turn.kind == DIRECTOR:
            call_director(stage, turn.asked_by_id)
        elif seat := stage.seat_for(turn.seat_id):
            decide(stage, seat, core.Typing)


# Picking speakers


def call_director(stage: Stage, asked_by: int | None) -> None:
    """A new round. Speakers who were picked for the last one and have not begun give way."""
    alone, scene = len(stage.members) == 1, stage.scene(None)
    stale = [turn for turn in stage.turns if turn.kind in _ROUND] if alone else _waiting(stage)
    asked = (datetime.fromisoformat(t.options["since"]) for t in stale if "since" in t.options)
    first_asked = min(asked, default=stage.now)
    cancel(stage, stale)
    due_at = min(
        stage.now + timedelta(milliseconds=0 if alone else scene.batch_ms),
        first_asked + timedelta(milliseconds=scene.batch_max_ms),
    )
    options = {"since": first_asked.isoformat()}
    queue_turn(stage, None, DIRECTOR, due_at, asked_by_id=asked_by, options=options)


def pick(stage: Stage, seat: Seat, asked_by: int | None, **turn_fields: Any) -> None:
    """A person calls on one character."""
    picked = partial(core.Picked, by_person=True)
    if not decide(stage, seat, picked, asked_by=asked_by, due_at=stage.now, **turn_fields).turn:
        wording = gettext_noop("%(name)s is muted for now.")
        raise Refused(Problem("persona.muted", wording, {"name": str(seat)}))


def go_on(stage: Stage, asked_by: int | None) -> None:
    """A person asks the characters to carry on without them."""
    speakers = direction.longest_waiting(candidates(stage)).speakers
    if not speakers:
        raise Refused(Problem("speaker.none", gettext_noop("No character here can speak now.")))
    for seat in stage.cast:
        decide(stage, seat, core.GoOn)
    if stage.session.speaker_mode == SpeakerMode.DIRECTOR:
        call_director(stage, asked_by)
    else:
        pick(stage, next(seat for seat in stage.cast if seat.pk in speakers), asked_by)


def names_in(stage: Stage) -> list[str]:
    return [*map(str, stage.members), *map(str, stage.cast)]


def candidates(stage: Stage) -> list[Candidate]:
    return [
        Candidate(seat.pk, _character(seat), SpeakingState.from_json(seat.speaking).last_spoke_at)
        for seat in stage.cast
        if not stage.muted_until(seat)
    ]


def turns_left(stage: Stage) -> int:
    """How many more times characters may speak before a person has to."""
    taken: int = max((seat.speaking.get("character_turns", 0) for seat in stage.cast), default=0)
    return max(stage.scene(None).max_character_turns - taken, 0)
