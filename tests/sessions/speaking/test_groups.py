"""Groups in which each character decides, or people pick."""

from uuid import uuid4

import pytest

from characters.models import ChatGroup
from sessions import posting
from sessions.access import visit
from tests.chatting import api_client, make_group, make_persona, make_setting
from tests.llm.fake import Gate, Reply, Tool
from tests.sessions.speaking.company import (
    WHISPER,
    admit,
    character,
    reasons,
    seat_id,
    speakers,
    troupe,
)
from tests.waiting import wait_until


def create_group(user, **body):
    return api_client(user).post("/api/groups", {"name": "Inn", **body}, "application/json")


def test_a_group_is_made_over_the_api(ming):
    cast, rules = [character(ming, "Bo"), character(ming, "Ada")], make_setting(ming)
    ids = [each.pk for each in [*cast, cast[0]]]
    answer = create_group(ming, persona_ids=ids, chat_setting_ids=[rules.pk], speaker_mode="manual")
    group = ChatGroup.objects.get(pk=answer.json()["id"])
    assert [each.persona for each in group.castings.all()] == cast
    assert [each.setting for each in group.mounts.all()] == [rules]
    assert (group.owner, group.speaker_mode, group.visibility) == (ming, "manual", "private")


def test_a_group_cannot_be_made_of_what_is_not_ones_own(ming, stranger):
    mine, theirs = character(ming, "Ada").pk, character(stranger, "Bo").pk
    for body, status in [
        ({"persona_ids": [mine, theirs]}, 404),
        ({"persona_ids": [uuid4()]}, 404),
        ({"persona_ids": [mine], "chat_setting_ids": [make_setting(stranger).pk]}, 404),
        ({"persona_ids": []}, 422),
        ({"persona_ids": [mine], "speaker_mode": "loudest"}, 422),
        ({"persona_ids": [mine], "name": " "}, 422),
    ]:
        assert create_group(ming, **body).status_code == status
    assert not ChatGroup.objects.filter(owner=ming).exists()


@pytest.mark.parametrize("mode", ["free", "manual", "director"])
def test_the_one_who_is_named_answers(talk, ming, model, mode):
    model.always("I cannot decide.", purpose="director")
    chat = talk(troupe(ming, "小满", "Ждана", "Åsa", "Unit (7)+", speaker_mode=mode))
    for text in ["@Åsa?", "@小满你好", "@Unit (7)+ report", "@Ждана, hello"]:
        chat.say(text)
    assert speakers(chat) == ["Åsa", "小满", "Unit (7)+", "Ждана"]


@pytest.mark.parametrize("mode", ["free", "director"])
def test_characters_who_name_each_other_stop_and_wait(talk, ming, model, mode):
    model.always("I cannot decide.", purpose="director")
    model.always(lambda asked: "Bo?" if "You are Ada." in asked.text else "Ada?", purpose="reply")
    chat = talk(troupe(ming, "Ada", "Bo", speaker_mode=mode))
    chat.say("@Ada begin")
    assert speakers(chat) == ["Ada", "Bo"] * 2
    chat.do("post", "/continue")
    assert speakers(chat) == ["Ada", "Bo"] * 4


def test_a_character_does_not_answer_itself(talk, ming, model):
    model.always("@Ada is my name, and cats are my life.")
    chat = talk(troupe(ming, character(ming, "Ada", "keywords: [cat]"), "Bo"))
    chat.say("@Ada who are you?")
    assert speakers(chat) == ["Ada"]


def test_a_prompt_shows_who_said_each_line(talk, ming, model):
    model.say("The tide is out.", "The wind is up.")
    chat = talk(troupe(ming, "Ada", "Capt. Ødegård", "Cy"))
    for text in ["nobody is called by this", "@Ada well?", "@Capt. Ødegård well?", "@Cy well?"]:
        chat.say(text)
    prompt = model.asked("reply")[-1]
    for line in ["ming: nobody is", "Ada: The tide is out.", "Capt. Ødegård: The wind is up."]:
        assert line in prompt.text
    assert not any("name" in message for message in prompt.messages)
    assert speakers(chat) == ["Ada", "Capt. Ødegård", "Cy"]


