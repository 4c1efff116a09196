"""The page's socket, through a real client."""

from datetime import UTC, datetime

import pytest
from django.db.models import F
from websockets.exceptions import ConnectionClosed, InvalidStatus

from sessions.models import Session
from sessions.posting import MESSAGE_LIMIT
from tests.chatting import make_persona, make_setting
from tests.llm.script import Gate, Reply

SLEEPS_AT_ELEVEN = "---\nname: Isolde\nrhythm: {sleep: 23:00-07:00}\n---\nYou keep a lighthouse."


def test_a_reply_streams_to_both_tabs(talk, model, socket):
    gate, chat = model.hold("*Eve*", "ning."), talk()
    sender, other = socket(chat), socket(chat)
    sender.send(type="send", text="Hello", client_id="a")
    assert sender.until("sent")["client_id"] == "a"
    for tab in (sender, other):
        assert tab.until("draft")["html"] == "<p><em>Eve</em></p>"
    gate.release()
    for tab in (sender, other):
        tab.until("changes", lambda frame: not frame["chat"]["busy"])
        assert tab.shown == ["<p>Hello</p>", "<p><em>Eve</em>ning.</p>"]


def test_a_reply_finishes_with_the_tab_closed_and_a_reconnect_catches_up(talk, model, socket):
    gate, chat = model.hold("Eve", "ning."), talk()
    tab = socket(chat)
    tab.send(type="send", text="Hello", client_id="a")
    tab.until("changes", lambda frame: frame.get("items"))
    gate.wait()
    tab.close()
    gate.release()
    chat.wait()
    assert socket(chat, revision=tab.revision).shown == ["<p>Evening.</p>"]


def test_edits_and_rewinds_reach_a_page_that_was_away(talk, model, socket):
    model.say("One.", "Two.")
    chat = talk()
    first = chat.say("A")
    chat.say("B")
    tab = socket(chat)
    tab.close()
    chat.do("post", f"/messages/{first}/rewind")
    chat.do("patch", f"/messages/{first}", {"text": "Z"})
    back = socket(chat, revision=tab.revision, items=tab.items)
    assert back.shown == ["<p>Z</p>"]


@pytest.mark.parametrize("cut", range(1, len("<think>plan</think>Evening."), 3))
def test_a_thought_never_shows_wherever_the_stream_is_cut(talk, model, socket, cut):
    written = "<think>plan</think>Evening."
    model.say(Reply([written[:cut], 0.06, written[cut:]]))
    chat = talk()
    tab = socket(chat)
    chat.say("Hello")
    tab.until("changes", lambda frame: len(tab.shown) == 2)
    drafts = [frame["html"][3:-4] for frame in tab.frames if frame["type"] == "draft"]
    assert all("Evening.".startswith(text) for text in drafts)
    assert tab.shown[-1] == "<p>Evening.</p>"


def test_neither_hidden_text_nor_hidden_fields_reach_the_browser(
    talk, model, socket, stranger, ming, client
):
    plot = {"id": "plot", "displayName": "Plot", "type": "text", "visibility": "hidden"}
    rule = {"search": r"\[plot (\w+)\]", "replace": "{{set plot = Match1}}"}
    setting = make_setting(stranger, fields=[plot], rules=[rule])
    chat = talk(make_persona(stranger, settings=[setting], visibility="public"))
    gate = Gate()
    model.say(Reply(["Tea? [plot poi", gate, "son] Sugar?"]))
    tab = socket(chat)
    chat.send("Hello")
    tab.until("draft")
    gate.release()
    tab.until("changes", lambda frame: len(tab.shown) == 2)

    client.force_login(ming)
    pages = [client.get(chat.url).text, client.get(f"{chat.url}panel/").text]
    assert chat.session.state["values"] == {"plot": "poison"}
    assert "poi" not in str([tab.frames, chat.info, chat.messages])
    assert not any("poison" in page for page in pages)


def test_a_changed_rule_redraws_the_open_page(talk, socket, ming):
    setting = make_setting(ming, rules=[{"search": "rain", "replace": "snow"}])
    chat = talk(settings=[setting], greetings=["rain"])
    tab = socket(chat)
    setting.document["regexEntries"][0]["replace"] = "hail"
    setting.save()
    tab.send(type="sync", watching=True)
    tab.until("changes")
    assert tab.shown == ["<p>hail</p>"]


def test_an_idle_page_is_told_that_it_is_current_only_while_it_is(talk, socket):
    chat = talk()
    tab = socket(chat)
    tab.send(type="sync")
    tab.until("current")
    # As if the event had been lost.
    Session.objects.update(title="Renamed", revision=F("revision") + 1)
    tab.send(type="sync")
    assert tab.until("changes")["chat"]["title"] == "Renamed"


def test_an_idle_page_learns_of_bedtime(talk, socket, time_machine):
    time_machine.move_to(datetime(2027, 3, 1, 22, 58, tzinfo=UTC))
    tab = socket(talk(source=SLEEPS_AT_ELEVEN))
    time_machine.shift(60)
    tab.send(type="sync")
    tab.until("current")
    time_machine.shift(120)
    tab.send(type="sync")
    assert tab.until("changes")["chat"]["mood"] == "Asleep until 07:00"


def test_a_rule_for_the_newest_message_lets_go_of_it_when_another_comes(talk, socket, ming, model):
    rule = {"search": "!", "replace": " (new)", "maxDepth": 0, "targetChannels": ["user"]}
    chat = talk(settings=[make_setting(ming, rules=[rule])], greetings=["Hi!"])
    tab = socket(chat)
    assert tab.shown == ["<p>Hi (new)</p>"]
    model.say("Bye!")
    chat.say("Hello")
    tab.until("changes", lambda frame: len(tab.shown) == 3)
    assert tab.shown == ["<p>Hi!</p>", "<p>Hello</p>", "<p>Bye (new)</p>"]


def test_bad_frames_are_refused_and_the_socket_stays_open(talk, socket):
    tab = socket(talk())
    for frame in ("not json", "[]", '{"type": "send"}', '{"type": "send", "text": 5}'):
        tab.connection.send(frame)
        assert tab.until("refused")["message"]
    tab.send(type="send", text="x" * (MESSAGE_LIMIT + 1), client_id="long")
    refusal = tab.until("refused")
    assert (refusal["client_id"], str(MESSAGE_LIMIT) in refusal["message"]) == ("long", True)


def test_only_members_on_our_own_pages_get_in(talk, socket, stranger):
    chat = talk()
    with pytest.raises(ConnectionClosed) as closed:
        socket(chat.as_user(stranger))
    assert closed.value.rcvd.code == 4404
    with pytest.raises(InvalidStatus):
        socket(chat, origin="http://127.0.0.1:1")


def test_deleting_a_chat_closes_its_sockets(talk, socket):
    chat = talk()
    tab = socket(chat)
    chat.call("delete")
    with pytest.raises(ConnectionClosed):
        tab.until("nothing")


def test_a_reply_is_unread_until_somebody_has_it_in_view(talk, socket, client, ming):
    client.force_login(ming)
    chat = talk(greetings=["Hello."])
    assert 'class="unread"' not in client.get("/chats/").text
    chat.say("Hello")
    assert 'class="unread"' in client.get("/chats/").text
    tab = socket(chat)
    tab.send(type="sync", watching=True)
    tab.until("changes")
    assert 'class="unread"' not in client.get("/chats/").text
