"""Errors, retries and failover."""

from datetime import UTC, datetime
from random import Random

import pytest

from rpstudio.llm.core.diagnosis import seconds_to_wait
from rpstudio.llm.core.errors import Cause, ModelError, explain
from rpstudio.llm.core.failover import REST_SECONDS, Roster
from rpstudio.llm.core.routes import Endpoint, Route, Strategy, Target
from rpstudio.llm.routing import route_for
from tests.llm.calling import add_group, add_model, ask, failure, watch
from tests.llm.fake import Drop, Raw, Reply, error
from tests.llm.script import FILTERS, OVERFLOWS

FINAL = {
    **{f"overflow at {name}": (raw, Cause.CONTEXT_OVERFLOW) for name, raw in OVERFLOWS.items()},
    **{f"filter at {name}": (raw, Cause.FILTERED) for name, raw in FILTERS.items()},
    "401": (error(401), Cause.KEY_REJECTED),
    "402": (error(402), Cause.NO_CREDIT),
    "quota 429": (error(429, code="insufficient_quota"), Cause.NO_CREDIT),
    "long wait": (error(429, retry_after=3600), Cause.RATE_LIMITED),
    "no such model": (error(404, "The model `x` does not exist"), Cause.UNKNOWN_MODEL),
    "redirect": (Raw("", 307, {"Location": "/v1/elsewhere"}), Cause.WRONG_ADDRESS),
}
PASSING = {
    "429": error(429),
    "429, seconds": error(429, retry_after=0),
    "429, date": error(429, retry_after="Tue, 01 Jan 2019 00:00:00 GMT"),
    "402, in flight": error(402, retry_after=0),
    "503": error(503),
}


@pytest.mark.parametrize("name", FINAL)
def test_what_no_retry_would_cure_is_asked_once(model, name):
    answer, cause = FINAL[name]
    model.say(answer)
    assert (failure().cause, len(model.requests)) == (cause, 1)


@pytest.mark.parametrize("name", PASSING)
def test_what_may_pass_is_asked_again(model, name):
    model.say(PASSING[name], "There.")
    assert ask().text == "There."


def test_retry_after_is_obeyed(model):
    model.say(error(429, retry_after=0.2))
    ask()
    first, second = model.requests
    assert second.arrived_at - first.arrived_at >= 0.2


def test_retry_after_as_a_date():
    now = datetime(2027, 3, 1, 12, tzinfo=UTC)
    assert seconds_to_wait("Mon, 01 Mar 2027 12:00:07 GMT", now) == 7
    assert seconds_to_wait("soon", now) is None


def test_retries_end(model):
    model.always(error(500))
    assert (failure().cause, len(model.requests)) == (Cause.PROVIDER_DOWN, 3)


def test_a_server_that_has_gone(model, other_model):
    add_model(other_model)
    other_model.__exit__()
    assert failure(ask, route_for(None, "row")).cause == Cause.UNREACHABLE


def test_a_key_that_is_quoted_back_is_not_shown(model):
    model.fail(401, f"Incorrect API key provided: {model.key}.")
    refusal = failure()
    assert model.key not in refusal.detail + str(refusal)


def test_the_sites_environment_reaches_no_provider(model, other_model, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-private")
    other_model.key = ""
    add_model(other_model)
    ask(route_for(None, "row"))
    assert not {"authorization", "openai-organization"} & other_model.requests[0].headers.keys()


@pytest.mark.parametrize("cause", Cause)
def test_every_cause_has_plain_words(cause):
    assert explain(cause).endswith(".")


@pytest.fixture
def pair(model, other_model):
    return add_group("pair", add_model(model, "first"), add_model(other_model, "second"))


def test_failover_and_a_rest_after_three_failures(pair, model):
    model.always(error(500))
    assert {ask(route_for(None, "pair")).model for _ in range(5)} == {"second"}
    assert len(model.requests) == 3


def test_a_group_never_switches_once_text_has_shown(pair, model, other_model):
    model.say(Reply(["Half a", Drop()]))
    assert failure(watch, route_for(None, "pair")).cause == Cause.INTERRUPTED
    assert not other_model.requests


def test_filtered_text_is_not_offered_to_the_next_member(pair, model, other_model):
    model.say(FILTERS["deepseek"])
    assert failure(ask, route_for(None, "pair")).cause == Cause.FILTERED
    assert not other_model.requests


def test_round_robin_and_random(pair):
    pair.strategy = Strategy.ROUND_ROBIN
    pair.save()
    assert [ask(route_for(None, "pair")).model for _ in range(3)] == ["first", "second", "first"]
    pair.strategy = Strategy.RANDOM
    pair.save()
    assert {ask(route_for(None, "pair")).model for _ in range(8)} == {"first", "second"}


def test_a_rest_ends():
    now = [0.0]
    roster = Roster(lambda: now[0], Random(1))
    first, second = (Target(name, Endpoint(name, ""), name) for name in "ab")
    route = Route("pair", (first, second))
    for _ in range(3):
        roster.failed(first, ModelError(Cause.TIMEOUT))
    assert roster.order(route) == [second]
    now[0] = REST_SECONDS
    assert roster.order(route) == [first, second]
