from dataclasses import replace
from datetime import timedelta

import pytest

from sessions.speaking.core import (
    Character,
    CharacterSpoke,
    GoOn,
    JudgeAnswered,
    Picked,
    SpeakingState,
    Typing,
)
from tests.sessions.speaking.core.table import WIN, WREN, Table, tokyo

PLAIN = Character("Wren", "plain")


@pytest.mark.parametrize(
    ("name", "text", "called"),
    [
        ("小满", "@小满你好", True),
        ("小满", "＠小满", True),
        ("小满", "我觉得小满说得对", True),
        ("Ждана", "@Ждана, hello", True),
        ("Åsa", "@A\u030asa?", True),
        ("Lin", "lin你好", True),
        ("Unit (7)+", "@unit (7)+ report", True),
        ("Capt. Ødegård", "is Capt. Ødegård's boat in?", True),
        ("林", "@林在吗", True),
        ("林", "林，在吗", True),
        ("林", "森林很大", False),
        ("Unit (7)+", "unit 777", False),
        ("Lin", "Berlin has a line", False),
        ("Lin", "@Lin Wei hello", False),
        ("Lin", "@Ann have you seen Lin?", False),
        ("Lin", "write to me@lin.example or https://example.org/lin", False),
    ],
)
def test_names_are_found_in_any_script(name, text, called):
    decision = Table(Character(name), others=("Lin Wei",)).say(text)
    assert (decision.action == "queue") == called


@pytest.mark.parametrize(
    ("trigger", "answered"),
    [
        ("mention", ["@wren hi", "小鹪 hi"]),
        ("prefix", ["@wren hi", "!hi"]),
        ("all", ["@wren hi", "小鹪 hi", "!hi", "hi"]),
    ],
)
def test_the_trigger_decides_what_is_a_call(trigger, answered):
    texts = ["@wren hi", "小鹪 hi", "!hi", "hi", "@Ann hi"]
    assert [text for text in texts if Table(groupTrigger=trigger).say(text).turn] == answered
    assert Table(groupTrigger=trigger).say("hi", quotes="me").turn.kind == "reply"


def test_alone_a_reply_starts_at_once_and_a_new_message_restarts_it():
    table = Table(private=True)
    decision = table.say()
    assert (decision.turn.due_at, decision.interrupts) == (table.now, True)


def test_a_burst_gets_one_answer_by_its_deadline():
    table = Table()
    began, first = table.now, table.say("@Wren look")
    later = [
        table.wait(seconds=1).happen(Typing),
        table.wait(seconds=1.5).say(sender="ann"),
        table.wait(seconds=1.5).say("@Wren and this"),
    ]
    assert [(d.turn.due_at - began).total_seconds() for d in [first, *later]] == [2, 3, 4.5, 5]
    assert all(d.turn.kind == "reply" and "reply" in d.cancel and not d.interrupts for d in later)
    table.run(later[-1])
    assert table.happen(Typing).action == "nothing"


def test_the_odds_of_following_on_rise_to_a_cap_until_it_must_be_called_again():
    table = Table()
    table.converse()
    reasons = [table.wait(seconds=40).say().reason for _ in range(10)]
    assert [each.blanks["percent"] for each in reasons] == [5, 15, 25, 35, 45, 55, 65, 75, 80, 80]
    assert table.wait(seconds=40).say(roll=WIN).reason.code == "followed-enough"


@pytest.mark.parametrize("ending", ["won", "called", "cooled"])
def test_the_odds_start_again(ending):
    table = Table(activeGroupLines=2, activeGroupSpeakers=1)
    table.converse()
    assert [table.say().reason.blanks["percent"] for _ in range(2)] == [5, 15]
    if ending == "cooled":
        table.wait(minutes=2).say()
    else:
        table.run(table.say("@Wren" if ending == "called" else None, roll=WIN))
    assert table.say().reason.blanks["percent"] == 5


