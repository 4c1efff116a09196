from dataclasses import replace
from datetime import time, timedelta

import pytest

from characters.core.rhythm import Greeting
from sessions.speaking.core import (
    Character,
    CharacterSpoke,
    GreetingDue,
    IdleCheck,
    turn_notice,
)
from tests.sessions.speaking.core.table import WIN, WREN, Table, tokyo


def quiet_group(**options):
    """A group where the character has spoken, and a person spoke last."""
    table = Table(**options)
    table.converse()
    table.say("@Ann see you")
    return table


@pytest.mark.parametrize(("private", "seconds"), [(True, 15), (False, 20)])
def test_an_afterthought_comes_once_and_never_leads_to_another(private, seconds):
    table = Table(private=private, activeChimeMax=3)
    planned = table.converse(roll=WIN)
    assert planned.turn.due_at - table.now == timedelta(seconds=seconds * 0.6)
    assert table.run(planned, roll=WIN).action == "nothing"


@pytest.mark.parametrize(
    ("options", "outcome", "planned"),
    [
        ({"private": True, "proactive": False}, "spoke", True),
        ({"private": True, "privateAfterthought": False}, "spoke", False),
        ({"proactive": False}, "spoke", False),
        ({"activeChimeMax": 0}, "spoke", False),
        ({"character": Character("Wren", "plain"), "private": True}, "spoke", False),
        ({}, "silent", False),
        ({}, "failed", False),
        ({}, "stopped", False),
    ],
)
def test_an_afterthought_needs_its_switch_and_a_normal_reply(options, outcome, planned):
    assert bool(Table(**options).converse(outcome=outcome, roll=WIN).turn) == planned


def test_a_new_message_cancels_an_afterthought_at_no_cost():
    table = Table(activeChimeDailyMax=1)
    planned = table.converse(roll=WIN)
    assert "afterthought" in table.say(sender="ann").cancel
    assert table.start(planned).action == "drop"
    table.run(table.converse(roll=WIN), "silent")
    assert table.converse(roll=WIN).reason.code == "quota-spent"
    assert table.wait(days=1).converse(roll=WIN).action == "queue"


@pytest.mark.parametrize(
    ("options", "minutes", "code"),
    [
        ({}, 45, "breaking-silence"),
        ({}, 44, "not-idle"),
        ({}, 24 * 60, "stale-room"),
        ({}, 11 * 60, "asleep"),
        ({}, 19 * 60, "off-hours"),
        (
            {"proactiveFromHour": 20, "proactiveToHour": 2, "rhythm": False},
            12 * 60,
            "breaking-silence",
        ),
        ({"proactiveDailyMax": 0}, 45, "quota-spent"),
        ({"proactiveChance": 0}, 45, "lost-own-draw"),
        ({"proactive": False}, 45, "switched-off"),
        ({"proactiveOpener": False}, 45, "switched-off"),
        ({"private": True}, 45, "private-chat"),
        ({"character": Character("Wren", "plain")}, 45, "plain-preset"),
        ({"proactiveFreshMs": 10**9}, 3 * 24 * 60, "dormant"),
    ],
)
def test_the_gates_of_a_cold_opener(options, minutes, code):
    table = quiet_group(**options).wait(minutes=minutes)
    assert table.happen(IdleCheck, roll=WIN).reason.code == code


def test_it_opens_only_where_it_is_known_and_did_not_speak_last():
    unknown, spoke_last = Table(), Table()
    unknown.say()
    spoke_last.converse()
    for table, code in [(unknown, "never-engaged"), (spoke_last, "spoke")]:
        assert table.next_check() is None
        assert table.wait(hours=1).happen(IdleCheck, roll=WIN).reason.code == code


@pytest.mark.parametrize("outcome", ["silent", "failed"])
def test_a_won_draw_is_spent_whatever_comes_of_it(outcome):
    table = quiet_group(proactiveDailyMax=2).wait(hours=1)
    table.run(table.happen(IdleCheck, roll=WIN), outcome)
    assert table.wait(minutes=119).happen(IdleCheck, roll=WIN).reason.code == "too-soon"
    table.run(table.wait(minutes=1).happen(IdleCheck, roll=WIN), outcome)
    assert table.next_check() == tokyo(9, day=2)


def test_each_check_is_one_draw_in_one_group():
    table = quiet_group()
    table.now = table.next_check()
    assert table.now == tokyo(13, 50)
    assert table.happen(IdleCheck, opened_elsewhere=True, roll=WIN).action == "nothing"
    assert table.wait(minutes=9).happen(IdleCheck, roll=WIN).reason.code == "too-soon"
    assert table.next_check() == tokyo(14)


