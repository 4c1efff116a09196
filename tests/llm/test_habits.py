"""Models whose chat template opens the thought, so that only its closing tag arrives."""

import pytest

from rpstudio.llm import catalogue
from rpstudio.llm.core.errors import Cause
from rpstudio.llm.models import Habit
from rpstudio.llm.probing import check
from rpstudio.llm.routing import route_for
from tests.llm.calling import ask, failure, watch
from tests.llm.fake import Reply

THINKING = Reply(["The wick ", 0.05, "is dry.</think>", 0.05, "Not ", 0.05, "yet."])
PLAIN = Reply(["It ", 0.05, "is."])


def shown(model, reply, **options):
    model.say(reply)
    return list(dict.fromkeys(each.text for each in watch(**options) if each.text))


def test_one_reply_teaches_every_process(model):
    shown(model, THINKING)
    catalogue._catalogue_at.cache_clear()
    assert all("Not yet.".startswith(text) for text in shown(model, THINKING))


def test_an_ordinary_model_streams_at_once_and_costs_no_write(model):
    assert shown(model, PLAIN) == ["It ", "It is."]
    assert not Habit.objects.exists()


@pytest.mark.parametrize("answers", [[THINKING], [Reply("The wick", finish="length"), THINKING]])
def test_the_connection_test_finds_out(model, ming, answers):
    model.say(*answers)
    assert check(route_for(None).targets[0], ming).works
    assert "wick" not in str(shown(model, THINKING, thinking=False))
    assert "wick" not in str(shown(model, THINKING))


def test_a_well_known_name_is_enough(model, monkeypatch):
    monkeypatch.setenv("RPSTUDIO_MODEL", "DeepSeek-R1-Distill-Qwen-7B")
    assert "wick" not in str(shown(model, THINKING))


def test_a_server_that_parts_the_thought_itself_is_not_held_back(model, monkeypatch):
    monkeypatch.setenv("RPSTUDIO_MODEL", "qwq-32b")
    assert shown(model, Reply(PLAIN.text, thought="Hm.")) == ["It ", "It is."]


def test_a_reply_without_a_thought_arrives_whole_and_a_few_end_the_habit(model):
    for _ in range(4):
        shown(model, THINKING)
    assert [shown(model, PLAIN) for _ in range(4)] == [*[["It is."]] * 3, ["It ", "It is."]]


def test_calls_that_do_not_think_teach_nothing_about_those_that_do(model):
    shown(model, THINKING)
    model.say("Noted.", "{}")
    ask(thinking=False)
    ask(json=True)
    assert "wick" not in str(shown(model, THINKING))


def test_a_thought_that_is_cut_off_is_no_reply(model):
    shown(model, THINKING)
    model.say(Reply("The wick is", finish="length"))
    assert failure().cause == Cause.THOUGHT_TOO_LONG
