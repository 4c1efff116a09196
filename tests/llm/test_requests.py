"""What goes out to a provider, and how it is mended when the provider objects."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rpstudio.llm.core.calls import Sampling
from rpstudio.llm.core.dialects import DIALECTS
from rpstudio.llm.core.errors import Cause
from rpstudio.llm.core.shape import IMAGE, Reader, safe_shape
from rpstudio.llm.routing import route_for
from tests.llm.calling import HELLO, add_model, ask, failure
from tests.llm.fake import Raw, error
from tests.llm.script import shape_fault

TOOLS = [{"type": "function", "function": {"name": "roll", "parameters": {"type": "object"}}}]
PICTURE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}

spoken = st.fixed_dictionaries(
    {
        "role": st.sampled_from(["system", "user", "assistant"]),
        "content": st.sampled_from(["", " ", "tide", "灯", None, [PICTURE]]),
    },
    optional={"name": st.just("Capt. Ødegård")},
)
call_ids = st.sampled_from("ab")
calling = st.lists(call_ids, min_size=1, unique=True).map(
    lambda ids: {
        "role": "assistant",
        "content": "",
        "tool_calls": [{"id": i, "function": {"name": "roll", "arguments": "{}"}} for i in ids],
    }
)
answering = call_ids.map(lambda i: {"role": "tool", "tool_call_id": i, "content": "4"})


@given(st.lists(spoken | calling | answering, max_size=8), st.booleans(), st.booleans())
def test_any_history_takes_the_shape_that_the_strictest_template_wants(history, tools, images):
    before = json.dumps(history)
    assert shape_fault(safe_shape(history, Reader(tools=tools, images=images))) is None
    assert json.dumps(history) == before


@pytest.mark.parametrize("status", [400, 500])
def test_a_strict_server_accepts_a_group_chat(model, status):
    model.strict = status
    ask(
        messages=[
            {"role": "system", "content": "Keep the light."},
            {"role": "assistant", "content": "Welcome."},
            {"role": "user", "name": "Capt. Ødegård", "content": "Ahoy."},
            {"role": "system", "content": "It rains."},
            {"role": "assistant", "content": "Come in."},
        ]
    )
    [sent] = model.requests
    assert [m["role"] for m in sent.messages] == ["system", *["user", "assistant"] * 2, "user"]
    assert sent.messages[3]["content"] == "Capt. Ødegård: Ahoy.\n\nIt rains."


@pytest.mark.parametrize("kind", DIALECTS)
def test_each_provider_gets_the_limit_under_its_own_name_and_nothing_it_refuses(model, kind):
    add_model(model, kind=kind)
    dialect = DIALECTS[kind]
    model.rejects = set(dialect.refuses)
    sampling = Sampling(max_tokens=99, top_k=5, min_p=0.1, frequency_penalty=1, temperature=0.5)
    ask(route_for(None, "row"), sampling=sampling)
    [sent] = model.requests
    assert (sent.body[dialect.limit_field], sent.body["temperature"]) == (99, 0.5)


def test_a_rejected_limit_is_sent_under_the_other_name(model):
    model.rejects = {"max_tokens"}
    ask(sampling=Sampling(max_tokens=99))
    assert model.requests[-1].body["max_completion_tokens"] == 99


def test_a_rejected_sampler_is_dropped_and_only_one_call_pays_to_learn_it(model):
    model.rejects = {"temperature", "top_k"}
    sampling = Sampling(temperature=0.7, top_k=40, top_p=0.9)
    ask(sampling=sampling)
    assert len(model.requests) == 3
    ask(sampling=sampling)
    assert len(model.requests) == 4
    assert {"temperature", "top_k", "top_p"} & model.requests[-1].body.keys() == {"top_p"}


def test_an_error_body_that_is_a_list(model):
    model.say(Raw([{"error": {"code": 400, "message": 'Unknown name "top_k".'}}], 400), "Fine.")
    assert ask(sampling=Sampling(top_k=40)).text == "Fine."
    assert "top_k" not in model.requests[-1].body


def test_json_mode_that_is_rejected_is_asked_for_in_words(model):
    model.rejects = {"response_format"}
    model.say({"lit": True})
    assert json.loads(ask(json=True).text) == {"lit": True}
    assert "JSON" in model.requests[-1].last


def test_a_model_that_sees_no_images_gets_words_in_their_place(model):
    model.say(error(400, "This model does not support image input."), "A blank?")
    assert ask(messages=[{"role": "user", "content": [PICTURE]}]).text == "A blank?"
    assert model.requests[-1].last == IMAGE


def test_a_model_without_tools_is_asked_again_without_them(model):
    model.say(error(400, "tiny does not support tools"), "No dice.")
    assert ask(tools=TOOLS).text == "No dice."
    assert "tools" not in model.requests[-1].body


def test_a_refusal_that_names_nothing_is_reported(model):
    model.fail(400, "Computer says no.")
    refusal = failure()
    assert (refusal.cause, refusal.detail) == (Cause.BAD_REQUEST, "Computer says no.")
    assert len(model.requests) == 1


def test_cache_marks_and_keys_go_where_they_are_needed(model):
    add_model(model, kind="openrouter", model_id="anthropic/any", extra_body={"route": "fast"})
    history = [{"role": "system", "content": "Keep the light."}, *HELLO]
    history += [{"role": "assistant", "content": "It is."}, *HELLO]
    ask(route_for(None, "row"), messages=history, cache_key="chat-1")
    [sent] = model.requests
    assert ["cache_control" in json.dumps(m) for m in sent.messages] == [True, False, True, False]
    assert (sent.body["session_id"], sent.body["route"]) == ("chat-1", "fast")
