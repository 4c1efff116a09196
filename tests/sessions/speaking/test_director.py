import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessions import posting
from sessions.access import visit
from sessions.speaking.core import Character
from sessions.speaking.core.direction import Candidate, Cue, Said, fallback, read_cue
from tests.chatting import make_setting
from tests.sessions.speaking.company import admit, reasons, seat_id, speakers, troupe

ALARM = {"id": "alarm", "displayName": "Alarm", "type": "number", "maxValue": 5, "defaultValue": 0}
CAST = [Candidate(1, Character("Ada", nicks=("Addy",))), Candidate(2, Character("Bo"))]


@pytest.fixture
def directed(talk, ming):
    return lambda **more: talk(troupe(ming, "Ada", "Bo", "Cy", speaker_mode="director", **more))


def test_it_narrates_and_picks_speakers_in_order(directed, model):
    model.say({"speakers": ["Cy", "Ada"], "narration": "The lamp fails."}, purpose="director")
    model.say("Who did that?", "Not I.", purpose="reply")
    chat = directed()
    chat.say("I open the door")
    assert [(each["source"], each["text"]) for each in chat.messages[1:]] == [
        ("system", "The lamp fails."),
        ("character", "Who did that?"),
        ("character", "Not I."),
    ]
    assert speakers(chat) == ["Cy", "Ada"]
    assert "Cy: Who did that?" in model.asked("reply")[1].text
    assert "The lamp fails." in model.asked("reply")[0].text


def test_it_may_pick_nobody(directed, model):
    model.say({"speakers": []}, purpose="director")
    chat = directed()
    chat.say("@Ada, wait")
    assert not speakers(chat)
    assert set(reasons(chat).values()) == {"not-picked"}


def test_it_knows_whether_a_character_remembers_anything(directed, model):
    asks = "{{if HasLongTermMemory}}Old friends{{else}}Strangers{{end}}"
    chat = directed(director_prompt=asks, scene={"memory": {"update": "reply"}})
    model.always({"speakers": ["Bo"]}, purpose="director")
    model.say("<message>Mm.</message><status>memory: bees</status>", purpose="reply")
    chat.say("I keep bees")
    chat.say("Well?")
    assert ["Old friends" in asked.text for asked in model.asked("director")] == [False, True]


def test_it_reads_its_own_prompt_and_channel(directed, ming, model):
    rule = {"search": "aside", "sourceType": "user"}
    rules = [rule | {"replace": "for {{ReaderName}}", "targetChannels": ["system"]}]
    lore = [{"template": "INJECTED"}]
    settings = [make_setting(ming, rules=rules, injections=lore)]
    chat = directed(prompt="CAST-ONLY", director_prompt="Run {{Target}}.", settings=settings)
    chat.say("an aside")
    director, reply = model.asked("director")[0].text, model.asked("reply")[0].text
    assert "Run The Inn." in director
    assert "ming: an for system" in director
    assert not any(words in director for words in ["CAST-ONLY", "INJECTED", "You are Ada"])
    assert "CAST-ONLY" in reply
    assert "Run The Inn." not in reply


@pytest.mark.parametrize(
    ("allowed", "patch", "alarm"),
    [
        (True, {"alarm": 3}, 3),
        (True, {"Alarm": 99}, 5),
        (True, {"alarm": 3, "unknown": 1}, 0),
        (True, {"alarm": [3]}, 0),
        (False, {"alarm": 3}, 0),
    ],
)
def test_it_patches_state_if_it_may(directed, ming, model, allowed, patch, alarm):
    model.say({"speakers": ["Bo"], "state": patch}, purpose="director")
    chat = directed(director_edits_state=allowed, settings=[make_setting(ming, fields=[ALARM])])
    first = chat.say("I break the window")
    assert (chat.state, speakers(chat)) == ({"alarm": alarm}, ["Bo"])
    chat.do("post", f"/messages/{first}/rewind")
    assert chat.state == {"alarm": 0}


