"""A lifelike character's turn from end to end, and the manual's examples and questions."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
import time_machine

from characters.core.presets import parse_preset
from sessions.access import visit
from sessions.memory.notes import Recollection
from sessions.models import Entry, Trace
from sessions.rooms.cast import bring_in
from sessions.status.models import Cell
from tests.chatting import make_persona
from tests.llm.fake import Gate, Reply
from tests.sessions.status.characters import BRISK, make_wren, noting, prompt, saying, status
from tests.waiting import wait_until

DOCS = Path(__file__).parents[2] / "docs"
SLOW = {"typingMinMs": 60_000, "typingMaxMs": 60_000}


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)[1]


def actions():
    shown = Entry.objects.shown().filter(kind=Entry.Kind.ACTION).order_by("seq")
    return [(entry.data["action"], entry.data["value"]) for entry in shown]


def drafts(tab):
    return [re.sub("<.*?>", "", frame["html"]) for frame in tab.frames if frame["type"] == "draft"]


@pytest.mark.parametrize("page", ["character.md", "zh/character.md"])
def test_the_manuals_preset_plays_the_manuals_reply(talk, model, ming, page):
    source = example(page, "markdown")
    assert not parse_preset(source).warnings
    chat = talk(make_persona(ming, source, scene=BRISK))
    model.say(example(page, "xml"))
    model.say(noting(trust="+2"), purpose="judge")
    chat.say("Any rye left?")

    assert len(chat.texts) == 3
    assert actions() == [("poke", "ming"), ("react", "🥖")]
    [values] = chat.info["status"].values()
    assert (round(values["energy"]), values["trust"], values["weary"]) == (65, 22, 0)
    assert chat.session.turns.unfinished().get().kind == "later"


def test_the_manuals_plugin_runs_and_can_be_switched_off(
    talk, model, settings, tmp_path, monkeypatch
):
    (tmp_path / "house_rules.py").write_text(example("plugins.md", "python"))
    monkeypatch.syspath_prepend(tmp_path)
    named = re.search(r"RPSTUDIO_PLUGINS=(\S+)", example("plugins.md", "sh"))[1]
    settings.RPSTUDIO_PLUGINS = [*settings.RPSTUDIO_PLUGINS, named]
    model.always("Ahoy!!!")

    chat = talk()
    chat.say("(ooc) back in five")
    chat.say("Hello")
    assert chat.texts == ["(ooc) back in five", "Hello", "Ahoy."]
    assert "The tide is" in model.requests[-1].last

    chat.do("patch", "", {"scene": json.loads(example("plugins.md", "json"))})
    chat.say("(ooc) hello")
    assert chat.texts[-1] == "Ahoy!!!"
    assert "The tide is" not in prompt(model)


# Output


def test_only_declared_actions_happen(talk, model, ming):
    persona = make_wren(ming, header="elements: [sticker, react]")
    persona.pictures.create(name="Blush", image="pictures/blush.png")
    model.say('Hi<sticker name="blush"/><sticker name="rage"/><poke/><react emoji="<b>no"/>')
    talk(persona).say("Hello")
    assert actions() == [("sticker", "Blush")]
    assert {"action": "poke"} in [each["blanks"] for each in Trace.objects.get().data["warnings"]]

    model.say('Hi<sticker name="blush"/>')
    talk(persona, scene={"actions": False}).say("Hello")
    assert len(actions()) == 1


@pytest.mark.parametrize("reply", ["<silent/>", "SKIP", "<think>no</think>SKIP (nothing to add)"])
def test_silence_is_no_failure(talk, model, ming, reply):
    model.say(reply)
    chat = talk(make_wren(ming))
    chat.say("Hello")
    assert (chat.texts, chat.info["error"]) == (["Hello"], None)


@pytest.mark.parametrize("think", ["tag", "native", "off"])
def test_thoughts_reach_the_trace_and_nothing_else(talk, model, ming, think):
    model.say(
        Reply(
            "<message>Hi</message>",
            thought="PLAN",
            thought_in="tags" if think == "tag" else "reasoning",
        )
    )
    chat = talk(make_wren(ming, header=f"think: {think}"))
    chat.say("Hello")
    chat.say("Well?")
    assert chat.texts[1] == "Hi"
    assert ("<think></think>" in prompt(model)) == (think == "tag")
    assert "PLAN" not in prompt(model) + model.asked("memory")[0].text
    assert Trace.objects.earliest("pk").data["thoughts"] == ["PLAN"]


@pytest.mark.parametrize(
    ("interruption", "texts"),
    [("hush", ["one", "hush"]), ("And?", ["one", "two", "And?", "All right."])],
)
def test_bubbles_still_being_typed_give_way_to_a_mute_and_precede_a_message(
    talk, model, ming, interruption, texts
):
    model.say("<message>one</message><message>two</message>")
    chat = talk(make_wren(ming, header="mute: [hush]", scene=SLOW))
    chat.send("Hello")
    wait_until(lambda: chat.texts == ["Hello", "one"])
    assert chat.info["busy"]
    chat.say(interruption)
    assert chat.texts[1:] == texts


def test_the_notice_is_for_one_turn_and_tells_of_being_woken(talk, model, ming):
    ming.time_zone = "Asia/Tokyo"
    ming.save()
    chat = talk(make_wren(ming, header='rhythm: {sleep: "23:00-07:30"}'))
    with time_machine.travel(datetime(2027, 3, 1, 17, tzinfo=UTC)) as clock:
        chat.say("Awake?")
        assert "2027-03-02 02:00" in prompt(model)
        assert "just been woken" in prompt(model)
        clock.move_to(datetime(2027, 3, 2, 3, tzinfo=UTC))
        chat.say("And now?")
    assert "woken" not in prompt(model)
    assert prompt(model).count("It is Tuesday") == 1


# Streaming


def test_a_draft_shows_only_words_wherever_the_stream_is_cut(talk, socket, model, ming):
    whole = "<think>plan</think><message>灯台🌙 ok</message><status>mood: shy</status>"
    model.say(Reply([piece for character in whole for piece in (character, 0.02)], write_size=1))
    chat = talk(make_wren(ming, "key: mood"))
    tab = socket(chat)
    chat.say("Hello")
    tab.until("changes", lambda frame: len(tab.shown) == 2)
    assert drafts(tab)
    assert all("灯台🌙 ok".startswith(draft) for draft in drafts(tab))
    assert (chat.texts[1], status(chat)["mood"]) == ("灯台🌙 ok", "shy")


@pytest.mark.parametrize("make", [make_wren, make_persona])
def test_a_model_that_starts_inside_its_thought_is_soon_known_for_it(
    talk, socket, model, ming, make
):
    chat, thinking, speaking = talk(make(ming)), Gate(), Gate()
    model.say(
        "plan</think>Evening.", Reply(["plot ", thinking, "</think>Good", speaking, " night."])
    )
    chat.say("Hello")
    assert chat.texts[1] == "Evening."

    tab = socket(chat)
    chat.send("Bye")
    thinking.wait()
    assert chat.info["busy"]
    thinking.release()
    tab.until("draft")
    speaking.release()
    assert drafts(tab) == ["Good"]


def test_a_models_first_reply_shows_no_thought_either(talk, socket, model, ming, monkeypatch):
    monkeypatch.setattr("sessions.turns.drafts._heard", {})
    chat, speaking = talk(make_wren(ming)), Gate()
    model.say(Reply(["plot ", 0.3, "</think>Good", speaking, " night."]))
    tab = socket(chat)
    chat.send("Bye")
    tab.until("draft")
    speaking.release()
    assert drafts(tab) == ["Good"]


def test_a_reply_that_ends_inside_its_thought_shows_nothing_and_ends(talk, model, ming):
    model.say("<think>I could say")
    chat = talk(make_wren(ming))
    chat.say("Hello")
    assert (chat.texts, chat.info["busy"]) == (["Hello"], False)
    assert "could say" not in chat.info["error"]


def test_thoughts_around_a_tool_call_stay_out_of_the_answer(talk, model, ming):
    chat = talk(make_wren(ming, scene={"memory": {"update": "tool"}}))
    model.call("remember", {"memory": "bees", "nickname": "Mimi"}, text="<think>note it</think>")
    model.say("<think>now answer</think><message>Noted!</message>")
    chat.say("I keep bees")
    assert chat.texts[1:] == ["Noted!"]
    assert (status(chat)["memory"], status(chat)["nickname"]) == ("bees", "Mimi")
    chat.regenerate()
    assert (status(chat)["memory"], model.asked("memory")) == ("", [])


def test_continuing_after_a_failure_sends_the_last_message_once(talk, model, ming):
    model.say("The tide turned.")
    chat = talk(make_wren(ming))
    chat.say("Hello")
    model.fail(400, purpose="reply")
    chat.do("post", "/continue")
    chat.do("post", "/continue")
    assert prompt(model).count("The tide turned.") == 1
    assert chat.texts[1:] == ["The tide turned.", "All right."]


# When something seems wrong


def test_a_character_that_says_nothing_has_a_reason_to_give(talk, model, ming):
    persona = make_wren(ming, header="mute: [hush]")
    chat = talk(persona)
    chat.say("hush")
    chat.say("Hello?")
    assert (model.requests, len(chat.info["mutes"])) == ([], 1)
    assert "muted" in chat.call("get", "/silence")["text"]

    refusal = talk().call("patch", "", {"scene": {"engine": "character"}}, status=422)
    assert refusal["problems"][0]["code"] == "preset.kind-mismatch"


def test_a_variable_that_never_changes_has_another_writer(talk, model, ming):
    chat = talk(make_wren(ming, "key: nerve, writer: judge, max: 9", "key: hour, compute: '3'"))
    model.say(saying("nerve: 5", "hour: 9"))
    model.fail(400, purpose="judge")
    chat.say("Boo")
    assert (status(chat)["nerve"], status(chat)["hour"]) == (0, 3)
    ignored = Trace.objects.get().data["status"]["ignored"]
    assert [problem["code"] for problem in ignored] == ["status.other-writer"] * 2


def test_a_number_that_leaps_lacks_limits_and_saving_says_so(talk, model, ming):
    persona = make_wren(ming, "key: wild, initial: 1", "key: tame, initial: 1, maxDelta: 5, max: 8")
    assert [each.code for each in persona.preset.text.warnings] == ["character-md.unbounded"]
    model.always(saying("wild: +900", "tame: +900"), purpose="reply")
    chat = talk(persona)
    for expected in ((901, 6), (1801, 8)):
        chat.say("More")
        assert (status(chat)["wild"], status(chat)["tame"]) == expected


def test_what_changes_stays_out_of_the_personas_own_text(talk, model, ming):
    body = "PERSONA\n<!-- @context -->\nCONTEXT\n<!-- @example -->\nEXAMPLE\n<!-- @style -->\nSTYLE"
    talk(make_wren(ming, "key: mood, initial: MOOD", body=body)).say("HISTORY")
    order = re.findall("PERSONA|STYLE|EXAMPLE|HISTORY|CONTEXT|MOOD", prompt(model))
    assert order == ["PERSONA", "STYLE", "EXAMPLE", "HISTORY", "CONTEXT", "MOOD"]
    assert "CONTEXT" not in model.asked("reply")[0].messages[0]["content"]


def test_muddled_memory_can_be_cut_down_and_corrected(talk, model, ming):
    persona = make_wren(ming)
    chat = talk(persona)
    model.say(noting(memory="muddle " * 100, impression="a pirate"), purpose="memory")
    chat.say("Hello")
    chat.do("patch", "", {"scene": {"memory": {"budget": 100, "update": "reply"}}})
    kept = Recollection(ming, persona.pk)
    kept.rewrite(next(note for note in kept.notes() if note.value == "a pirate"), "a beekeeper")
    chat.say("Again")
    assert prompt(model).count("muddle") == 7
    assert "- impression: a beekeeper" in prompt(model)
    assert len(model.asked("memory")) == 1


def test_changing_the_character_leaves_no_status_behind(talk, model, ming):
    variables = ("key: mood, initial: calm", "key: debt, scope: user, max: 9")
    wren, robin = make_wren(ming, *variables), make_wren(ming, *variables, name="Robin")
    chat = talk(wren)
    model.say(saying("mood: cross", "debt: 5"))
    model.say(noting(memory="a quarrel"), purpose="memory")
    chat.say("Hello")

    for persona in (robin, wren):
        bring_in(visit(ming, chat.id), persona)
        assert not Cell.objects.exclude(seat=None).exists()
        assert list(chat.info["status"]) == [persona.name]
        chat.say("Hello again")
        assert "- mood: calm" in prompt(model)
        assert "quarrel" not in prompt(model)