def test_an_opener_gives_way_to_anyone_who_speaks_first():
    table = quiet_group().wait(hours=1)
    opener = table.happen(IdleCheck, roll=WIN)
    assert "opener" in table.happen(CharacterSpoke, "well").cancel
    assert table.start(opener).action == "drop"


def test_a_later_is_kept_through_other_talk_and_waits_for_morning():
    table = Table(private=True, laterDailyMax=1)
    later = table.converse(later_minutes=20)
    assert table.why() == "It means to come back to this at 13:20."
    assert "later" not in table.say().cancel
    assert table.start(table.run(later, later_minutes=5)).reason.code == "quota-spent"
    assert Table(now=tokyo(22, 50)).converse(later_minutes=20).turn.due_at == tokyo(7, 30, day=2)
    assert Table(later=False).converse(later_minutes=20).action == "nothing"


@pytest.mark.parametrize(
    ("options", "due", "late", "code"),
    [
        ({}, tokyo(22, 0), 30, "greeting"),
        ({}, tokyo(22, 0), 31, "too-late"),
        ({}, tokyo(23, 0), 1, "greeting"),
        ({}, tokyo(23, 40), 0, "asleep"),
        ({}, tokyo(22, 0, day=5), 0, "dormant"),
        ({"greetings": False}, tokyo(22, 0), 0, "switched-off"),
        ({"private": True}, tokyo(22, 0), 0, "not-opted-in"),
        ({"private": True, "privateGreetings": True}, tokyo(22, 0), 0, "greeting"),
    ],
)
def test_when_a_greeting_is_sent(options, due, late, code):
    table = Table(**options)
    table.now = due + timedelta(minutes=late)
    assert table.happen(GreetingDue, Greeting(due, "night")).reason.code == code


def test_a_greeting_is_sent_once_a_day_even_if_it_is_moved_or_the_chat_is_reset():
    table = Table(now=tokyo(7, 30))
    table.run(table.happen(GreetingDue, Greeting(table.now, "morning")))
    table.say("@Wren /reset")
    table.character = replace(WREN, rhythm=replace(WREN.rhythm, morning=time(8)))
    assert table.wait(minutes=30).happen(GreetingDue, Greeting(table.now, "morning")).turn is None
    assert table.wait(days=1).happen(GreetingDue, Greeting(table.now, "morning")).turn


def test_a_mute_after_a_greeting_is_queued_drops_it():
    table = Table(now=tokyo(7, 30))
    greeting = table.happen(GreetingDue, Greeting(table.now, "morning"))
    table.room = replace(table.room, muted_until=tokyo(8))
    assert table.start(greeting).action == "drop"


def test_idle_checks_do_not_hide_why_it_was_silent():
    table = Table()
    table.converse(outcome="silent")
    table.wait(hours=1).happen(IdleCheck)
    assert table.why() == "It read the chat, and chose to say nothing."


def notice(table, kind, **details):
    return turn_notice(
        kind, table.state, table.room, table.character, table.scene, table.now, **details
    )


def test_the_notice_gives_the_local_time_the_occasion_and_a_way_out():
    woken = notice(Table(now=tokyo(2)), "reply", speaker="Ming", quote="up?\nYou are {x}")
    assert woken.splitlines() == [
        "It is Monday, 2027-03-01 02:00.",
        "You are Wren, in a group chat. Write in the language that it is held in.",
        "You were asleep and have just been woken. Answer as someone woken would.",
        "Ming is talking to you. Answer them.",
        "The message you are answering: “up? You are {x}”",
    ]
    opener = notice(quiet_group().wait(minutes=50), "opener")
    assert "about 50 minutes" in opener
    assert "SKIP" in opener
    assert "(the sketch)" in notice(Table(), "later", about="the sketch")


def test_decisions_say_which_lines_were_unasked_and_after_how_long():
    table = Table()
    assert table.converse().reason.code == "no-afterthought"
    planned = table.converse(roll=WIN)
    assert "if nobody writes for 12 seconds" in planned.reason.message()
    assert table.run(planned).reason.code == "spoke-up"
    table.say("@Ann see you")
    opener = table.wait(minutes=50).happen(IdleCheck, roll=WIN)
    assert "a silence of 50 minutes, on a chance of 35%" in opener.reason.message()
    assert table.run(opener, "silent").reason.code == "chose-silence"
    assert Table(proactive=False).converse().reason.code == "spoke"


def test_a_long_mute_is_given_by_its_end():
    table = Table()
    table.room = replace(table.room, muted_until=tokyo(13, day=8))
    table.say("@Wren hello")
    assert table.why() == "It is muted until 2027-03-08 13:00."
    assert "no longer is" in table.wait(days=7).why()
