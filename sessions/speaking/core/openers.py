"""Breaking the silence in a group that has gone quiet."""

from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from random import Random
from typing import NamedTuple

from characters.core.rhythm import moment_on
from characters.core.scenes import Scene
from sessions.speaking.core.reasons import Reason, because
from sessions.speaking.core.situation import Decision, Situation, ms

_EPOCH = datetime.fromtimestamp(0, UTC)


class _Closed(NamedTuple):
    reason: Reason
    #: None when time alone will not open this gate.
    opens_at: datetime | None = None


def idle_check(here: Situation, dice: Random, *, opened_elsewhere: bool) -> Decision:
    if closed := _closed_gate(here):
        return here.nothing(closed.reason)
    here.state = replace(here.state, last_check_at=here.now)
    if obstacle := here.muted() or (because("opened-elsewhere") if opened_elsewhere else None):
        return here.nothing(obstacle)
    chance = here.odds(here.scene.proactive_chance)
    percent = round(100 * chance)
    if dice.random() >= chance:
        return here.nothing(because("lost-own-draw", percent=percent))
    # Spent now: if a SKIP or an error gave it back, each would be a free second draw.
    here.spend("opener")
    here.state = replace(here.state, last_opener_at=here.now)
    reason = because("breaking-silence", minutes=here.quiet_minutes, percent=percent)
    return here.queue(reason, "opener")


def check_began(moment: datetime, scene: Scene) -> datetime:
    """The start of the check that this moment falls in."""
    return moment - (moment - _EPOCH) % ms(scene.proactive_check_ms)


def first_open_check(here: Situation) -> datetime | None:
    """Checks fall on the same beat in every chat, so that a persona's groups compete in each."""
    moment: datetime | None = here.now
    while moment is not None:
        moment += (_EPOCH - moment) % ms(here.scene.proactive_check_ms)
        closed = _closed_gate(replace(here, now=moment))
        if closed is None:
            break
        moment = closed.opens_at
    return moment


def _closed_gate(here: Situation) -> _Closed | None:
    state, scene = here.state, here.scene
    if obstacle := _never(here):
        return _Closed(obstacle)
    beat = ms(scene.proactive_check_ms)
    checked = state.last_check_at and check_began(state.last_check_at, scene)
    for code, since, wait in (
        ("not-idle", state.last_message_at, ms(scene.proactive_idle_ms)),
        ("too-soon", state.last_opener_at, ms(scene.proactive_gap_ms)),
        ("too-soon", checked, beat),
    ):
        if since and here.within(wait, since):
            return _Closed(because(code), since + wait)
    if asleep := here.asleep():
        return _Closed(asleep, here.phase.until and here.phase.until.astimezone(UTC))
    local = here.local_now
    if local.hour not in scene.proactive_hours:
        reason = because("off-hours", start=scene.proactive_from_hour, end=scene.proactive_to_hour)
        into_hour = timedelta(minutes=local.minute, seconds=local.second)
        return _Closed(reason, here.now.replace(microsecond=0) - into_hour + timedelta(hours=1))
    if spent := here.out_of("opener"):
        return _Closed(spent, moment_on(local.date() + timedelta(days=1), time(), here.room.zone))
    return None


def _never(here: Situation) -> Reason | None:
    """What only a person, or a change of scene, can put right."""
    if obstacle := here.disallowed("opener"):
        return obstacle
    if not here.state.engaged:
        return because("never-engaged")
    if here.state.spoke_last:
        return because("spoke")
    if not here.within(ms(here.scene.proactive_fresh_ms), here.state.last_person_at):
        return because("stale-room")
    return here.dormant() or here.waiting_for_person()
