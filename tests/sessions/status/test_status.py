from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from sessions.access import visit
from sessions.models import Trace
from sessions.status.board import Board
from sessions.status.models import Cell
from sessions.status.tasks import start_due_reviews
from tests.chatting import Chat
from tests.sessions.status.characters import (
    FORGETFUL,
    make_wren,
    noting,
    open_room,
    prompt,
    saying,
    status,
)

SCOPES = ("channel", "user", "person", "global")
COUNTERS = [f"key: {scope}_n, scope: {scope}, initial: 10, max: 100" for scope in SCOPES]


def each_counter(change):
    return saying(*(f"{scope}_n: {change}" for scope in SCOPES))


def counters(chat):
    return [status(chat)[f"{scope}_n"] for scope in SCOPES]


@pytest.fixture
def wren(ming):
    return lambda *variables, **fields: make_wren(ming, *variables, scene=FORGETFUL, **fields)


def test_a_reply_changes_status_and_the_next_prompt_ends_with_it(talk, model, wren):
    chat = talk(wren("key: mood, initial: calm", "key: energy, initial: 80, max: 100"))
    model.say(saying("mood: shy", "energy: -5", "wings: 2"))
    chat.say("Nice clock")
    chat.say("Really")

    assert chat.texts[1] == "Mm."
    assert status(chat) == {"mood": "shy", "energy": 75}
    first, second = model.asked("reply")
    assert "- mood: calm" in first.last
    assert "- mood: shy\n- energy: 75 of 100" in second.last
    assert second.text.count("- mood: ") == 1
    assert second.messages[0] == first.messages[0]
    traced = Trace.objects.earliest("pk").data["status"]
    assert traced["changes"][1] == {"key": "energy", "person": "", "before": 80, "after": 75}
    assert [problem["code"] for problem in traced["ignored"]] == ["status.undeclared"]


def test_each_scope_reaches_as_far_as_it_should(site, talk, model, wren, ming, stranger):
    persona = wren(*COUNTERS)
    room = open_room(site, persona, ming, stranger)
    model.say(each_counter("+1"))
    room.say("Hello")

    assert counters(room) == [11, 11, 11, 11]
    assert counters(room.as_user(stranger)) == [11, 10, 10, 11]
    assert counters(talk(persona)) == [10, 10, 11, 11]
    assert counters(talk(persona, user=stranger)) == [10, 10, 10, 11]
    assert counters(talk(wren(*COUNTERS))) == [10, 10, 10, 10]


def test_a_line_can_be_about_somebody_else_even_a_namesake(site, model, wren, ming, stranger):
    room = open_room(site, wren(*COUNTERS), ming, stranger)
    room.session.members.filter(user=stranger).update(
        identity=stranger.identities.create(name="Ming")
    )
    model.say(saying("person_n: +5", who="Ming (stranger)"))
    room.say("Hello")
    assert (counters(room)[2], counters(room.as_user(stranger))[2]) == (10, 15)


@pytest.mark.parametrize(("first", "second"), [("+3", "+4"), ("13", "14")])
def test_two_chats_that_change_one_value_at_once_lose_neither_change(
    talk, model, wren, first, second
):
    persona = wren(*COUNTERS)
    chats = talk(persona), talk(persona)
    gates = []
    for chat, change in zip(chats, (first, second), strict=True):
        gates.append(model.hold("<think>hm</think>", each_counter(change)))
        chat.send("Hello")
        gates[-1].wait()
    for gate in gates:
        gate.release()
    for chat in chats:
        chat.wait()

    assert counters(chats[0]) == [13, 13, 17, 17]
    assert counters(chats[1]) == [14, 14, 17, 17]


def test_variants_undo_and_redo_their_changes_in_every_scope(talk, model, wren):
    chat = talk(wren(*COUNTERS, "key: mood, initial: calm"))
    model.say(each_counter("+3") + "<status>mood: cross</status>", each_counter("-2"))
    chat.say("Hello")
    chat.regenerate()

    assert prompt(model).count("_n: 10 of") == 4
    assert "cross" not in prompt(model)
    assert (counters(chat), status(chat)["mood"]) == ([8] * 4, "calm")
    chat.do("put", "/variant", {"index": 0})
    assert (counters(chat), status(chat)["mood"]) == ([13] * 4, "cross")

    model.fail(400)
    chat.regenerate()
    assert (counters(chat), status(chat)["mood"]) == ([13] * 4, "cross")


def test_a_rewind_reverses_only_its_own_chats_changes(talk, model, wren):
    persona = wren(*COUNTERS)
    here, there = talk(persona), talk(persona)
    model.say(each_counter("+3"), each_counter("+4"))
    asked = here.say("Hello")
    there.say("Hello")
    here.do("post", f"/messages/{asked}/rewind")
    assert counters(here) == [10, 10, 14, 14]


