"""When a character speaks: one pure function, and the questions that its state can answer."""

from dataclasses import replace
from datetime import UTC, datetime
from random import Random

from characters.core.rhythm import Greeting
from characters.core.scenes import Scene
from sessions.speaking.core import atmosphere, batches, events, hearing, openers, turns
from sessions.speaking.core.events import Character, Event, Room, TurnKind
from sessions.speaking.core.reasons import Reason, because
from sessions.speaking.core.situation import ANSWERS, Decision, Situation
from sessions.speaking.core.state import SpeakingState

#: Turns that only make sense while nobody else speaks.
_FOR_A_SILENCE: frozenset[TurnKind] = frozenset({"afterthought", "opener"})
_ABOUT_TO_ANSWER = ("called", "picked", "merged", "won-draw", "topic", "judge-agreed", "starting")


def decide(
    state: SpeakingState,
    event: Event,
    character: Character,
    scene: Scene,
    now: datetime,
    dice: Random,
) -> Decision:
    """What one persona does about one event in its session. Keep the state that it returns."""
    here = Situation(state, event.room, character, scene, now.astimezone(UTC))
    decision = _on_prompt(here, event, dice) or _on_clock(here, event, dice)
    if isinstance(event, events.PersonSpoke | events.Withheld | events.CharacterSpoke):
        decision = replace(decision, cancel=decision.cancel | _FOR_A_SILENCE)
    if _explains_silence(event):
        decision = replace(decision, state=replace(decision.state, last_reason=decision.reason))
    return decision


def next_idle_check(
    state: SpeakingState, room: Room, character: Character, scene: Scene, now: datetime
) -> datetime | None:
    """The first idle check from now on that could pass, unless something happens before it.

    Mutes are left out, since one can be lifted at any time.
    """
    return openers.first_open_check(Situation(state, room, character, scene, now.astimezone(UTC)))


def next_greeting(
    state: SpeakingState, room: Room, character: Character, scene: Scene, now: datetime
) -> Greeting | None:
    """The first greeting after now. None in a chat that gets no greetings, or that is at rest."""
    here = Situation(state, room, character, scene, now.astimezone(UTC))
    if here.disallowed("morning") or here.dormant():
        return None
    return character.rhythm.next_greeting(here.now, room.zone)


def why_silent(
    state: SpeakingState, room: Room, character: Character, scene: Scene, now: datetime
) -> Reason:
    """For a persona that is not writing at this moment."""
    here = Situation(state, room, character, scene, now.astimezone(UTC))
    last = state.last_reason or because("nothing-yet")
    if muted := here.muted():
        return muted
    if last.code in _ABOUT_TO_ANSWER and not state.batch:
        return because("stopped")
    if last.code == "judge-asked" and not here.within(atmosphere.PATIENCE, state.last_judge_at):
        return because("judge-failed")
    if last.code in ("hushed", "muted", "muted-long"):
        return because("was-muted")
    if last.code in ("asleep", "always-asleep"):
        return here.asleep() or because("was-asleep")
    if last.code in ("spoke", "spoke-up", "nothing-yet"):
        return here.asleep() or last
    return last


def _on_prompt(here: Situation, event: Event, dice: Random) -> Decision | None:
    match event:
        case events.PersonSpoke():
            return hearing.person_spoke(here, event, dice)
        case events.CharacterSpoke():
            return hearing.character_spoke(here, event)
        case events.Picked():
            return hearing.picked(here, event)
        case events.JudgeAnswered():
            return atmosphere.judge_answered(here, event.score)
        case events.Typing():
            return batches.keep_listening(here) or here.nothing(because("unchanged"))
        case events.Withheld():
            return Decision(replace(here.state, character_turns=0), because("withheld"))
        case events.GoOn():
            return Decision(replace(here.state, character_turns=0), because("unchanged"))
    return None


def _on_clock(here: Situation, event: Event, dice: Random) -> Decision:
    match event:
        case events.IdleCheck():
            return openers.idle_check(here, dice, opened_elsewhere=event.opened_elsewhere)
        case events.GreetingDue():
            return turns.greeting_due(here, event.greeting)
        case events.TurnStarting():
            return turns.turn_starting(here, event)
        case events.TurnEnded():
            return turns.turn_ended(here, event, dice)
    raise TypeError(f"{type(event).__name__} is not an event that the speaking rules know")


def _explains_silence(event: Event) -> bool:
    if isinstance(event, events.TurnStarting):
        return event.kind in ANSWERS
    return not isinstance(
        event,
        events.Typing | events.GoOn | events.IdleCheck | events.GreetingDue | events.TurnEnded,
    )
