import json
import re
from itertools import pairwise

import pytest

from characters.core.output import Protocol, parse_reply
from sessions.context.narrative.answers import draft_of
from tests.llm.script import OVERFLOWS
from tests.sessions.context.stories import (
    CHARACTER,
    Actor,
    events_of,
    fill,
    narration,
    numbered,
    scene_for,
)


def new_events(request):
    block = re.search(r"(?s)<new_events>\n(.*)</new_events>", request.last)
    return re.findall(r">([^<\n]+)</", block[1]) if block else []


def script_in(request):
    return "\n".join(re.findall(r"(?s)<script>(.*?)</script>", request.last))


@pytest.fixture
def actor(model):
    acting = Actor(model, "narrative")
    retell = lambda request: narration(script=" ".join(new_events(request)))  # noqa: E731
    model.always(retell, purpose="narrator")
    return acting


@pytest.fixture
def chat(talk, actor):
    return talk(source=CHARACTER, scene=scene_for("narrative", recentEntries=2))


def test_every_input_is_claimed_exactly_once(chat, model, actor):
    chat.say("One")
    actor.calls("roll_dice")
    chat.say("Two")
    chat.regenerate()
    actor.calls("roll_dice")
    chat.say("Three")
    events = events_of(chat)
    claims = [each for each in events if each["type"] == "ishiki.narrative"]
    inputs = [each["id"] for each in events if each["type"] in ("message", "tool_result")]
    # The last reply is taken in by the next narration, and causes none of its own.
    assert [claimed for each in claims for claimed in each["inputEntryIds"]] == inputs[:-1]
    origins = [each["id"] for each in events if each.get("marker") == "ishiki.narrative"]
    assert [each["originMessageId"] for each in claims] == origins
    purposes = [request.purpose for request in model.requests[-4:]]
    assert purposes == ["narrator", "decoder", "narrator", "replyer"]


def test_each_stage_has_its_own_instructions_and_model(talk, model, other_model, actor):
    from rpstudio.llm.models import ChatModel, Provider

    provider = Provider.objects.create(name="Other", address=other_model.url)
    for name in ("hands", "voice"):
        ChatModel.objects.create(name=name, provider=provider, model_id=name)
    stages = {"decoderModel": "hands", "replyModel": "voice"}
    stages |= {
        f"{name}Instructions": f"Mind, {name}!" for name in ("narrator", "decoder", "replyer")
    }
    chat = talk(scene=scene_for("narrative", more={"narrative": stages}))
    model.say(narration("action"), purpose="narrator")
    other_model.call("roll_dice")
    other_model.say({"messages": ["Done."]})
    chat.say("Roll")
    assert [each.body["model"] for each in other_model.requests] == ["hands", "voice"]
    for request in [*model.requests, *other_model.requests]:
        assert re.findall(r"Mind, (\w+)!", request.text) == [request.purpose]
        assert ("tools" in request.body) == (request.purpose == "decoder")
    assert chat.texts[-1] == "Done."


def test_the_narrator_may_stop(chat, model):
    model.say(narration("stop"), purpose="narrator")
    chat.say("One")
    assert (chat.texts, len(model.requests), chat.session.failure) == (["One"], 1, None)
    chat.say("Two")
    assert new_events(model.asked("narrator")[-1]) == ["Two"]


def test_the_replyer_sets_status_and_acts(talk, model, actor):
    header = "---\nelements: [poke]\nstatus: [{key: energy, initial: 50}]\n---\nA keeper."
    chat = talk(source=header, scene=scene_for("narrative"))
    extras = {"status": {"energy": "-5"}, "actions": [{"poke": "ming"}, {"dance": "now"}]}
    model.say({"messages": ["One.", "Two."], **extras}, purpose="replyer")
    chat.say("Hello")
    assert chat.texts == ["Hello", "One.", "Two."]
    assert chat.info["status"]["Isolde"]["energy"] == 45
    assert chat.session.entries.filter(kind="action").count() == 1