def test_a_silent_turn_changes_status_and_can_be_taken_back(talk, model, wren):
    chat = talk(wren("key: mood, initial: calm"))
    model.say("<silent/><status>mood: hurt</status>")
    asked = chat.say("Your clocks are ugly")
    assert (chat.texts[1:], status(chat)) == ([], {"mood": "hurt"})
    chat.do("delete", f"/messages/{asked}")
    assert status(chat) == {"mood": "calm"}


def test_a_reply_of_status_alone_is_a_silence_that_counts(talk, model, ming):
    model.say("<status>energy: -5</status>")
    chat = talk(make_wren(ming, "key: energy, initial: 80, max: 100"))
    chat.say("Hello")
    assert (chat.texts, chat.info["error"], status(chat)["energy"]) == (["Hello"], None, 75)


def test_a_branch_has_the_values_of_its_own_time_and_goes_its_own_way(site, talk, model, wren):
    chat = talk(wren(*COUNTERS, "key: mood, initial: calm"))
    model.say(each_counter("+1") + "<status>mood: glad</status>", each_counter("+2"))
    chat.say("One")
    chat.say("Two")
    branch = Chat(
        site, chat.user, chat.do("post", f"/messages/{chat.messages[1]['id']}/branch")["id"]
    )

    assert (counters(branch), status(branch)["mood"]) == ([11, 11, 13, 13], "glad")
    branch.do("post", f"/messages/{branch.messages[0]['id']}/rewind")
    assert (counters(branch), status(branch)["mood"]) == ([10, 10, 13, 13], "calm")
    assert counters(chat) == [13] * 4


def test_values_decay_and_a_faded_change_is_taken_back_whole(talk, model, wren):
    chat = talk(
        wren(
            "key: energy, initial: 80, max: 100, decay: {to: 80, halfLife: 2h}",
            "key: mood, initial: calm, decay: {halfLife: 1h}",
        )
    )
    model.say(saying("energy: 40", "mood: cross"))
    asked = chat.say("Run!")
    with time_machine.travel(timezone.now() + timedelta(hours=2)):
        assert status(chat) == {"energy": pytest.approx(60, abs=0.1), "mood": "calm"}
        chat.do("post", f"/messages/{asked}/rewind")
        assert status(chat)["energy"] == 80


def test_who_is_shown_what(site, talk, model, wren, ming, stranger):
    persona = wren(
        "key: trust, scope: person, initial: 1, max: 9",
        "key: grudge, scope: person, visible: recent, initial: 2, max: 9",
        "key: plot, visible: never, initial: arson",
    )
    room = open_room(site, persona, ming, stranger)
    room.say("Hello")
    assert "About ming:\n- trust: 1 of 9\n- grudge: 2 of 9\nAbout stranger:\n- trust" in prompt(
        model
    )
    assert prompt(model).count("- grudge: 2") == 1
    assert "arson" not in prompt(model)

    assert status(talk(persona))["plot"] == "arson"
    assert "plot" not in status(talk(persona, user=stranger))


def test_only_a_room_writes_text_that_every_chat_reads(site, talk, model, wren, ming, stranger):
    persona = wren("key: news, scope: global")
    model.say(saying("news: ming owes money"), saying("news: the fair is on"))
    chat = talk(persona)
    chat.say("A secret")
    assert status(chat) == {"news": ""}
    open_room(site, persona, ming, stranger).say("Hello")
    assert status(chat) == {"news": "the fair is on"}


def test_computed_values_follow_the_clock_the_messages_and_each_other(talk, model, wren):
    chat = talk(
        wren(
            "key: energy, initial: 80, max: 100",
            "key: tired, compute: 100 - energy",
            "key: heard, compute: MessageCount",
            "key: missed, compute: floor(IdleMinutes / 60), maxDelta: 2",
            "key: visits, compute: visits + 1",
            "key: late, compute: Hour >= 0",
            "key: broken, compute: 1 / (energy - energy)",
        )
    )
    model.say(saying("energy: -30", "tired: 0"))
    chat.say("One")
    with time_machine.travel(timezone.now() + timedelta(hours=5)):
        chat.say("Two")
        assert "- missed: 2\n- visits: 2" in prompt(model)
        chat.regenerate()
    expected = {"tired": 50, "heard": 3, "missed": 2, "visits": 2, "late": 1, "broken": 0}
    assert status(chat) == {"energy": 50, **expected}
    assert Trace.objects.latest("pk").data["status"]["ignored"][0]["path"] == "broken"


