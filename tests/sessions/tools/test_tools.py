import asyncio
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from characters.knowledge.models import KnowledgeBase, KnowledgeEntry
from characters.knowledge.writing import save_entries
from sessions.models import Entry
from sessions.stage import Stage
from sessions.tools import builtin, steps, tasks
from sessions.tools.models import Errand
from sessions.tools.tool import Caller, ToolFailed
from sessions.tools.tool import Tool as Offered
from sessions.turns.plugins import Plugin
from tests.llm.fake import Reply, Tool
from tests.sessions.context.stories import (
    AT_ONCE,
    CHARACTER,
    Actor,
    every_engine,
    numbered,
    scene_for,
)
from tests.waiting import wait_until

rung = []


def ring(caller, length: int = 4):
    """Ring the bell."""
    rung.append(length)
    return "".join(f"{number:09} " for number in range(length // 10)) or "Ding"


def crack(caller):
    """Always breaks."""
    raise RuntimeError("the clapper's secret")


async def hang(caller, arguments):
    rung.append("hang")
    await asyncio.Event().wait()


class Belfry(Plugin):
    name = "belfry"

    def before_generate(self, play):
        play.tools += [Offered.of(ring), Offered.of(crack), Offered("hang", "", {}, hang)]


@pytest.fixture
def belfry(settings):
    rung.clear()
    settings.RPSTUDIO_PLUGINS = [*settings.RPSTUDIO_PLUGINS, f"{__name__}.Belfry"]


def offered(request):
    return [tool["function"]["name"] for tool in request.body.get("tools", ())]


@pytest.mark.parametrize(
    ("notation", "low", "high"), [("d20", 1, 20), ("2D6 + 3", 5, 15), ("-d4-1", -5, -2)]
)
def test_dice_stay_within_their_faces(notation, low, high):
    builtin.dice.source.seed(1)
    totals = {int(builtin.roll_dice(None, notation).split()[-1]) for _ in range(600)}
    assert totals == set(range(low, high + 1))


@pytest.mark.parametrize("notation", ["", "d0", "0d6", "101d6", "2d", "d6+", "six"])
def test_dice_that_make_no_sense_are_refused(notation):
    with pytest.raises(ToolFailed):
        builtin.roll_dice(None, notation)


@every_engine
def test_a_call_reaches_the_tool_and_its_result_the_model(talk, model, engine):
    chat, actor = talk(source=CHARACTER, scene=scene_for(engine)), Actor(model, engine)
    actor.calls("roll_dice", {"notation": "3d1+4"})
    actor.says("Seven.")
    chat.say("Roll for me")
    assert "= 7" in actor.prompt
    assert actor.prompt.count("is talking to you") == 1
    assert chat.texts == ["Roll for me", "Seven."]


def test_no_thought_shows_and_no_word_is_lost_around_a_call(talk, model):
    chat = talk(source=CHARACTER, scene=scene_for())
    model.call("roll_dice", text="<think>Best roll.</think><message>One moment.</message>")
    model.say(Reply("<think>Lucky.<message>You win.</message>"))
    chat.say("Roll")
    assert chat.texts == ["Roll", "One moment.", "You win."]
    assert chat.session.traces.get().data["thoughts"] == ["Best roll.", "Lucky."]
    chat.say("Good")
    assert model.requests[-1].text.count("One moment.") == 1


def test_reasoning_goes_back_with_its_call_on_later_turns(talk, model):
    chat = talk(scene=scene_for())
    model.call("roll_dice", thought="Dice.", tool_quirks=("signed",))
    chat.say("Roll")
    chat.say("Again")
    assert chat.texts == ["Roll", "All right.", "Again", "All right."]
    assert any("tool_calls" in message for message in model.requests[-1].messages)


def test_whatever_goes_wrong_with_a_call_is_told_to_the_model(talk, model, belfry, monkeypatch):
    monkeypatch.setattr(steps, "SECONDS_PER_CALL", 1)
    chat = talk(scene=scene_for())
    calls = [Tool("fly"), Tool("ring", "[1"), Tool("ring", {"length": "\0"}), Tool("crack")]
    model.say(Reply(tools=[*calls, Tool("hang")]))
    chat.say("Go")
    told = [each["content"] for each in model.requests[-1].messages if each["role"] == "tool"]
    starts = ["There is no tool", "The arguments must", "length: ", "The tool broke", "No answer"]
    assert [text[: len(start)] for text, start in zip(told, starts, strict=True)] == starts
    assert "clapper" not in model.requests[-1].text
    assert chat.texts[-1] == "All right."


def test_steps_are_bounded(talk, model, belfry):
    chat = talk(scene=scene_for(more={"maxSteps": 3}))
    model.always(lambda asked: Reply("" if offered(asked) else "Enough.", tools=[Tool("ring")]))
    chat.say("Go")
    assert (len(model.requests), len(rung), chat.texts[-1]) == (3, 2, "Enough.")


@every_engine
def test_a_resumed_turn_repeats_no_step(site, talk, model, belfry, engine):
    chat, actor = talk(scene=scene_for(engine)), Actor(model, engine)
    actor.calls("ring")
    actor.calls("hang")
    chat.send("Go")
    wait_until(lambda: "hang" in rung)
    site.pause()
    site.resume()
    chat.wait()
    assert rung == [4, "hang"]
    assert [actor.prompt.count(text) for text in ("Ding", steps.INTERRUPTED)] == [1, 1]
    assert chat.texts == ["Go", "All right."]


@every_engine
def test_a_regenerated_reply_leaves_no_step_behind(talk, model, belfry, engine):
    chat, actor = talk(scene=scene_for(engine)), Actor(model, engine)
    actor.calls("ring")
    chat.say("Go")
    chat.regenerate()
    chat.say("And?")
    assert "Ding" not in actor.prompt


def test_a_cut_never_parts_a_call_from_its_result(talk, model, belfry):
    chat = talk(scene=scene_for(maxTokens=1100))
    for number in range(8):
        model.call("ring", {"length": 300 + 70 * number})
        chat.say(numbered(number, 90))
    last = model.asked("reply")[-1]
    assert "Line 0000" not in last.text
    for request in model.asked("reply"):
        assert "[Tool result" not in request.text
        assert "gave no result" not in request.text


def test_a_long_result_is_read_a_page_at_a_time(talk, model, belfry):
    def read_on(request):
        reference, offset = re.search(r'reference "(.+)", offset (\d+)', request.last).groups()
        return Reply(tools=[Tool("read", {"reference": reference, "offset": int(offset)})])

    chat = talk(scene=scene_for())
    model.call("ring", {"length": 9000})
    model.say(read_on, read_on)
    chat.say("Go")
    assert re.findall(r"\d{9}", model.requests[-1].text) == [f"{n:09}" for n in range(900)]


def test_in_search_mode_a_tool_is_offered_once_it_is_found(talk, model):
    chat = talk(scene=scene_for(mode="search"))
    model.call("find_tools", {"query": "roll a die"})
    model.call("roll_dice", {"notation": "d1"})
    chat.say("Roll")
    first, second, third = model.requests
    assert offered(first) == ["find_tools"]
    assert second.last.startswith("roll_dice:")
    assert "roll_dice" in offered(second)
    assert third.last.endswith("= 1")


def test_knowledge_gives_even_a_card_a_tool(talk, model, ming):
    base = KnowledgeBase.objects.create(owner=ming, name="Almanac")
    save_entries(
        base, [KnowledgeEntry(base=base, title="Tides", text="Spring tides flood the causeway.")]
    )
    chat = talk()
    chat.session.seats.get().persona.knowledge_mounts.create(base=base)
    model.call("delegate", {"task": "Look it up."}, purpose="reply")
    model.call("search_knowledge", {"query": "causeway"}, purpose="delegate")
    chat.say("Hello")
    assert "Spring tides flood" in model.wait_for(2, "delegate").last


def test_which_tools_are_offered_by_default(talk, model):
    for options, tools in [
        ({}, []),
        ({"source": CHARACTER}, ["delegate"]),
        ({"source": CHARACTER, "scene": scene_for(mode="off")}, []),
    ]:
        talk(**options).say("Hello")
        assert offered(model.asked("reply")[-1]) == tools


def test_what_is_remembered_by_tool_stands_and_falls_with_the_reply(talk, model):
    chat = talk(source=CHARACTER, scene=AT_ONCE | {"memory": {"update": "tool"}})
    model.call("remember", {"impression": "Afraid of gulls."})
    chat.say("Gulls scare me")
    assert offered(model.requests[0]) == ["remember", "recall", "delegate"]
    other = talk(chat.session.seats.get().persona, scene=AT_ONCE | {"memory": {"update": "tool"}})
    other.say("Hello")
    assert "Afraid of gulls." in model.requests[-1].text
    chat.regenerate()
    other.say("Hello again")
    assert "Afraid of gulls." not in model.requests[-1].text


@pytest.fixture
def delegating(talk, model):
    chat = talk(source=CHARACTER, scene=scene_for(mode="delegate"))
    model.call("delegate", {"task": "Roll 5d1."}, purpose="reply")
    model.say("One moment.", purpose="reply")
    model.call("roll_dice", {"notation": "5d1"}, purpose="delegate")
    return chat


def test_the_assistant_works_in_the_background_and_its_report_wakes_the_character(
    delegating, model
):
    gate = model.hold("It came ", "to five.", purpose="delegate")
    delegating.send("Roll for me")
    gate.wait()
    assert (delegating.texts[-1], delegating.info["busy"]) == ("One moment.", False)
    assert "= 5" in model.requests[-1].last
    model.call("delegate", {"task": "And again."}, purpose="reply")
    model.say("Five!", purpose="reply")
    gate.release()
    wait_until(lambda: delegating.texts[-1] == "Five!")
    delegating.wait()
    assert "It came to five." in model.requests[-1].text
    assert "= 5" not in model.requests[-1].text
    assert len(model.asked("delegate")) == 2
    assert not Errand.objects.exists()


def test_an_errand_that_was_taken_back_reports_nothing(delegating, model):
    gate = model.hold("It came ", "to five.", purpose="delegate")
    delegating.send("Roll for me")
    gate.wait()
    delegating.call("post", "/regenerate", {})
    gate.release()
    delegating.wait()
    assert delegating.texts == ["Roll for me", "All right."]
    assert not delegating.session.entries.filter(text__contains="to five").exists()


def test_an_errand_outlives_its_worker_and_repeats_no_step(delegating, model):
    gate = model.hold(purpose="delegate")
    delegating.send("Roll for me")
    gate.wait()
    model.say("It came to five.", purpose="delegate")
    Errand.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    tasks.resume_errands()
    wait_until(lambda: len(delegating.texts) == 3)
    gate.release()
    delegating.wait()
    results = delegating.session.entries.filter(kind=Entry.Kind.TOOL_RESULT).order_by("seq")
    assert [each.data["name"] for each in results] == ["delegate", "roll_dice", "delegate"]
    assert len(delegating.texts) == 3


def test_the_character_hears_when_its_assistant_fails(delegating, model):
    model.fail(500, purpose="delegate")
    delegating.say("Roll for me")
    wait_until(lambda: len(delegating.texts) == 3)
    assert "It could not be done." in model.asked("reply")[-1].text


def test_only_an_assistant_reads_on_in_its_own_results(talk, model):
    chat = talk(source=CHARACTER, scene=scene_for(mode="delegate"))
    model.call("delegate", {"task": "Roll"}, purpose="reply")
    model.say(Reply(tools=[Tool("roll_dice", {"notation": "3d1"})]), "Three.", purpose="delegate")
    chat.say("Roll")
    wait_until(lambda: len(chat.texts) == 3)
    chat.wait()
    stage = Stage.load(chat.id)
    calls = stage.session.entries.filter(kind="tool_call").order_by("seq")
    character, assistant = (Caller(stage, stage.cast[0], stage.host, call) for call in calls)
    reference = f"result:{assistant.call.seq + 1}"
    assert builtin.read(assistant, reference) == "3d1: [1, 1, 1] = 3"
    with pytest.raises(ToolFailed):
        builtin.read(character, reference)