@pytest.mark.parametrize(
    "interruption",
    [
        lambda table: table.say(sender="ann", roll=WIN),
        lambda table: table.happen(CharacterSpoke, "ahem"),
        lambda table: table.wait(seconds=58),
    ],
)
def test_following_on_ends_with_another_voice_or_with_time(interruption):
    table = Table()
    table.converse()
    interruption(table)
    assert table.say(roll=WIN).reason.code == "not-addressed"


def test_a_message_for_someone_else_is_not_followed():
    table = Table()
    table.converse()
    assert table.say("@everyone lunch?", roll=WIN).reason.code == "for-someone-else"
    assert table.say(quotes="other", roll=WIN).reason.code == "for-someone-else"
    assert table.say(roll=WIN).turn.kind == "follow"


def test_in_a_lively_room_it_may_answer_anyone_and_listens_longer():
    table = Table()
    decisions = [table.say(sender=sender, roll=WIN) for sender in "aaaaaab"]
    assert [decision.action for decision in decisions] == ["nothing"] * 6 + ["queue"]
    turn = decisions[-1].turn
    assert (turn.kind, turn.due_at - table.now, turn.deadline - table.now) == (
        "join",
        timedelta(seconds=4),
        timedelta(seconds=10),
    )
    table.run(decisions[-1])
    assert table.wait(minutes=1).say(roll=WIN).action == "nothing"


@pytest.mark.parametrize(
    "scene",
    [
        {"activeTalkChance": 0, "activeTalkChanceStep": 0},
        {"activeGroupLines": 0},
        {"activeTalkDailyMax": 0},
        {"character": PLAIN},
    ],
)
def test_a_lively_room_can_be_sat_out(scene):
    table = Table(**scene)
    assert {table.say(sender=sender, roll=WIN).action for sender in "abc" * 15} == {"nothing"}


def test_a_keyword_wakes_it_at_once_and_an_interest_once_the_talk_is_going():
    assert Table().say("my clocks have stopped").turn.kind == "interject"
    assert Table().say("楼下有只猫").turn.kind == "interject"
    assert Table().say("clockwise, then").action == "nothing"
    assert Table(proactive=False).say("my clock").action == "nothing"
    table = Table()
    assert table.say("tea?").action == "nothing"
    table.run(table.wait(seconds=40).say("green tea, please", sender="ann"))
    assert table.wait(seconds=29).say("a clock").reason.code == "just-spoke"
    assert table.wait(seconds=1).say("that clock").action == "queue"


def test_busy_it_is_less_active_and_asleep_it_only_answers_calls():
    busy, asleep = Table(now=tokyo(10)), Table(now=tokyo(2))
    assert busy.say("my clock").reason.code == "busy"
    busy.converse()
    assert busy.say(roll=0.03).reason.code == "lost-draw"
    assert asleep.converse(roll=WIN).action == "nothing"
    assert asleep.wait(seconds=40).say("my clock", roll=WIN).action == "nothing"
    assert asleep.why() == "It is asleep until 07:30."
    assert asleep.wait(hours=6).why() == "It was asleep at the time, but is awake now."
    assert Table(now=tokyo(2), rhythm=False).say("my clock").action == "queue"


def test_the_judge_is_asked_about_unclear_moments_within_its_limits():
    table = Table(judgeModel="small", judgeDailyMax=2)
    assert [table.say().action for _ in range(5)] == ["nothing"] * 3 + ["judge", "nothing"]
    assert table.happen(JudgeAnswered, 0.54).reason.code == "judge-declined"
    assert table.happen(JudgeAnswered, None).reason.code == "judge-failed"
    assert table.wait(seconds=60).happen(JudgeAnswered, 1).reason.code == "too-late"
    assert table.say().action == "judge"
    table.run(table.happen(JudgeAnswered, 0.55))
    assert table.wait(seconds=61).say("tea").action != "judge"
    assert "judge" not in {table.wait(seconds=20).say().action for _ in range(9)}


