"""Memory is written from the newest part of a long imported chat, and the report says so."""

import pytest

from sessions.status import excerpts, reviewing
from sessions.status.models import Review
from tests.chatting import Chat, make_persona
from tests.sessions.status.characters import FORGETFUL, make_wren
from tests.transfer.making import bring, jsonl, line


@pytest.fixture(autouse=True)
def short_backlog(monkeypatch):
    monkeypatch.setitem(excerpts.MOST_MESSAGES, Review.Kind.MEMORY, 4)


def told(user, persona, *texts, **header):
    made = bring(user, jsonl(*map(line, texts), **header), "chat.jsonl", persona_id=persona.pk)
    notes = [each["message"] for each in made["problems"] if each["code"] == "approximated.memory"]
    return made["session_id"], " ".join(notes)


def test_the_report_says_how_much_is_read(site, model, ming):
    model.always({}, purpose="memory")
    session_id, note = told(ming, make_wren(ming), "ONE", "TWO", "SIX", "TEN", "END")
    assert "Wren" in note
    assert "newest 4 messages" in note
    assert not model.requests
    Chat(site, ming, session_id).say("Hello")
    [asked] = model.asked("memory")
    assert ("ONE" in asked.text, "END" in asked.text) == (False, True)


def test_long_messages_shorten_it(model, ming, monkeypatch):
    monkeypatch.setattr(reviewing, "MOST_CHARACTERS", 10)
    assert "newest 2 messages" in told(ming, make_wren(ming), *["x" * 25] * 3)[1]


def test_nothing_is_said_where_nothing_is_passed_over(model, ming):
    restored = {"chat_metadata": {"rpstudio": {"status": {"Wren": {"memory": "A picnic."}}}}}
    assert not told(ming, make_wren(ming), *"abcd")[1]
    assert not told(ming, make_wren(ming), *"abcde", **restored)[1]
    assert not told(ming, make_wren(ming, scene=FORGETFUL), *"abcdef")[1]
    assert not told(ming, make_persona(ming, name="Wren"), *"abcdefg")[1]
