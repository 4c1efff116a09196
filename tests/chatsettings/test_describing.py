import json

import pytest
from django.urls import reverse

from chatsettings.core.guide import EXAMPLE
from chatsettings.models import ChatSetting
from tests.chatsettings.playing import field, injection, rule, setting

BLANK = {"version": 1, "name": ""}


@pytest.fixture
def describe(client, ming, model):
    client.force_login(ming)

    def ask(*answers, document=BLANK, wish="He lends me money"):
        model.say(*(one if isinstance(one, str) else json.dumps(one) for one in answers))
        body = {"source": json.dumps(document), "wish": wish}
        return client.post(reverse("studio:setting_describe"), body, "application/json").json()

    return ask


def test_the_example_that_the_model_is_shown_needs_no_repair(describe, model):
    answer = describe(EXAMPLE)
    assert [request.purpose for request in model.requests] == ["assistant"]
    assert json.loads(answer["source"])["name"] == "Debts"
    assert "Debt: 0 → 60" in answer["html"]
    assert "Threaten User now." in answer["html"]
    assert not ChatSetting.objects.filter(name="Debts").exists()


def test_errors_warnings_and_failures_go_back_for_repair(describe, model):
    def attempt(search, replace):
        cue = {"by": "character", "say": "a"}
        return setting(field("n", 0), rule(search, replace), rehearsal=[cue])

    answer = describe(
        attempt("[a", "x"), attempt("a", "$3"), attempt("a", "{{set n=1/n}}"), attempt("a", "x")
    )
    told = [request.last for request in model.requests[1:]]
    assert "regexEntries[0].search: Rule: This bracket is never closed." in told[0]
    assert "$3 names a group" in told[1]
    assert "divided by zero" in told[2]
    assert json.loads(answer["source"])["regexEntries"][0]["replace"] == "x"


@pytest.mark.parametrize(
    "wrong", [setting(rule("(", "")), {"regexEntries": "none"}, {"remove": 1}, {}]
)
def test_nothing_invalid_is_offered_after_three_repairs(describe, model, wrong):
    answer = describe(*[wrong] * 5)
    assert len(model.requests) == 4
    assert list(answer) == ["refused"]


def test_a_valid_draft_is_offered_with_the_warnings_that_stayed(describe):
    answer = describe(setting(rule("a", "$3")), *[setting(rule("(", ""))] * 3)
    assert "$3 names a group" in answer["html"]


def test_a_valid_draft_outlasts_a_failed_repair(describe, model):
    model.say(json.dumps(setting(rule("a", "$3"))))
    model.fail(401)
    assert "$3 names a group" in describe()["html"]


def test_an_existing_setting_keeps_what_the_answer_does_not_name(describe, model):
    kept = rule("a", "$2", title="Kept", mine=1)
    document = setting(kept, rule("b", "c", title="Gone"), injection("old", title="Note"), extra=2)
    change = {
        "name": "Other",
        "remove": ["Gone"],
        "promptInjectionEntries": [injection("new", title="Note")],
    }
    answer = describe(change, document=document)
    assert len(model.requests) == 1
    assert json.loads(answer["source"]) == setting(kept, injection("new", title="Note"), extra=2)
    assert "<del>    Tell the character: old</del>" in answer["html"]


def test_a_large_setting_is_not_sent_whole(describe, model):
    lore = (injection("x" * 500, title=f"Isle {n}") for n in range(500))
    answer = describe(setting(rule("a", "b")), document=setting(*lore))
    assert len(model.requests[0].last) < 40_000
    assert len(json.loads(answer["source"])["promptInjectionEntries"]) == 500


def test_a_model_that_fails_is_explained(describe, model):
    model.fail(401)
    assert "API key" in describe()["refused"][0]["message"]


def test_no_model_is_asked_about_an_empty_wish_or_a_broken_setting(describe, model):
    assert describe(wish=" ")["refused"]
    assert describe(document=setting(rule("(", "")))["refused"]
    assert not model.requests
