"""Muting by members, and the reasons for a silence."""

from datetime import timedelta

import time_machine

from sessions.models import Mute
from tests.chatting import make_setting
from tests.sessions.speaking.company import NOON, admit, character, reasons, seat_id, troupe
from tests.waiting import wait_until


def test_a_mute_phrase_lasts_ten_minutes(talk, ming, model):
    with time_machine.travel(NOON) as clock:
        chat = talk(troupe(ming, "Ada", "Bo"))
        chat.say("@Ada hush")
        clock.shift(timedelta(minutes=4, seconds=1))
        chat.say("@Ada are you there?")
        assert not model.requests
        assert [mute["persona"] for mute in chat.info["mutes"]] == ["Ada"]
        assert "Minutes left: 6." in chat.call("get", "/silence")["text"]
        clock.shift(timedelta(minutes=6))
        assert reasons(chat)["Ada"] == "was-muted"
        chat.say("@Ada now?")
        assert chat.texts[-1] == "All right."


def test_a_mute_drops_the_reply_that_is_being_written(talk, ming, stranger, model):
    gate = model.hold("As I was ", "saying.")
    chat = talk(troupe(ming, "Ada"))
    admit(ming, chat.id, stranger)
    chat.send("@Ada go on")
    gate.wait()
    chat.as_user(stranger).do("post", f"/cast/{seat_id(chat, 'Ada')}/mute")
    model.wait_for_hang_up()
    assert chat.texts == ["@Ada go on"]
    chat.call("post", f"/cast/{seat_id(chat, 'Ada')}/speak", status=422)

    chat.call("delete", f"/mutes/{Mute.objects.get().pk}")
    assert (chat.info["mutes"], reasons(chat)) == ([], {"Ada": "stopped"})


def test_a_bare_mute_phrase_takes_back_the_bubbles_still_to_appear(talk, ming, model):
    model.say(f"<message>Listen.</message><message>{'On and on. ' * 20}</message>")
    chat = talk(troupe(ming, "Ada", "Bo"))
    with time_machine.travel(NOON, tick=False):
        chat.send("@Ada well?")
        wait_until(lambda: len(chat.texts) == 2, "the first bubble")
        chat.say("oh, hush")
        assert chat.texts == ["@Ada well?", "Listen.", "oh, hush"]
        assert [mute["persona"] for mute in chat.info["mutes"]] == ["Ada"]


def test_members_lift_neither_staffs_mutes_nor_other_chats(talk, ming):
    ada = character(ming, "Ada")
    chat, other = talk(ada), talk(ada)
    staffs = Mute.objects.create(persona=ada, cause="staff", until=NOON)
    others = Mute.objects.create(persona=ada, session=other.session, cause="member", until=NOON)
    chat.call("delete", f"/mutes/{staffs.pk}", status=403)
    chat.call("delete", f"/mutes/{others.pk}", status=404)
    assert set(Mute.objects.values_list("until", flat=True)) == {NOON}


def test_outsiders_and_muted_people_have_no_say(talk, ming, stranger):
    chat = talk(troupe(ming, "Ada"))
    guest, seat = chat.as_user(stranger), seat_id(chat, "Ada")
    guest.call("get", "/silence", status=404)
    guest.call("post", f"/cast/{seat}/speak", status=404)
    admit(ming, chat.id, stranger)
    guest.call("post", f"/cast/{seat + 1}/speak", status=404)
    Mute.objects.create(person=stranger, session=chat.session, cause="staff", until=NOON)
    guest.call("post", f"/cast/{seat}/speak", status=403)
    guest.call("post", f"/cast/{seat}/mute", status=403)


def test_each_silence_has_its_true_reason(talk, ming, model):
    def told():
        return chat.call("get", "/silence")["text"]

    stop = {"search": "^psst", "replace": "psst{{command stop}}", "sourceType": "user"}
    rules = make_setting(ming, rules=[stop | {"targetChannels": ["user"]}])
    sleeper = character(ming, "Ada", 'rhythm: {sleep: "23:00-07:30"}')
    with time_machine.travel(NOON) as clock:
        chat = talk(troupe(ming, sleeper, scene={"activeTalkChance": 1e-9}, settings=[rules]))
        assert reasons(chat) == {"Ada": "nothing-yet"}
        chat.say("nice day")
        assert "did not call it" in told()
        model.say("SKIP")
        chat.say("@Ada well?")
        assert "chose to say nothing" in told()
        chat.say("no?")
        assert "lost the draw at 0%" in told()
        chat.say("psst @Ada")
        assert reasons(chat) == {"Ada": "withheld"}
        model.fail(400)
        chat.say("@Ada again")
        assert reasons(chat) == {"Ada": "failed"}
        clock.shift(timedelta(hours=12))
        chat.say("anyone up?")
        assert "asleep until 07:30" in told()