@pytest.mark.parametrize("bad", ["Once upon a time", '{"script": "No next."}', " "])
def test_invalid_json_gets_one_repair(chat, model, bad):
    model.say(bad, purpose="narrator")
    chat.say("One")
    assert chat.texts == ["One", "All right."]
    assert len(model.asked("narrator")) == 2


def test_and_no_second_one(chat, model):
    model.say("Hm", "Hm", purpose="replyer")
    chat.say("One")
    assert (len(model.asked("replyer")), chat.session.failure["cause"]) == (2, "not_json")
    chat.regenerate()
    assert new_events(model.asked("narrator")[-1]) == ["One"]


def test_the_script_is_shortened_before_the_new_events_and_without_them(talk, model, actor):
    chat = talk(scene=scene_for("narrative", maxTokens=200, recentEntries=0))
    for number in range(3):
        chat.say(numbered(number, 150))
    model.say({"script": "Long ago."}, purpose="narrator")
    chat.say("The newest")
    shortening, narrating = model.asked("narrator")[-2:]
    assert "Line 0000" in shortening.text
    assert "The newest" not in shortening.text
    assert "Long ago." in script_in(narrating)
    assert "Line 0000" not in narrating.text
    assert len(script_in(narrating)) < 340
    chat.say("And after")
    assert "Long ago." in script_in(model.asked("narrator")[-1])
    assert new_events(model.asked("narrator")[-1]) == ["All right.", "And after"]


def test_nothing_new_is_dropped_for_recent_entries(chat, model):
    fill(chat, map(str, range(20)))
    chat.say("Hello")
    assert new_events(model.requests[0]) == [*map(str, range(20)), "Hello"]
    chat.say("Again")
    assert model.asked("narrator")[-1].last.count("<event ") == 4


def test_each_prompt_carries_on_from_the_last_until_entries_leave(talk, model, actor):
    chat = talk(scene=scene_for("narrative", recentEntries=9))
    for number in range(12):
        chat.say(f"Word {number}")
    stories = [each.text.partition("</recent_events>")[0].rstrip() for each in model.requests]
    assert sum(not later.startswith(story) for story, later in pairwise(stories)) == 1
    counts = [story.count("<event ") for story in stories[::2]]
    assert counts == [0, 1, 3, 5, 7, 9, 11, 13, 15, 17, 9, 11]
    assert re.findall(r"\d+", script_in(model.requests[-1])) == [str(n) for n in range(12)]


def test_an_edited_message_is_narrated_again(chat, model, actor):
    chat.say("Before")
    edited = chat.say("The key is brass")
    chat.say("After")
    chat.do("patch", f"/messages/{edited}", {"text": "The key is glass"})
    chat.say("Well?")
    assert "brass" not in model.asked("narrator")[-1].text + actor.prompt
    told = script_in(actor.requests[-1])
    assert [told.count(word) for word in ("Before", "glass", "After")] == [1, 1, 1]


def test_a_reset_starts_a_new_script(chat, actor):
    for text in ("Before", "/reset", "After"):
        chat.say(text)
    assert "Before" not in actor.prompt


def test_a_prompt_that_is_too_long_shrinks(chat, model):
    fill(chat, map(numbered, range(60)))
    model.say(OVERFLOWS["openai"], purpose="narrator")
    chat.say("Hello")
    refused, taken = model.asked("narrator")
    assert taken.prompt_tokens < 0.7 * refused.prompt_tokens
    assert chat.texts[-1] == "All right."


def test_a_wrong_pairing_is_refused(talk):
    answer = talk().call("patch", "", {"scene": {"toolcall": {"engine": "narrative"}}}, status=422)
    assert "only together" in answer["detail"]


@pytest.mark.parametrize("kind", ["plain", "character"])
def test_a_draft_of_the_replyers_json_only_grows(kind):
    protocol, said = Protocol(kind), '灯台 "lit"\nnow 🌙'
    answer = json.dumps({"status": {"mood": "sly"}, "messages": [said]})
    drafts = [draft_of(answer[:end], protocol) for end in range(len(answer) + 1)]
    shown = ["".join(parse_reply(d, finished=False, protocol=protocol).bubbles) for d in drafts]
    assert all(said.startswith(each) for each in shown)
    assert shown[-1] == said
