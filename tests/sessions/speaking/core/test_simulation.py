"""A week of chat, in which the clocks go forward, checked from the record of events alone."""

from collections import Counter
from datetime import datetime, timedelta
from functools import cache
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from characters.core.scenes import merge
from sessions.speaking.core import (
    ANSWERS,
    Character,
    IdleCheck,
    PersonSpoke,
    TurnEnded,
    TurnStarting,
)
from sessions.speaking.core.simulation import simulate
from tests.sessions.speaking.core.table import WREN

BERLIN = ZoneInfo("Europe/Berlin")
START = datetime(2027, 3, 25, tzinfo=BERLIN)
SECOND, MINUTE, HOUR = timedelta(seconds=1), timedelta(minutes=1), timedelta(hours=1)
EAGER = {
    "proactiveChance": 1,
    "proactiveDailyMax": 2,
    "activeChimeDailyMax": 3,
    "privateAfterthoughtChance": 1,
    "judgeModel": "small",
    "judgeDailyMax": 15,
}
CASES = {
    "quiet": ("quiet", False, {}),
    "lively": ("lively", False, {}),
    "eager": ("lively", False, EAGER),
    "private": ("lively", True, EAGER),
}


def play(pace, private, overrides, character=WREN, days=7):
    scene = merge(overrides)
    return simulate(
        character, scene, pace=pace, start=START, zone=BERLIN, days=days, seed=7, private=private
    )


@cache
def week_of(case):
    return play(*CASES[case])


@pytest.fixture(params=CASES)
def case(request):
    return request.param


def started(steps, *kinds):
    return [
        (index, step)
        for index, step in enumerate(steps)
        if step.decision.action == "start" and (step.event.kind in kinds or not kinds)
    ]


def is_own_message(step):
    return step.decision.action == "repeat" or getattr(step.event, "outcome", None) == "spoke"


def last(steps, index, wanted):
    return next(steps[i] for i in range(index - 1, -1, -1) if wanted(steps[i]))


def is_person(step):
    return isinstance(step.event, PersonSpoke)


def is_call(step):
    return is_person(step) and (step.event.room.private or "@Wren" in step.event.text)


def is_muted(step):
    return step.event.room.muted_until and step.at < step.event.room.muted_until


def test_the_weeks_hold_every_kind_of_turn_and_action():
    steps = [step for case in CASES for step in week_of(case).steps]
    assert {step.event.kind for _, step in started(steps)} == {
        *("reply", "follow", "join", "interject"),
        *("afterthought", "opener", "later", "morning", "night"),
    }
    assert {"judge", "repeat", "mute"} <= {step.decision.action for step in steps}


def test_every_call_is_answered_unless_it_is_muted(case):
    steps, owed_since = week_of(case).steps, None
    for step in steps:
        assert owed_since is None or step.at - owed_since <= 15 * SECOND
        if step.decision.action == "mute" or (
            isinstance(step.event, TurnStarting) and step.event.kind == "reply"
        ):
            assert step.decision.action != "drop"
            owed_since = None
        elif is_call(step) and not is_muted(step):
            owed_since = owed_since or step.at


def test_muted_it_does_nothing_and_asleep_it_starts_nothing(case):
    for step in week_of(case).steps:
        acts = step.decision.action in ("start", "repeat", "judge") or is_own_message(step)
        assert not (acts and is_muted(step))
        clock = f"{step.at.astimezone(BERLIN):%H:%M}"
        if step.decision.action in ("start", "repeat", "judge") and not "07:30" <= clock < "23:00":
            assert step.event.kind == "reply"


def test_daily_limits_hold(case):
    _pace, private, overrides = CASES[case]
    scene, steps = merge(overrides), week_of(case).steps
    limits = {
        "opener": 0 if private else scene.proactive_daily_max,
        "afterthought": 10 if private else scene.active_chime_daily_max,
        "interject": 20,
        "later": 6,
        "morning": 0 if private else 1,
        "night": 0 if private else 1,
        "judge": scene.judge_daily_max,
    }
    counts = Counter(
        (step.at.astimezone(BERLIN).date(), getattr(step.event, "kind", "judge"))
        for step in steps
        if step.decision.action in ("start", "judge")
    )
    assert all(count <= limits.get(kind, count) for (_day, kind), count in counts.items())
    judged = [step.at for step in steps if step.decision.action == "judge"]
    assert all(second - first >= MINUTE for first, second in pairwise(judged))


def test_openers_pass_every_gate(case):
    steps = week_of(case).steps
    openers = started(steps, "opener")
    for index, step in openers:
        message = last(steps, index, lambda s: is_person(s) or is_own_message(s))
        assert not is_own_message(message)
        assert 45 * MINUTE <= step.at - message.at < 24 * HOUR
        assert 9 <= step.at.astimezone(BERLIN).hour < 23
        assert last(steps, index, lambda s: is_call(s) or is_own_message(s))
    assert all(second.at - first.at >= 2 * HOUR for (_, first), (_, second) in pairwise(openers))


def test_only_idle_checks_that_could_pass_are_made(case):
    checks = [step for step in week_of(case).steps if isinstance(step.event, IdleCheck)]
    codes = {step.decision.reason.code for step in checks}
    assert codes <= {"breaking-silence", "lost-own-draw", "muted"}
    assert all(second.at - first.at >= 10 * MINUTE for first, second in pairwise(checks))


def test_an_afterthought_follows_a_spoken_answer_and_a_pause(case):
    steps = week_of(case).steps
    for index, step in started(steps, "afterthought"):
        before = last(steps, index, lambda s: is_person(s) or isinstance(s.event, TurnEnded))
        assert (before.event.outcome, before.event.kind in ANSWERS) == ("spoke", True)
        assert 9 * SECOND <= step.at - before.at <= 28 * SECOND


def test_draws_are_made_only_in_a_conversation_or_a_lively_room(case):
    heard = [step for step in week_of(case).steps if is_person(step)]
    for index, step in enumerate(heard):
        if step.decision.reason.code not in ("won-draw", "lost-draw"):
            continue
        assert "@" not in step.event.text
        assert step.decision.reason.blanks["percent"] <= 80
        recent = [s for s in heard[max(index - 60, 0) : index + 1] if step.at - s.at < MINUTE]
        if len(recent) >= 6 and len({s.event.sender for s in recent}) >= 2:
            continue
        call = next(i for i in range(index, -1, -1) if is_call(heard[i]))
        conversation = heard[call : index + 1]
        assert len({s.event.sender for s in conversation}) == 1
        assert all(second.at - first.at < MINUTE for first, second in pairwise(conversation))


def test_the_calls_counted_are_the_calls_made(case):
    week = week_of(case)
    assert week.model_calls["reply"] == len(started(week.steps))
    assert week.model_calls["judge"] == sum(s.decision.action == "judge" for s in week.steps)


def test_a_plain_preset_only_ever_answers_calls():
    steps = play("lively", False, EAGER, Character("Wren", "plain"), days=2).steps
    assert {step.event.kind for _, step in started(steps)} == {"reply"}
    assert {step.decision.action for step in steps} == {"nothing", "queue", "start"}


def test_a_seed_gives_the_same_day_and_the_same_people_under_any_scene():
    def people(day):
        return [(step.at, step.event.text) for step in day.steps if is_person(step)]

    assert play("quiet", False, {}, days=1) == play("quiet", False, {}, days=1)
    assert people(play("quiet", False, {}, days=1)) == people(play("quiet", False, EAGER, days=1))