def test_a_character_catches_up_on_the_last_messages_that_it_sat_out(talk, ming, model):
    chat = talk(troupe(ming, "Ada", scene={"backfill": 3}))
    for text in ["alpha", "bravo", "charlie", "@Ada delta"]:
        chat.say(text)
    [asked] = model.asked("reply")
    assert [f"ming: {word}" in asked.text for word in ["alpha", "bravo"]] == [False, True]
    assert chat.texts[0] == "alpha"


def test_a_call_that_arrives_mid_turn_is_answered_next(talk, ming, stranger, model):
    gate = model.hold("First ", "answer.")
    chat = talk(troupe(ming, "Ada"))
    admit(ming, chat.id, stranger)
    chat.send("@Ada one")
    gate.wait()
    chat.as_user(stranger).send("@Ada two")
    gate.release()
    chat.wait()
    assert chat.texts == ["@Ada one", "@Ada two", "First answer.", "All right."]
    assert "stranger: @Ada two" in model.asked("reply")[1].text


def test_what_arrives_mid_turn_joins_at_the_next_step(talk, ming, stranger, model):
    scene, gate = {"memory": {"update": "tool"}}, Gate()
    setting = make_setting(ming, rules=[WHISPER])
    chat = talk(troupe(ming, "Ada", scene=scene, settings=[setting]))
    admit(ming, chat.id, stranger)
    note = [Tool("remember", {"memory": "bees"})]
    model.say(Reply([gate], tools=note), Reply("", tools=note), "Noted.")
    chat.send("@Ada I keep bees")
    gate.wait()
    chat.as_user(stranger).send("and I keep goats")
    chat.as_user(stranger).send("(to Bo) and wolves")
    gate.release()
    chat.wait()
    prompts = [asked.text for asked in model.asked("reply")]
    assert [text.count("stranger: and I keep goats") for text in prompts] == [0, 1, 1]
    assert "wolves" not in "".join(prompts)
    assert speakers(chat) == ["Ada"]


@pytest.mark.parametrize(("calls_again", "replies"), [(False, 1), (True, 2)])
def test_a_call_that_joined_at_a_step_gets_no_second_answer(
    talk, ming, stranger, model, calls_again, replies
):
    step, last = Gate(), Gate()
    chat = talk(troupe(ming, "Ada", scene={"memory": {"update": "tool"}}))
    admit(ming, chat.id, stranger)
    model.say(Reply([step], tools=[Tool("remember", {"memory": "bees"})]), Reply([last, "Noted."]))
    chat.send("@Ada I keep bees")
    step.wait()
    chat.as_user(stranger).send("@Ada I keep goats")
    step.release()
    last.wait()
    if calls_again:
        chat.as_user(stranger).send("@Ada and hens")
    last.release()
    chat.wait()
    assert "I keep goats" in model.asked("reply")[1].text
    assert speakers(chat) == ["Ada"] * replies


@pytest.mark.parametrize("mode", ["free", "manual"])
@pytest.mark.parametrize(
    ("more", "replies"),
    [("and one more thing", ["All right."]), ("@Bo and you?", ["First answer.", "All right."])],
)
def test_someone_alone_restarts_a_reply_unless_they_turn_to_another(
    talk, ming, model, mode, more, replies
):
    gate = model.hold("First ", "answer.")
    chat = talk(troupe(ming, "Ada", "Bo", speaker_mode=mode))
    chat.send("@Ada one")
    gate.wait()
    chat.send(more)
    gate.release()
    chat.wait()
    assert chat.texts == ["@Ada one", more, *replies]
    assert more in model.asked("reply")[1].text


