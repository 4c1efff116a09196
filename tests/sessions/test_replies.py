"""A message goes in and one reply comes out, whatever happens in between."""

import pytest

from sessions.models import Entry, Turn
from sessions.posting import MESSAGE_LIMIT
from tests.chatting import make_setting
from tests.llm.script import Drop, Reply


def test_a_persona_greets_and_answers(talk, model):
    model.say("Evening.")
    chat = talk(greetings=["Welcome, {{User}}."])
    chat.say("Hello")

    said = [(each["source"], each["sender"], each["text"]) for each in chat.messages]
    assert said == [
        ("character", "Isolde", "Welcome, ming."),
        ("user", "ming", "Hello"),
        ("character", "Isolde", "Evening."),
    ]
    [request] = model.requests
    assert request.purpose == "reply"
    assert "You keep a lighthouse." in request.messages[0]["content"]


def test_the_chat_is_busy_until_the_reply_is_there(talk, model):
    gate, chat = model.hold("Eve", "ning."), talk()
    chat.send("Hello")
    assert chat.info["busy"]
    gate.wait()
    assert (chat.info["busy"], chat.texts) == (True, ["Hello"])
    gate.release()
    chat.wait()
    assert (chat.info["busy"], chat.texts) == (False, ["Hello", "Evening."])


def test_a_repeated_send_is_stored_and_answered_once(talk, model):
    chat = talk()
    first = chat.say("Hello", client_id="same")
    assert chat.say("Hello", client_id="same") == first
    assert len(chat.texts) == 2
    assert len(model.requests) == 1


def test_a_second_message_restarts_the_reply_with_both(talk, model):
    gate, chat = model.hold("Too ", "early."), talk()
    model.say("Both heard.")
    chat.send("One")
    gate.wait()
    chat.say("Two")
    assert chat.texts == ["One", "Two", "Both heard."]
    assert "One" in model.requests[-1].text
    model.wait_for_hang_up()


def test_a_reply_lands_only_in_the_chat_that_asked(talk, model):
    gate, asked, other = model.hold("Eve", "ning."), talk(), talk()
    asked.send("Hello")
    gate.wait()
    assert other.info["busy"] is False
    gate.release()
    asked.wait()
    assert (asked.texts, other.texts) == (["Hello", "Evening."], [])


def test_a_message_sent_while_no_dispatcher_runs_is_answered_later(talk, model, site):
    chat = talk()
    site.pause()
    chat.send("Anyone?")
    model.say("Back.")
    site.resume()
    chat.wait()
    assert chat.texts == ["Anyone?", "Back."]


def test_a_server_that_stops_hands_its_reply_to_the_next(talk, model, site):
    gate, chat = model.hold("Half"), talk()
    model.say("Whole.")
    chat.send("Hello")
    gate.wait()
    site.pause()
    site.resume()
    chat.wait()
    assert chat.texts == ["Hello", "Whole."]


def test_characters_cut_between_bytes_are_stored_intact(talk, model):
    model.say(Reply("灯台🌙", write_size=1))
    chat = talk()
    chat.say("灯")
    assert chat.texts[-1] == "灯台🌙"


@pytest.mark.parametrize(
    "written", ["<think>plan</think>Evening.", "plan</think>Evening.", "Evening.<think>plan"]
)
def test_thoughts_are_neither_shown_nor_sent_again(talk, model, written):
    model.say(Reply(list(written)))
    chat = talk()
    chat.say("Hello")
    chat.say("Again")
    assert chat.texts[1] == "Evening."
    assert "plan" not in model.requests[-1].text


def test_a_reply_that_never_leaves_its_thought_ends_with_an_error(talk, model):
    model.always("<think>plan")
    chat = talk()
    chat.say("Hello")
    assert chat.texts == ["Hello"]
    assert chat.info["error"]
    assert "plan" not in str(chat.info)


