"""A turn's last check before it runs, what follows from it, and the day's greetings."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from random import Random

from characters.core.output import jittered
from characters.core.rhythm import Greeting
from sessions.speaking.core.batches import PATIENCE
from sessions.speaking.core.events import TurnEnded, TurnKind, TurnStarting
from sessions.speaking.core.reasons import Reason, because
from sessions.speaking.core.situation import ANSWERS, Decision, Situation, ms

_PATIENCE: dict[TurnKind, timedelta] = {
    "morning": timedelta(minutes=30),
    "night": timedelta(minutes=30),
    "later": timedelta(hours=2),
}
_BEDTIME_GRACE = timedelta(minutes=5)
_ENDINGS = {"spoke": "spoke", "silent": "chose-silence", "failed": "failed", "stopped": "stopped"}


def greeting_due(here: Situation, greeting: Greeting) -> Decision:
    day = greeting.at.astimezone(here.room.zone).date()
    last = here.state.greeted.get(greeting.kind)
    if last and last >= day:
        return here.nothing(because("already-greeted"))
    if obstacle := _obstacle(here, greeting.kind, greeting.at):
        return here.nothing(obstacle)
    here.state = replace(here.state, greeted={**here.state.greeted, greeting.kind: day})
    return here.queue(because("greeting"), greeting.kind, greeting.at)


def turn_starting(here: Situation, event: TurnStarting) -> Decision:
    kind = event.kind
    if kind in ANSWERS:
        here.state = replace(here.state, batch=None)
    if obstacle := _obstacle(here, kind, event.due_at) or _overtaken(here, kind):
        return Decision(here.state, obstacle, "drop")
    if kind == "afterthought":
        here.state = replace(here.state, afterthoughts=here.state.afterthoughts + 1)
    if kind in ("afterthought", "later"):
        here.spend(kind)
    return Decision(here.state, because("starting"), "start")


def turn_ended(here: Situation, event: TurnEnded, dice: Random) -> Decision:
    unasked = event.outcome == "spoke" and event.kind not in ANSWERS
    ending = because("spoke-up" if unasked else _ENDINGS[event.outcome])
    if event.outcome == "spoke":
        here.note_own_message()
    if event.kind in ANSWERS or event.outcome == "spoke":
        here.state = replace(here.state, last_reason=ending)
    if event.later_minutes is not None and event.outcome in ("spoke", "silent"):
        return _plan_later(here, event.later_minutes)
    answered = event.outcome == "spoke" and event.kind in ANSWERS - {"banter"}
    if answered and not (here.state.batch or here.disallowed("afterthought")):
        return _plan_afterthought(here, dice)
    return here.nothing(ending)


def _plan_later(here: Situation, minutes: float) -> Decision:
    if obstacle := here.disallowed("later"):
        return here.nothing(obstacle)
    due_at = here.now + timedelta(minutes=minutes)
    activity, until = here.phase_at(due_at)
    if activity == "asleep" and until:
        due_at = until.astimezone(UTC)
    reason = because("later", time=f"{due_at.astimezone(here.room.zone):%H:%M}")
    here.state = replace(here.state, last_reason=reason)
    return here.queue(reason, "later", due_at)


def _plan_afterthought(here: Situation, dice: Random) -> Decision:
    """The draw is made ahead, so that a lost one costs no queued turn. Only a start is counted."""
    scene = here.scene
    if obstacle := _obstacle(here, "afterthought", here.now) or _overtaken(here, "afterthought"):
        return here.nothing(obstacle)
    chance, quiet = (
        (scene.private_afterthought_chance, scene.private_afterthought_idle_ms)
        if here.room.private
        else (scene.proactive_chance, scene.active_chime_idle_ms)
    )
    chance = here.odds(chance)
    if dice.random() >= chance:
        return here.nothing(because("no-afterthought", percent=round(100 * chance)))
    wait = ms(jittered(quiet, scene, dice))
    reason = because("afterthought", seconds=round(wait.total_seconds()))
    return here.queue(reason, "afterthought", here.now + wait)


def _obstacle(here: Situation, kind: TurnKind, due_at: datetime) -> Reason | None:
    if kind == "reply":
        return here.muted()
    if here.now - due_at > _PATIENCE.get(kind, PATIENCE):
        return because("too-late")
    # Whether a sleeper joins the characters' talk was settled when it was named or picked.
    wakeful = kind == "banter" or (kind == "night" and _just_gone_to_bed(here, due_at))
    return (
        here.disallowed(kind)
        or here.muted()
        or (None if wakeful else here.asleep())
        or here.dormant()
        or here.waiting_for_person()
        or (here.out_of(kind) if kind in ("afterthought", "later") else None)
    )


def _just_gone_to_bed(here: Situation, due_at: datetime) -> bool:
    """A good night that is set for the very minute of bedtime is still said."""
    before = here.phase_at(due_at - timedelta(seconds=1))
    return before.activity != "asleep" and here.within(_BEDTIME_GRACE, due_at)


def _overtaken(here: Situation, kind: TurnKind) -> Reason | None:
    """Whether the talk has moved on from what the turn was for."""
    state, scene = here.state, here.scene
    if kind == "opener" and here.within(ms(scene.proactive_idle_ms), state.last_message_at):
        return because("not-idle")
    if kind != "afterthought":
        return None
    if not (state.spoke_last and state.last_person_at):
        return because("too-late")
    most = 1 if here.room.private else scene.active_chime_max
    return because("spoke") if state.afterthoughts >= most else None