def test_a_bare_mute_phrase_stops_whoever_is_writing(talk, ming, stranger, model):
    gate = model.hold("First ", "answer.")
    chat = talk(troupe(ming, "Ada", "Bo"))
    admit(ming, chat.id, stranger)
    chat.send("@Ada one")
    gate.wait()
    chat.as_user(stranger).send("hush")
    gate.release()
    chat.wait()
    assert (speakers(chat), [mute["persona"] for mute in chat.info["mutes"]]) == ([], ["Ada"])


def test_a_new_message_cancels_a_chime_that_is_being_written(talk, ming, stranger, model):
    scene = {"activeChime": True, "activeChimeIdleMs": 0, "proactiveChance": 1}
    chat = talk(troupe(ming, "Ada", scene=scene))
    admit(ming, chat.id, stranger)
    model.say("Evening.")
    gate = model.hold("Oh, ", "and another thing.")
    chat.send("@Ada hello")
    gate.wait()
    chat.as_user(stranger).send("anyway")
    gate.release()
    chat.wait()
    assert chat.texts == ["@Ada hello", "Evening.", "anyway"]


def test_a_message_that_forbids_a_reply_cancels_an_afterthought_too(talk, ming):
    rule = {"search": "^brb", "replace": "$0{{command stop}}", "sourceType": "user"}
    setting = make_setting(ming, rules=[rule | {"targetChannels": ["user"]}])
    scene = {"privateAfterthoughtChance": 1}
    chat = talk(character(ming, "Ada", settings=[setting]), scene=scene)
    chat.say("hello")
    assert chat.session.turns.unfinished().get().kind == "afterthought"
    chat.say("brb")
    assert not chat.session.turns.unfinished().exists()


def test_a_whisper_reaches_one_character(talk, ming, model):
    chat = talk(troupe(ming, "Ada", "Bo", settings=[make_setting(ming, rules=[WHISPER])]))
    chat.say("(to Ada) Ada, Bo hid the key in the well")
    assert speakers(chat) == ["Ada"]
    chat.say("(to Ada) still there?")
    assert reasons(chat)["Bo"] == "withheld"
    chat.say("@Bo any news?")
    ada, bo = model.asked("reply")
    assert "key in the well" in ada.text
    assert "key in the well" not in bo.text


def test_only_the_groups_own_settings_apply(talk, ming, model):
    own = make_setting(ming, injections=[{"template": "PRIVATE-RULES"}])
    shared = make_setting(ming, injections=[{"template": "HOUSE-RULES for {{ReaderName}}"}])
    cast = [character(ming, "Ada", settings=[own]), "Bo"]
    talk(troupe(ming, *cast, settings=[shared], prompt="At {{Target}}.")).say("@Ada hello")
    [asked] = model.asked("reply")
    assert "HOUSE-RULES for Ada" in asked.text
    assert "At The Inn." in asked.text
    assert "PRIVATE-RULES" not in asked.text


def test_a_burst_gets_one_answer_for_whoever_called(talk, ming, stranger, model, site):
    chat = talk(troupe(ming, "Ada", scene={"batchMs": 30_000, "batchMaxMs": 60_000}))
    admit(ming, chat.id, stranger)
    chat.send("@Ada one")
    chat.as_user(stranger).send("two")
    [turn] = chat.session.turns.unfinished()
    assert turn.asked_by == ming
    assert chat.info["busy"]

    posting.note_typing(visit(stranger, chat.id))
    [later] = chat.session.turns.unfinished()
    assert later.due_at > turn.due_at
    assert not model.requests


def test_in_a_manual_group_a_name_in_passing_picks_nobody(talk, ming):
    chat = talk(troupe(ming, character(ming, "Ada", "nick: [Addy]"), "Bo", speaker_mode="manual"))
    chat.say("I saw Ada with Bo")
    assert reasons(chat) == {"Ada": "not-picked", "Bo": "not-picked"}
    chat.do("post", f"/cast/{seat_id(chat, 'Bo')}/speak")
    chat.say("@Addy and you?")
    assert speakers(chat) == ["Bo", "Ada"]


