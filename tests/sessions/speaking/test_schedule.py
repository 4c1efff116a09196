"""Greetings, cold openers and follow-ups, with the test in the place of Beat."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.db import connection
from django.utils import timezone

from sessions import events
from sessions.access import visit
from sessions.models import Seat, Turn
from sessions.presence import note_watching
from sessions.speaking.schedule import check_due_seats
from tests.sessions.speaking.company import NOON, admit, character, seat_id, speakers, troupe
from tests.waiting import wait_until

EAGER = {"proactiveChance": 1}


@pytest.fixture
def clock():
    with time_machine.travel(NOON - timedelta(hours=6)) as travelling:
        yield travelling


@pytest.fixture
def tick(clock, site):
    """Move to a time of the first day, or to any moment, and let Beat and the dispatcher work."""

    def at(moment=None):
        if isinstance(moment, str):
            moment = datetime.fromisoformat(f"{NOON.date()}T{moment}Z")
        clock.move_to(moment or timezone.now())
        check_due_seats()
        events.wake_dispatchers()
        due = Turn.objects.unfinished().filter(due_at__lte=timezone.now())
        wait_until(lambda: not due.exists(), "the turns that are due")
        site.wait_for_jobs()

    return at


def greeter(owner, morning="08:15", more=""):
    return character(owner, "Ada", f"rhythm:\n  {more}\n  greet: {{morning: {morning}}}")


def reword(persona, old, new):
    persona.preset.source = persona.preset.source.replace(old, new)
    persona.preset.save()


def check_in_threads(count):
    def check(_):
        try:
            check_due_seats()
        finally:
            connection.close()

    with ThreadPoolExecutor(count) as pool:
        list(pool.map(check, range(count)))


def test_a_greeting_is_sent_once_whoever_checks_and_restarts(tick, talk, ming, clock, site):
    chat = talk(troupe(ming, greeter(ming)))
    tick("08:14:50")
    assert not chat.texts
    site.pause()
    clock.shift(15)
    check_in_threads(3)
    site.resume()
    tick("08:15:30")
    tick("08:20")
    assert speakers(chat) == ["Ada"]
    assert chat.session.members.get().read_seq < chat.session.last_message_seq


def test_a_message_just_before_the_tick_does_not_lose_the_greeting(tick, talk, ming, clock):
    chat = talk(troupe(ming, greeter(ming)))
    clock.move_to(NOON.replace(hour=8, minute=15, second=3))
    chat.say("lovely day")
    tick()
    assert speakers(chat) == ["Ada"]


@pytest.mark.parametrize(("back_at", "sent"), [("08:44", 1), ("08:46", 0)])
def test_a_greeting_is_dropped_when_half_an_hour_late(tick, talk, ming, back_at, sent):
    chat = talk(troupe(ming, greeter(ming)))
    tick(back_at)
    assert len(chat.texts) == sent


def test_a_moved_or_deleted_greeting_is_not_sent_at_its_old_time(tick, talk, ming):
    moved, deleted = greeter(ming, "10:00"), greeter(ming, "10:00")
    first, second = talk(troupe(ming, moved)), talk(troupe(ming, deleted))
    reword(moved, "10:00", "16:00")
    reword(deleted, "greet: {morning: 10:00}", 'busy: ["01:00-02:00"]')
    tick("10:00:05")
    assert first.texts == second.texts == []
    tick("16:00:05")
    assert (len(first.texts), len(second.texts)) == (1, 0)


def test_a_greeting_moved_earlier_is_sent_then(tick, talk, ming):
    ada = greeter(ming, "16:00")
    chat = talk(troupe(ming, ada))
    reword(ada, "16:00", "10:00")
    tick()
    tick("10:00:05")
    reword(ada, "10:00", "11:00")
    tick("11:00:05")
    assert len(chat.texts) == 1


def test_a_reworded_preset_greets_on_time_in_its_new_words(tick, talk, ming, model):
    ada = greeter(ming)
    talk(troupe(ming, ada))
    tick("08:14")
    reword(ada, "You are Ada.", "You are Ada, and hoarse.")
    tick("08:15:05")
    [asked] = model.asked("reply")
    assert "hoarse" in asked.text


def test_a_greeting_follows_the_hosts_time_zone(tick, talk, ming, model):
    chat = talk(troupe(ming, greeter(ming, "07:30")))
    ming.time_zone = "Asia/Tokyo"
    ming.save(update_fields=["time_zone"])
    tick("07:30:05")
    assert not chat.texts
    tick("22:30:05")
    assert "2031-03-05 07:30" in model.asked("reply")[0].text


@pytest.mark.parametrize(
    "day", [datetime(2031, 3, 30, tzinfo=UTC), datetime(2031, 10, 26, tzinfo=UTC)]
)
def test_a_greeting_in_the_hour_that_clocks_skip_or_repeat_comes_once(tick, talk, ming, day):
    ming.time_zone = "Europe/Berlin"
    ming.save()
    tick(day - timedelta(hours=2))
    chat = talk(troupe(ming, greeter(ming, "02:30")))
    for step in range(-3, 18):
        tick(day + timedelta(minutes=10 * step))
    assert len(chat.texts) == 1


def test_a_muted_character_does_not_greet_then_or_afterwards(tick, talk, ming, model):
    chat = talk(troupe(ming, greeter(ming)))
    tick("08:10")
    chat.call("post", f"/cast/{seat_id(chat, 'Ada')}/mute")
    tick("08:15:05")
    tick("08:25")
    assert not model.requests


def test_nothing_is_sent_in_its_sleep(tick, talk, ming):
    asleep = 'sleep: "23:00-06:00"'
    chats = [talk(troupe(ming, greeter(ming, at, asleep))) for at in ("12:00", "23:40", "02:10")]
    for moment in ("12:00:05", "23:40:05", NOON + timedelta(hours=14, minutes=10, seconds=5)):
        tick(moment)
    assert [len(chat.texts) for chat in chats] == [1, 0, 0]


def test_a_private_chat_is_greeted_only_on_request_and_never_opened(tick, talk, ming):
    ada = greeter(ming, "12:00")
    asked, left_alone = talk(ada), talk(ada, scene=EAGER | {"privateAfterthought": False})
    left_alone.say("hello")
    asked.call("patch", "", {"scene": {"privateGreetings": True}})
    assert left_alone.session.seats.get().check_at is None
    tick("12:00:05")
    assert (len(asked.texts), len(left_alone.texts)) == (1, 2)


@pytest.mark.parametrize("mode", ["manual", "director"])
def test_nobody_speaks_up_where_speakers_are_picked(tick, talk, ming, mode):
    chat = talk(troupe(ming, greeter(ming), speaker_mode=mode))
    assert chat.session.seats.get().check_at is None


def test_a_dormant_chat_costs_nothing_until_it_is_opened(
    tick, talk, ming, django_assert_num_queries
):
    chat = talk(troupe(ming, greeter(ming, "12:00")))
    for day in range(6):
        tick(NOON + timedelta(days=day, seconds=5))
    assert len(chat.texts) == 3
    with django_assert_num_queries(1):
        check_due_seats()
    assert not Seat.objects.exclude(check_at=None)

    note_watching(visit(ming, chat.id))
    tick(NOON + timedelta(days=6, seconds=5))
    assert len(chat.texts) == 4


def test_one_broken_chat_does_not_hold_up_the_others(tick, talk, ming, caplog):
    broken, sound = (talk(troupe(ming, greeter(ming))) for _ in range(2))
    broken.session.seats.update(speaking={"misses": "many"})
    tick("08:15:05")
    assert len(sound.texts) == 1
    assert "could not be checked" in caplog.text
    assert broken.session.seats.get().check_at > timezone.now()


def gone_quiet(talk, group):
    chat = talk(group)
    chat.say("@Ada hello")
    chat.say("@someone are you there?")
    return chat


def test_writing_starts_the_wait_for_a_cold_opener_again(tick, talk, ming, model):
    tick("11:59:50")
    chat = gone_quiet(talk, troupe(ming, "Ada", scene=EAGER | {"proactiveIdleMs": 30 * 60_000}))
    tick("12:29")
    chat.say("@someone still here")
    tick("12:30:05")
    tick("12:50:05")
    assert speakers(chat) == ["Ada"]
    tick("13:00:05")
    assert speakers(chat) == ["Ada", "Ada"]
    assert "quiet for about 31 minutes" in model.asked("reply")[-1].text


def test_each_check_opens_one_group_for_each_persona_and_person(tick, talk, ming, stranger, clock):
    tick("12:00")
    group = troupe(ming, "Ada", "Bo", scene=EAGER, visibility="unlisted")
    mine = [gone_quiet(talk, group) for _ in range(3)]
    gone_quiet(lambda group: talk(group, user=stranger), group)
    openers = Turn.objects.filter(kind="opener")
    clock.move_to(NOON + timedelta(minutes=50, seconds=5))
    check_in_threads(3)
    tick()
    assert sorted(openers.values_list("session__host", flat=True)) == [ming.pk, stranger.pk]
    tick("13:00:05")
    tick("13:10:05")
    assert [speakers(chat) for chat in mine] == [["Ada", "Ada"]] * 3


def test_a_guest_does_not_see_two_hosts_groups_opened_at_once(tick, talk, ming, stranger, clock):
    tick("12:00")
    group = troupe(ming, "Ada", scene=EAGER, visibility="unlisted")
    gone_quiet(talk, group)
    visited = gone_quiet(lambda group: talk(group, user=stranger), group)
    admit(stranger, visited.session.pk, ming)
    openers = Turn.objects.filter(kind="opener")
    clock.move_to(NOON + timedelta(minutes=50, seconds=5))
    check_in_threads(3)
    tick()
    assert openers.count() == 1
    tick("13:00:05")
    assert sorted(openers.values_list("session__host", flat=True)) == [ming.pk, stranger.pk]


@pytest.mark.parametrize("ending", ["skip", "error"])
def test_an_opener_that_comes_to_nothing_is_spent_in_silence(tick, talk, ming, model, ending):
    tick("12:00")
    chat = gone_quiet(talk, troupe(ming, "Ada", scene=EAGER | {"proactiveDailyMax": 1}))
    model.say("SKIP (nothing to add)") if ending == "skip" else model.fail(400)
    for moment in ("12:50:05", "13:00:05", "16:00:05"):
        tick(moment)
    assert len(model.asked("reply")) == 2
    assert (speakers(chat), chat.session.failure) == (["Ada"], None)


def test_a_character_comes_back_later(tick, talk, ming, model):
    model.say('<message>Busy.</message><later minutes="20">the sketch</later>', "Here it is.")
    tick("12:00")
    chat = talk(troupe(ming, "Ada"))
    chat.say("@Ada show me")
    tick("12:19")
    assert chat.texts[-1] == "Busy."
    tick("12:21")
    assert chat.texts[-1] == "Here it is."
    assert "the sketch" in model.asked("reply")[-1].last