class TestFailure:
    def test_it_shows_its_cause_and_is_not_the_characters_words(self, talk, model):
        model.fail(401, "Bad key.")
        chat = talk()
        chat.say("Hello")
        assert "key" in chat.info["error"]
        assert chat.texts == ["Hello"]

        model.say("Evening.")
        chat.regenerate()
        assert (chat.texts, chat.info["error"]) == (["Hello", "Evening."], None)
        assert model.requests[-1].messages == model.requests[0].messages

    def test_a_stream_that_breaks_stores_nothing(self, talk, model):
        model.say(Reply(["Half a ", Drop()]))
        chat = talk()
        chat.say("Hello")
        assert chat.texts == ["Hello"]
        assert chat.info["error"]

    def test_a_failed_regeneration_brings_the_old_reply_back(self, talk, model):
        model.say("First.")
        chat = talk()
        chat.say("Hello")
        model.fail(401)
        chat.regenerate(instruction="Be brief.")
        assert chat.texts == ["Hello", "First."]

        model.say("Second.")
        chat.regenerate()
        assert chat.texts == ["Hello", "Second."]
        assert "Be brief." in model.requests[-1].text

    def test_continuing_after_a_failed_continue_sends_the_message_once(self, talk, model):
        model.say(Reply("The door was", finish="length"))
        chat = talk()
        chat.say("Hello")
        model.fail(401)
        chat.do("post", "/continue")
        model.say("ajar.")
        chat.do("post", "/continue")
        assert model.requests[-1].text.count("The door was") == 1
        assert chat.texts == ["Hello", "The door was ajar."]


class TestStop:
    def stop_after(self, chat, model, shown, socket):
        gate = model.hold(shown, " and never this.")
        chat.send("Hello")
        gate.wait()
        socket(chat).until("draft")
        chat.do("post", "/stop")
        model.wait_for_hang_up()

    def test_it_keeps_what_was_shown(self, talk, model, socket):
        chat = talk()
        self.stop_after(chat, model, "Once upon a time", socket)
        assert chat.texts == ["Hello", "Once upon a time"]

    def test_it_keeps_no_half_of_what_a_rule_hides(self, talk, model, ming, socket):
        rule = {"search": r"\[secret\][\s\S]*?\[/secret\]", "replace": ""}
        chat = talk(settings=[make_setting(ming, rules=[rule])])
        self.stop_after(chat, model, "She smiles. [secret]The key is under", socket)
        assert chat.texts == ["Hello", "She smiles."]

    def test_before_any_text_the_old_variant_stays(self, talk, model):
        model.say("One.", "Two.")
        chat = talk()
        chat.say("Hello")
        chat.regenerate()
        gate = model.hold()
        chat.call("post", "/regenerate")
        gate.wait()
        chat.do("post", "/stop")
        assert chat.texts == ["Hello", "Two."]
        assert chat.variants == {"index": 1, "count": 2}

    def test_a_reply_that_has_not_begun_never_does(self, talk, model, site):
        chat = talk()
        site.pause()
        chat.send("Hello")
        chat.call("post", "/stop")
        assert not Turn.objects.unfinished().exists()
        assert chat.info["busy"] is False


@pytest.mark.parametrize(
    ("text", "code"), [("x" * (MESSAGE_LIMIT + 1), "message.too-long"), (" \n", "message.empty")]
)
def test_a_message_that_cannot_be_sent_is_refused_with_its_cause(talk, text, code):
    answer = talk().call("post", "/messages", {"text": text}, status=422)
    assert [(each["code"], each["path"]) for each in answer["problems"]] == [(code, "text")]
    assert not Entry.objects.exists()


def test_text_that_no_database_can_hold_is_mended(talk):
    chat = talk()
    chat.say("a\0b\ud83d")
    assert chat.texts[0] == "a\ufffdb\ufffd"


def test_my_reply_is_drafted_from_what_i_can_read(talk, model, ming):
    setting = make_setting(
        ming, rules=[{"search": "KEY", "replace": "", "targetChannels": ["user"]}]
    )
    chat = talk(greetings=["Lost? KEY"], settings=[setting])
    model.say("ming: A little.", purpose="assistant")
    assert chat.call("post", "/suggestion", {"hint": "shy"}) == {"text": "A little."}
    prompt = model.requests[-1].text
    assert ("Lost?" in prompt, "shy" in prompt) == (True, True)
    assert ("KEY" in prompt, "lighthouse" in prompt) == (False, False)
    assert len(chat.texts) == 1