def test_a_quoted_character_answers(talk, ming):
    chat = talk(troupe(ming, "Ada", "Bo"))
    chat.say("@Bo hello")
    chat.say("@Ada hello")
    chat.say("what did you mean?", quote_id=chat.messages[1]["id"])
    assert speakers(chat) == ["Bo", "Ada", "Bo"]


def test_cards_in_a_group_speak_only_when_called(talk, ming):
    chat = talk(make_group(ming, make_persona(ming), make_persona(ming, name="Bo")))
    chat.say("Lovely weather")
    chat.say("Isolde, is it not?")
    assert speakers(chat) == ["Isolde"]


def test_one_character_joins_a_repeat_without_a_model_call(talk, ming, stranger, model):
    chat = talk(troupe(ming, "Ada", "Bo"))
    admit(ming, chat.id, stranger)
    chat.say("happy new year")
    chat.as_user(stranger).say("happy new year")
    assert chat.texts[-3:] == ["happy new year"] * 3
    assert speakers(chat) == ["Ada"]
    assert not model.requests


def test_a_repeat_cannot_work_a_characters_rules(talk, ming, stranger):
    reward = {"search": "gold!", "replace": "{{set coins = 99}}", "sourceType": "character"}
    coins = {"id": "coins", "displayName": "Coins", "type": "number", "defaultValue": 0}
    rules = make_setting(ming, fields=[coins], rules=[reward | {"targetChannels": ["user"]}])
    chat = talk(troupe(ming, "Ada", settings=[rules]))
    admit(ming, chat.id, stranger)
    chat.say("gold!")
    chat.as_user(stranger).say("gold!")
    assert chat.state == {"coins": 0}


@pytest.mark.parametrize(
    ("answer", "spoke", "reason"),
    [
        ({"score": 0.9}, ["Ada"], "spoke"),
        ({"score": 0.1}, [], "judge-declined"),
        ({"score": "high"}, [], "judge-failed"),
    ],
)
def test_the_judge_decides_an_unclear_moment(talk, ming, model, answer, spoke, reason):
    model.always(answer, purpose="judge")
    chat = talk(troupe(ming, "Ada", scene={"judgeModel": "@site"}))
    for number in range(5):
        chat.say(f"line {number}")
        chat.wait()
        if model.requests:
            break
    [asked] = model.asked("judge")
    assert "ming: line 0" in asked.text
    assert (speakers(chat), reasons(chat)) == (spoke, {"Ada": reason})


def test_reset_is_for_one_character_and_for_the_host(talk, ming, stranger, model):
    chat = talk(troupe(ming, "Ada", "Bo"))
    admit(ming, chat.id, stranger)
    chat.say("the password is walnut")
    chat.as_user(stranger).say("@Ada /reset")
    assert reasons(chat)["Ada"] == "reset-refused"
    chat.say("@Ada /reset")
    chat.say("@Ada hello")
    chat.say("@Bo hello")
    ada, bo = model.asked("reply")
    assert "walnut" not in ada.text
    assert "walnut" in bo.text
    assert "the password is walnut" in chat.texts


def test_a_private_afterthought_comes_once(talk, ming, model):
    eager = {"privateAfterthoughtChance": 1, "privateAfterthoughtIdleMs": 10}
    model.say("Good night.", "Oh, and lock the door.", purpose="reply")
    chat = talk(character(ming, "Ada"), scene=eager)
    chat.say("Bye")
    wait_until(lambda: len(chat.texts) == 3, "the afterthought")
    chat.wait()
    assert not chat.session.turns.unfinished()


def test_a_new_message_cancels_an_afterthought(talk, ming, model):
    chat = talk(character(ming, "Ada"), scene={"privateAfterthoughtChance": 1})
    chat.say("Bye")
    [afterthought] = chat.session.turns.unfinished()
    assert not chat.info["busy"]
    chat.say("One more thing")
    afterthought.refresh_from_db()
    assert (afterthought.kind, afterthought.state) == ("afterthought", "cancelled")
