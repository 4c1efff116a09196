"""What every engine reads: the cache, its cost, and a group's comings and goings."""

import re
from random import Random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from sessions import editing
from sessions.access import visit
from sessions.context import transcript
from sessions.context.transcript import Viewpoint
from sessions.stage import Stage
from sessions.turns.speech import Speech
from tests.chatting import fill_history, make_setting
from tests.llm.fake import Gate, Reply, Tool
from tests.sessions.context.stories import Actor, every_engine, fill, numbered, scene_for
from tests.sessions.speaking.company import WHISPER, admit, troupe


def test_the_cache_is_never_stale_nor_another_readers(talk, ming, monkeypatch):
    fading = {"search": "~+", "replace": "", "minDepth": 2, "targetChannels": ["character"]}
    rules = make_setting(ming, rules=[WHISPER, fading])
    chat, dice = talk(troupe(ming, "Ada", "Bo", settings=[rules])), Random(1)
    changes = [
        lambda here, pk: fill(chat, ["(to Ada) Psst", numbered(pk, 30), "Hello"]),
        lambda here, pk: fill(chat, ["(to Bo) Psst", numbered(pk, 60)]),
        lambda here, pk: editing.edit_message(here, pk, "Changed"),
        lambda here, pk: editing.delete_message(here, pk),
        lambda here, pk: editing.hide_message(here, pk, dice.random() < 0.7),
        lambda here, pk: editing.rewind_to(here, pk),
    ]
    for _ in range(40):
        messages = list(chat.session.entries.messages().order_by("seq")) or fill(chat, ["Hi"])
        dice.choice(changes)(visit(ming, chat.id), dice.choice(messages[-6:]).pk)
        stage = Stage.load(chat.id)
        limits = {"after": dice.choice([0, 0, 5]), "characters": dice.choice([40, 10_000])}
        for seat in stage.cast:
            cached = Viewpoint.of(stage, seat).recent(**limits)
            with monkeypatch.context() as patch:
                patch.setattr(transcript, "_cache", transcript.LRUCache(10))
                assert cached.lines == Viewpoint.of(stage, seat).recent(**limits).lines


@every_engine
def test_a_prompt_costs_as_many_queries_in_a_long_chat(talk, model, monkeypatch, engine):
    counts, prepare = [], Speech.prepare

    def counted(speech):
        with CaptureQueriesContext(connection) as queries:
            prepare(speech)
        counts.append(len(queries))

    monkeypatch.setattr(Speech, "prepare", counted)
    Actor(model, engine)
    for length in (100, 700):
        chat = talk(scene=scene_for(engine, **{"maxTokens": 3000} if engine == "standard" else {}))
        fill_history(chat.id, map(numbered, range(length)))
        chat.say("One")
        chat.say("Two")
    assert counts[1] == counts[3] <= 7


@pytest.fixture
def inn(talk, ming):
    def start(engine, **more):
        scene = scene_for(engine) | more
        return talk(troupe(ming, "Ada", "Bo", speaker_mode="manual", scene=scene))

    return start


@pytest.mark.parametrize("engine", ["standard", "v3"])
def test_a_character_catches_up_on_only_the_end_of_what_it_sat_out(inn, model, engine):
    chat = inn(engine, backfill=2)
    for text in ("[1]", "[2]", "@Ada [3]", "[4]", "[5]", "@Ada [6]"):
        chat.say(text)
    assert set(re.findall(r"\[(\d)\]", model.requests[-1].text)) == {"2", "3", "5", "6"}


@every_engine
def test_what_is_said_during_a_step_is_heard_before_the_next(inn, model, ming, stranger, engine):
    chat, actor, gate = inn(engine), Actor(model, engine), Gate()
    admit(ming, chat.id, stranger)
    if actor.is_narrative:
        model.say({"script": "She rolls.", "next": {"kind": "action"}}, purpose="narrator")
    step = Reply([gate], tools=[Tool("roll_dice")])
    model.say(step, purpose="decoder" if actor.is_narrative else "reply")
    chat.send("@Ada roll")
    gate.wait()
    chat.as_user(stranger).send("Mind the cat")
    gate.release()
    chat.wait()
    assert len(actor.requests) == (1 if actor.is_narrative else 2)
    assert actor.prompt.count("Mind the cat") == 1


def test_a_quoted_message_is_named_in_the_prompt(talk, model):
    chat = talk()
    first, *_ = fill(chat, ["The lamp is out.", "Oh."])
    chat.say("Still?", quote_id=first.pk)
    assert model.requests[-1].last == "(In reply to ming: “The lamp is out.”) Still?"