def test_a_judge_weighs_each_turn_and_its_verdict_goes_with_the_variant(talk, model, wren):
    chat = talk(
        wren("key: trust, scope: person, writer: judge, initial: 10, maxDelta: 5, hint: Honesty")
    )
    model.say(saying("trust: +1", text="Thank you."), "Hm.")
    model.say(noting(people={"ming": {"trust": 90}}), noting(trust="-2"), purpose="judge")
    chat.say("I broke it, sorry")

    assert status(chat) == {"trust": 15}
    assert "Honesty" in model.asked("judge")[0].text
    assert "ming: I broke it, sorry\nWren: Thank you." in model.asked("judge")[0].last
    chat.regenerate()
    assert status(chat) == {"trust": 8}
    chat.do("put", "/variant", {"index": 0})
    with time_machine.travel(timezone.now() + timedelta(minutes=5)):
        start_due_reviews()
        chat.wait()
    assert (status(chat), len(model.asked("judge"))) == ({"trust": 15}, 2)

    chat.say("And I mended it")
    assert "I broke it" not in model.asked("judge")[-1].text


def test_a_text_over_its_budget_is_shortened_by_the_model(talk, model, wren):
    chat = talk(wren("key: diary, budget: 20"))
    model.say(saying("diary: short"), saying("diary: we talked for hours about springs"))
    model.say("springs, mostly", purpose="memory")
    chat.say("One")
    assert not model.asked("memory")
    asked = chat.say("Two")

    assert model.asked("memory")[0].last == "we talked for hours about springs"
    assert status(chat) == {"diary": "springs, mostly"}
    chat.do("post", f"/messages/{asked}/rewind")
    assert status(chat) == {"diary": "short"}


@pytest.mark.parametrize("answer", ["", "a much longer text than the one that it was given"])
def test_a_bad_shortening_leaves_the_text(talk, model, wren, answer):
    chat = talk(wren("key: diary, budget: 20"))
    model.say(saying("diary: we talked for hours about springs"))
    model.say(answer, purpose="memory")
    chat.say("One")
    assert status(chat) == {"diary": "we talked for hours about springs"}


def test_a_variable_whose_type_changes_starts_afresh(talk, model, wren):
    persona = wren("key: mood, initial: calm")
    chat = talk(persona)
    model.say(saying("mood: shy"), saying("mood: +2"))
    asked = chat.say("One")
    persona.preset.source = "---\nstatus: [{key: mood, initial: 5, max: 9}]\n---\nHello."
    persona.preset.save()
    chat.say("Two")
    assert status(chat) == {"mood": 7}
    chat.do("post", f"/messages/{asked}/rewind")
    assert status(chat) == {"mood": 5}


def test_status_can_be_switched_off(talk, model, wren):
    chat = talk(wren("key: mood, initial: calm"), scene={"status": False})
    model.say(saying("mood: shy"))
    chat.say("Hello")
    assert chat.texts[1] == "Mm."
    assert "mood" not in prompt(model)
    assert not Cell.objects.exists()


def test_a_host_sets_the_chats_own_values_and_a_rewind_keeps_them(
    talk, model, wren, client, ming, stranger
):
    chat = talk(wren(*COUNTERS))
    model.say(each_counter("+1"))
    asked = chat.say("Hello")
    page = f"/chats/{chat.id}/status/{chat.session.seats.get().pk}/"
    form = {f"{prefix}status-{scope}_n": 11 for scope in SCOPES for prefix in ("", "initial-")}

    client.force_login(stranger)
    assert client.post(page, form).status_code == 404
    client.force_login(ming)
    assert "less than or equal to 100" in client.post(page, form | {"status-user_n": 101}).text
    client.post(page, form | {"status-channel_n": 50, "status-global_n": 50})
    chat.do("post", f"/messages/{asked}/rewind")
    assert counters(chat) == [50, 10, 10, 10]
    client.post(page, {"reset": ""})
    assert counters(chat) == [10] * 4


def test_reading_every_value_takes_one_query_and_a_plain_preset_none(talk, model, wren, ming):
    model.say(each_counter("+1"))
    for chat, expected in ((talk(wren(*COUNTERS)), 1), (talk(), 0)):
        chat.say("Hello")
        stage = visit(ming, chat.id)
        board = Board(stage, stage.cast[0])
        with CaptureQueriesContext(connection) as queries:
            for variable in board.variables:
                board.value(variable, ming.pk)
        assert len(queries) == expected


def test_regenerating_a_silent_turn_undoes_its_changes(talk, model, wren):
    chat = talk(wren("key: energy, initial: 80, max: 100"))
    model.say("<silent/><status>energy: -5</status>", saying("energy: -5"))
    chat.say("Hello")
    chat.regenerate()
    assert status(chat) == {"energy": 75}
