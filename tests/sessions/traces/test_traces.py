import re
from html import unescape

import pytest
from django.utils.html import strip_tags

from characters.knowledge.models import KnowledgeBase
from sessions.models import Trace
from sessions.traces.core.reuse import Reuse, marks, reuse
from tests.chatting import make_persona, make_setting
from tests.sessions.context.stories import (
    AT_ONCE,
    CHARACTER,
    Actor,
    events_of,
    every_engine,
    fill,
    numbered,
    scene_for,
)
from tests.sessions.speaking.company import admit, troupe
from tests.waiting import wait_until


@pytest.fixture
def trace_of(client):
    def read(chat, status=200, **query):
        client.force_login(chat.user)
        answer = client.get(f"/chats/{chat.id}/trace/", query)
        assert answer.status_code == status
        return " ".join(unescape(strip_tags(answer.text.replace("</t", " </t"))).split())

    return read


def test_reuse_ends_at_the_first_character_that_differs():
    before = ["persona", "one", "noon"]
    assert reuse([*before, "two"], marks(before), {}) == Reuse(14, None)
    assert reuse(["persona", "one", "now"], marks(before), {2: "noon"}) == Reuse(12, 2, 2)
    assert reuse(["persona", "won", "noon"], marks(before), {}) == Reuse(7, 1)


def test_the_trace_tells_what_happened(talk, model, ming, trace_of):
    setting = make_setting(
        ming,
        fields=[{"id": "coins", "displayName": "Coins", "type": "number", "defaultValue": 20}],
        rules=[
            {"title": "Toll", "search": "toll", "replace": "{{set coins = coins - 3}}toll"},
            {"title": "Odd", "search": "Go", "replace": "{{set gems = 1}}Go", "sourceType": "user"},
        ],
        injections=[{"title": "Weather", "template": "It rains."}],
    )
    chat = talk(source=CHARACTER, settings=[setting], scene=scene_for())
    model.call("roll_dice", {"notation": "2d1"})
    model.say("<think>A <script>plan</think><message>Pay the toll.</message>")
    sent = chat.say("Go on")
    page = trace_of(chat)
    for told in ("A <script>plan", "2d1: [1, 1] = 2", "coins 20 17", "Weather 0 It rains.", "Toll"):
        assert told in page
    assert re.search("Odd .*failed .*gems", page)
    assert f"{model.requests[0].prompt_tokens} tokens by the provider's count" in page
    assert re.search(r"Persona \d+ tokens You keep a lighthouse", page)
    assert "gems" in trace_of(chat, message=sent)


@every_engine
def test_each_engine_is_traced(talk, model, trace_of, engine):
    chat, actor = talk(scene=scene_for(engine)), Actor(model, engine)
    chat.say("One")
    actor.calls("roll_dice")
    chat.say("Two")
    assert re.search("roll_dice .* repeats the start of the last prompt", trace_of(chat))
    assert "roll_dice {}" not in trace_of(chat, message=chat.messages[1]["id"])


def test_the_trace_tells_what_followed_in_the_background(talk, model, trace_of):
    chat = talk(source=CHARACTER, scene=AT_ONCE)
    model.call("delegate", {"task": "Roll 5d1."}, purpose="reply")
    model.say("One moment.<poke/>", purpose="reply")
    model.call("roll_dice", {"notation": "5d1"}, purpose="delegate")
    model.always({"memory": "A game of dice."}, purpose="memory")
    chat.say("Roll for me")
    wait_until(lambda: len(chat.texts) == 3)
    chat.wait()
    page = trace_of(chat, message=chat.messages[1]["id"])
    assert "The action “poke” was ignored" in page
    assert "What was said One moment." in page
    assert re.search("assistant's tool calls roll_dice .* = 5", page)
    assert "memory A game of dice." in page
    assert "Passes on a report" in trace_of(chat)


def test_the_meter_names_the_text_that_broke_the_cache(talk, model, trace_of):
    chat = talk(source="You keep a lighthouse. Its lamp is red.")
    fill(chat, map(numbered, range(60)))
    chat.say("One")
    chat.say("Two")
    assert re.search(r"99\.\d% repeats", trace_of(chat))
    preset = chat.session.seats.get().persona.preset
    preset.source = "You keep a lighthouse. Its lamp is green."
    preset.save()
    chat.say("Three")
    broke = r"0\.\d% repeats.* is in Persona\. Last time.*is red\. This time.*is green\. If"
    assert re.search(broke, trace_of(chat))


def test_the_meter_blames_an_injection_that_moves(talk, ming, trace_of):
    lore = {"title": "Weather", "template": "It rains.", "depth": 1}
    chat = talk(settings=[make_setting(ming, injections=[lore])])
    chat.say("One")
    chat.say("Two")
    assert "The first difference is in Injection. Weather" in trace_of(chat)


def test_a_failed_turn_and_the_director_are_traced(talk, model, ming, trace_of):
    chat = talk()
    model.fail(400, "No such thing as a lamp.")
    chat.say("Hello")
    assert "No such thing as a lamp." in trace_of(chat)
    group = talk(troupe(ming, "Ada", speaker_mode="director"))
    model.say({"speakers": []}, purpose="director")
    group.say("Hello")
    assert "Prompt: Director" in trace_of(group)


def test_there_is_no_trace_of_what_a_person_may_not_read(talk, model, ming, stranger, trace_of):
    foreign = talk(make_persona(stranger, visibility="public"))
    borrowing = talk(settings=[make_setting(stranger)])
    learned = make_persona(stranger, visibility="public", allow_reuse=True)
    learned.knowledge_mounts.create(base=KnowledgeBase.objects.create(owner=stranger))
    for chat in (foreign, borrowing, talk(learned)):
        model.say("<think>A plan</think>Evening.")
        chat.say("Hello")
        trace_of(chat, 403)
        assert [each["text"] for each in events_of(chat)] == ["Hello", "Evening."]
    assert not Trace.objects.exists()


def test_the_trace_closes_when_others_join(talk, ming, stranger, trace_of):
    chat = talk()
    chat.say("Hello")
    trace_of(chat.as_user(stranger), 404)
    chat.as_user(stranger).call("get", "/events.jsonl", status=404)
    admit(ming, chat.id, stranger)
    trace_of(chat, 403)


def test_the_creators_export_has_the_whole_story(talk, model):
    chat = talk(scene=scene_for())
    model.call("roll_dice")
    model.say("<think>A plan</think>灯台")
    chat.say("Hello")
    events = events_of(chat)
    kinds = ["message", "tool_call", "tool_result", "thought", "message"]
    assert [each["type"] for each in events] == kinds
    assert events[-1]["text"] == "灯台"


@pytest.mark.parametrize(("engine", "purpose"), [("standard", "reply"), ("narrative", "narrator")])
def test_the_raw_stream_reaches_the_creator(talk, model, socket, engine, purpose):
    chat = talk(scene=scene_for(engine) | {"debugStream": True})
    tab = socket(chat)
    gate = model.hold("<think>A plan", "</think>Evening.", purpose=purpose)
    chat.send("Hello")
    raw = tab.until("stream", lambda frame: "A plan" in frame["text"])["text"]
    assert ("ishiki.narrative" in raw) == (engine == "narrative")
    gate.release()
    chat.wait()