def test_a_useless_answer_falls_back_to_the_longest_waiting(directed, model):
    model.say({"speakers": ["Zed"]}, {"mood": "fine"}, purpose="director")
    model.fail(400, purpose="director")
    model.always("Let me think.", purpose="director")
    chat = directed()
    for text in ["one", "two", "three", "four"]:
        chat.say(text)
    assert speakers(chat) == ["Ada", "Bo", "Cy", "Ada"]


@pytest.mark.parametrize(
    ("said", "speakers"),
    [
        ([Said("@Bo?"), Said("hm")], (2,)),
        ([Said("(to Bo) well?"), Said("@Ada and you?")], (2, 1)),
        ([Said("@Ada?"), Said("why?", quoted_seat_id=2), Said("No.", False, 1)], (2,)),
        ([Said("@Bo?"), Said("Yes.", False, 2), Said("hm")], (1,)),
        ([Said("poor Bo"), Said("Yes.", False, 1), Said("hm")], (1,)),
        ([Said("Ask Bo.", False, 1)], (2,)),
        ([Said("@Bo?"), *[Said("hm")] * 12], (1,)),
        ([], (1,)),
    ],
)
def test_without_it_every_call_that_is_unanswered_is_answered(said, speakers):
    assert fallback(said, CAST, ["Ada", "Bo"]).speakers == speakers


def test_it_is_told_whom_a_person_replies_to(directed, model):
    model.always("Let me think.", purpose="director")
    chat = directed()
    chat.say("@Bo hello")
    chat.say("why?", quote_id=chat.messages[1]["id"])
    assert "ming, replying to Bo: why?" in model.asked("director")[-1].last
    assert speakers(chat) == ["Bo", "Bo"]


def test_a_muted_character_is_not_offered(directed, model):
    model.say({"speakers": ["Ada"]}, purpose="director")
    chat = directed()
    chat.call("post", f"/cast/{seat_id(chat, 'Ada')}/mute")
    chat.say("@Ada?")
    assert '["Bo", "Cy"]' in model.asked("director")[0].last
    assert speakers(chat) == ["Bo"]


def test_a_stop_command_drops_the_rest_of_the_round(directed, ming, model):
    rule = {"search": "END", "replace": "{{command stop}}.", "sourceType": "character"}
    model.say({"speakers": ["Ada", "Bo"]}, purpose="director")
    model.say("The END", purpose="reply")
    chat = directed(settings=[make_setting(ming, rules=[rule | {"targetChannels": ["user"]}])])
    chat.say("Go")
    assert speakers(chat) == ["Ada"]
    assert reasons(chat)["Bo"] != "picked"


def test_stop_ends_the_directors_turn(directed, model):
    gate = model.hold('{"speakers": ', '["Ada"]}', purpose="director")
    chat = directed()
    chat.send("Go")
    gate.wait()
    assert set(reasons(chat).values()) == {"directing"}
    chat.do("post", "/stop")
    assert chat.texts == ["Go"]


def test_a_room_is_heard_out_before_the_director_is_asked(directed, ming, stranger):
    chat = directed(scene={"batchMs": 30_000, "batchMaxMs": 60_000})
    admit(ming, chat.id, stranger)
    chat.send("one")
    chat.as_user(stranger).send("two")
    [turn] = chat.session.turns.unfinished()
    posting.note_typing(visit(ming, chat.id))
    [later] = chat.session.turns.unfinished()
    assert (later.kind, later.due_at > turn.due_at) == ("director", True)


@pytest.mark.parametrize(
    ("answer", "cue"),
    [
        ('{"speakers": ["bo", "@Addy", "Bo", "Zed"]}', Cue((2, 1))),
        ('{"speakers": "Bo", "narration": null, "state": null}', Cue((2,))),
        ('{"speakers": null, "narration": " Rain. "}', Cue((), "Rain.")),
        ('{"speakers": [7]}', None),
        ("[]", None),
    ],
)
def test_answers_as_models_write_them(answer, cue):
    assert read_cue(answer, CAST) == cue


@given(st.text() | st.text().map(lambda text: f'{{"speakers": ["Bo", "{text}"]}}'))
def test_no_answer_picks_a_stranger(answer):
    cue = read_cue(answer, CAST)
    assert cue is None or set(cue.speakers) <= {1, 2}