def test_it_joins_a_repeat_once():
    table = Table()
    decisions = [table.wait(seconds=50).say("good night!", sender) for sender in "aabcdefghi"]
    assert [decision.repeat for decision in decisions] == ["", "", "good night!"] + [""] * 7
    assert "night" not in str(table.state.as_json())


@pytest.mark.parametrize(("text", "seconds"), [("ha", 300), ("h" * 101, 1), ("/reset", 1)])
def test_slow_or_long_repeats_and_commands_are_left_alone(text, seconds):
    table = Table()
    table.say(text)
    assert table.wait(seconds=seconds).say(text, "ann").action == "nothing"


def test_a_mute_phrase_counts_when_it_is_meant_for_the_character():
    assert Table(private=True).say("你别说话了").action == "mute"
    assert Table(private=True).say("a hushed room").action == "queue"
    assert Table(private=True, mute=False).say("hush").action == "queue"
    assert Table().say("Wren, hush").action == "mute"
    assert Table().say("hush").action == "nothing"
    for text, action in [("hush", "mute"), ("@Ann hush", "nothing")]:
        table = Table()
        table.converse()
        assert table.say(text, "bo").action == action


def test_a_mute_stops_everything_until_it_runs_out():
    table = Table()
    owed, mute = table.say("@Wren hello"), table.say("@Wren hush")
    assert (mute.interrupts, mute.mute_until) == (True, table.now + timedelta(minutes=10))
    assert {"reply", "later", "night"} <= mute.cancel
    assert table.start(owed).action == "drop"
    assert table.wait(minutes=4).say("@Wren hush").action == "nothing"
    assert table.why() == "It is muted. Minutes left: 6."
    assert table.wait(minutes=6).why() == "It was muted at the time, but no longer is."
    assert table.say("@Wren hello").action == "queue"


@pytest.mark.parametrize(
    ("options", "text", "resets"),
    [
        ({"private": True}, " /reset ", True),
        ({"private": True}, "please /reset it", False),
        ({}, "@Wren /reset", True),
        ({}, "/reset", False),
        ({"groupTrigger": "all"}, "/reset", False),
        ({"groupTrigger": "prefix"}, "!reset", True),
        ({"groupTrigger": "prefix", "groupPrefix": "/"}, "/reset", True),
    ],
)
def test_reset_must_be_the_whole_message_and_a_call(options, text, resets):
    table = Table(**options)
    table.converse()
    assert (table.say(text, roll=WIN).action == "reset") == resets
    assert (replace(table.state, last_reason=None) == SpeakingState()) == resets


def test_reset_is_the_hosts():
    assert Table().say("@Wren /reset", may_reset=False).reason.code == "reset-refused"


def test_characters_who_name_each_other_stop_and_wait_for_a_person():
    table = Table()
    table.say("Finch, go on")
    table.run(table.happen(CharacterSpoke, "Wren?"))
    table.run(table.happen(CharacterSpoke, "Wren!"))
    assert table.happen(Picked).reason.code == "characters-wait"
    assert table.happen(CharacterSpoke, "Wren...").reason.code == "characters-wait"
    table.happen(GoOn)
    assert table.happen(CharacterSpoke, "Wren?").turn.kind == "banter"


def test_a_queued_answer_to_a_character_is_dropped_if_others_use_up_the_turns():
    table = Table(maxCharacterTurns=2)
    queued = table.happen(CharacterSpoke, "Wren and Finch?")
    table.happen(CharacterSpoke, "here")
    assert table.start(queued).action == "drop"


def test_where_speakers_are_picked_a_call_alone_queues_nothing():
    table = Table(replace(WREN, kind="plain"))
    assert table.say("@Wren hello", directed=True).action == "nothing"
    assert table.happen(Picked).turn.kind == "reply"
    assert table.say("@Wren hush", directed=True).action == "mute"
    assert table.happen(Picked, by_person=True).reason.code == "muted"
