"""Whether the talk in a group invites a character that nobody has called."""

from dataclasses import replace
from datetime import timedelta

from sessions.speaking.core.batches import answer
from sessions.speaking.core.mentions import holds_any
from sessions.speaking.core.reasons import Reason, because
from sessions.speaking.core.situation import Decision, Situation, ms

#: For each span: the number of messages that makes it full, and what a full one adds to the score.
RATES = {
    timedelta(minutes=15): (20, 0.15),
    timedelta(minutes=2): (6, 0.15),
    timedelta(seconds=30): (3, 0.1),
}
# So the pace of a room never wakes a character by itself. A keyword does at once, an interest
# does once a conversation is going, and a busy character needs either in a fast room.
_KEYWORD, _INTEREST, _BUSY = 0.5, 0.46, 0.7
_WAKE, _OBSERVE = 0.55, 0.2
#: A judge's answer is of no use after this long.
PATIENCE = timedelta(minutes=1)


def join_topic(here: Situation, text: str) -> Decision | None:
    if _held_back(here) or _damped(here, _score(here, text)) < _WAKE:
        return None
    here.spend("interject")
    return answer(here, because("topic"), "interject")


def observe(here: Situation, text: str) -> Decision | None:
    """Ask the judge about an unclear moment, or say what kept the character from a clear one."""
    if here.disallowed("interject"):
        return None
    score, obstacle = _score(here, text), _held_back(here)
    if not obstacle and _damped(here, score) >= _OBSERVE and _may_ask_judge(here):
        here.spend("judge")
        here.state = replace(here.state, last_judge_at=here.now)
        return Decision(here.state, because("judge-asked"), "judge")
    return here.nothing(obstacle or because("busy")) if score >= _WAKE else None


def judge_answered(here: Situation, score: float | None) -> Decision:
    if here.state.batch and here.within(PATIENCE, here.state.batch.deadline):
        return here.nothing(because("merged"))
    if obstacle := here.muted() or here.asleep() or _held_back(here):
        return here.nothing(obstacle)
    if score is None:
        return here.nothing(because("judge-failed"))
    if not here.within(PATIENCE, here.state.last_judge_at):
        return here.nothing(because("too-late"))
    if _damped(here, score) >= here.scene.judge_threshold:
        here.spend("interject")
        return answer(here, because("judge-agreed"), "interject")
    return here.nothing(because("judge-declined"))


def _score(here: Situation, text: str) -> float:
    pace = sum(
        weight * min(sum(here.within(span, line.at) for line in here.state.lines) / full, 1)
        for span, (full, weight) in RATES.items()
    )
    if holds_any(text, here.character.keywords, plurals=True):
        return pace + _KEYWORD
    return pace + _INTEREST * holds_any(text, here.character.interests, plurals=True)


def _damped(here: Situation, score: float) -> float:
    return score * _BUSY if here.phase.activity == "busy" else score


def _held_back(here: Situation) -> Reason | None:
    just_spoke = here.within(ms(here.scene.interject_gap_ms), here.state.last_spoke_at)
    return (
        here.disallowed("interject")
        or (because("just-spoke") if just_spoke else None)
        or here.out_of("interject")
    )


def _may_ask_judge(here: Situation) -> bool:
    asked = here.within(ms(here.scene.judge_gap_ms), here.state.last_judge_at)
    return bool(here.scene.judge_model) and not asked and not here.out_of("judge")
