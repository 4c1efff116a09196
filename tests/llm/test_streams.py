"""What comes back from a provider, through the real SDK and a real socket."""

import itertools
import json
from contextlib import aclosing
from dataclasses import replace

import pytest

from rpstudio.llm import client
from rpstudio.llm.core.calls import Finish, Purpose, Sampling, ToolCall
from rpstudio.llm.core.errors import Cause
from rpstudio.llm.routing import route_for
from tests.llm.calling import HELLO, add_model, ask, begin, failure, request, start, watch
from tests.llm.fake import Drop, Gate, Raw, Reply, Tool

TOOLS = [{"type": "function", "function": {"name": "roll", "parameters": {"type": "object"}}}]


def impatient(seconds):
    route = route_for(None)
    [target] = route.targets
    endpoint = replace(target.endpoint, patience=seconds)
    return replace(route, targets=(replace(target, endpoint=endpoint),))


def test_snapshots_grow_and_only_the_last_is_finished(model):
    model.say("The lamp is lit.")
    *drafts, last = watch()
    assert [draft.text for draft in drafts][-1] == last.text == "The lamp is lit."
    assert all(last.text.startswith(draft.text) and not draft.finish for draft in drafts)
    assert (last.finish, last.model) == (Finish.STOP, "scripted")


def test_a_request_holds_only_what_was_set(model):
    ask(purpose=Purpose.SUMMARY, sampling=Sampling(temperature=0))
    [sent] = model.requests
    assert sent.purpose == "summary"
    assert sent.headers["authorization"] == f"Bearer {model.key}"
    assert sent.body == {
        "model": "scripted",
        "messages": HELLO,
        "temperature": 0,
        "stream": True,
        "stream_options": {"include_usage": True},
    }


def test_calls_share_a_connection(model):
    ask(), ask()
    assert len({sent.connection for sent in model.requests}) == 1


def test_bytes_that_arrive_one_at_a_time(model):
    model.say(Reply("灯台🌙", write_size=1))
    assert {snapshot.text for snapshot in watch()} == {"灯台🌙"}


@pytest.mark.parametrize(
    "form", ["reasoning_content", "reasoning", "reasoning_details", "tags", "both", "closing tag"]
)
def test_thought_is_kept_apart(model, form):
    model.say(Reply("Evening.", thought="Keep it short.", thought_in=form))
    *drafts, last = watch()
    assert (last.text, last.thought) == ("Evening.", "Keep it short.")
    if form != "closing tag":
        assert all("Evening.".startswith(draft.text) for draft in drafts)


def test_an_unclosed_thought_stays_hidden(model):
    model.say("<think>I should say")
    last = ask()
    assert (last.text, last.thought, last.finish) == ("", "I should say", Finish.STOP)


@pytest.mark.parametrize(
    ("quirks", "finish"),
    [
        ({"finish": None}, Finish.STOP),
        ({"done": False}, Finish.STOP),
        ({"finish": None, "done": False}, Finish.INCOMPLETE),
        ({"stop_on_every_chunk": True}, Finish.STOP),
        ({"finish": "eos_token"}, Finish.STOP),
        ({"finish": "length"}, Finish.LENGTH),
    ],
)
def test_endings(model, quirks, finish):
    model.say(Reply("One two three.", **quirks))
    last = ask()
    assert (last.text, last.finish) == ("One two three.", finish)


def test_a_server_that_does_not_stream(model):
    whole = Reply("All at once.", tools=[Tool("roll", id="a"), Tool("roll", id="b")])
    model.say(Raw(json.dumps(whole.whole(lambda size: None), indent=2)))
    last = ask()
    assert (last.text, [call.id for call in last.tool_calls]) == ("All at once.", ["a", "b"])


def test_a_server_that_lingers_after_the_end(model):
    model.say(Reply(["Done.", b"data: [DONE]\n\n", Gate()]))
    assert ask().text == "Done."


def test_thinking_that_uses_the_whole_limit_is_not_retried(model):
    model.say(Reply(thought="On the other hand", finish="length"))
    assert failure().cause == Cause.THOUGHT_TOO_LONG
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        (Drop(), Cause.INTERRUPTED),
        ({"error": {"code": 502, "message": "Upstream died."}}, Cause.PROVIDER_DOWN),
        (b'error: {"code": 500, "message": "Slot lost."}\n\n', Cause.PROVIDER_DOWN),
        (b"data: {not json\n\n", Cause.GARBLED),
        ({"choices": [{"delta": {"content": 7}}]}, Cause.GARBLED),
    ],
)
def test_a_failure_under_a_200(model, ending, cause):
    model.say(Reply(["Half a", ending]))
    error = failure(watch)
    assert (error.cause, error.partial.text, len(model.requests)) == (cause, "Half a", 1)

    model.say(Reply([ending]), "Before any text, it is tried again.")
    assert watch()[-1].text == "Before any text, it is tried again."

    model.say(Reply(["Half a", ending]), "So it is when nobody saw the text.")
    assert ask().text == "So it is when nobody saw the text."


def test_a_filter_after_some_text(model):
    model.say(Reply("And then", finish="content_filter"))
    assert (failure().cause, len(model.requests)) == (Cause.FILTERED, 1)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<!doctype html>\n<h1>Welcome</h1>", Cause.WRONG_ADDRESS),
        ({"error": {"code": 402, "message": "Pay up."}}, Cause.NO_CREDIT),
        ("", Cause.INTERRUPTED),
        ("x" * 3_000_000, Cause.GARBLED),
    ],
    ids=["page", "error", "nothing", "flood"],
)
def test_a_200_that_is_no_stream(model, body, cause):
    model.always(Raw(body))
    assert failure().cause == cause


@pytest.mark.parametrize("before", [[], ["Well"]], ids=["first token", "stall"])
def test_keep_alive_comments_do_not_put_off_a_deadline(model, before):
    model.say(Reply([*before, Gate(keep_alive=True)]))
    assert failure(watch, impatient(0.3)).cause == Cause.TIMEOUT
    model.wait_for_hang_up()
    assert len(model.requests) == 1


def test_a_trickle_meets_the_total_deadline(model, monkeypatch):
    monkeypatch.setattr("rpstudio.llm.receiving.TOTAL_PATIENCE", 0.01)
    model.say(Reply(itertools.cycle(["and ", 0.01])))
    assert failure(watch, impatient(30)).cause == Cause.TIMEOUT


def test_a_busy_process_reads_in_spells_and_loses_nothing(model, monkeypatch):
    monkeypatch.setattr("rpstudio.llm.receiving._rest", lambda: 0.2)
    words = [f"word{number} " for number in range(60)]
    model.say(Reply([step for word in words for step in (word, 0.005)]))
    first, *others, last = watch()
    assert (first.text, last.text) == (words[0], "".join(words))
    assert len(others) < 30


def test_endless_text_is_cut_off_when_the_limit_is_ignored(model):
    model.say(Reply(itertools.repeat("la ")))
    last = ask(sampling=Sampling(max_tokens=50))
    assert (last.finish, len(last.text)) == (Finish.LENGTH, 400)
    model.wait_for_hang_up()


def test_endless_thought_is_cut_off(model):
    model.say(Reply(itertools.chain(["<think>"], itertools.repeat("hm " * 1000))))
    assert failure().cause == Cause.THOUGHT_TOO_LONG


@pytest.mark.parametrize("before", ["", "Good "])
def test_cancelling_hangs_up(model, before):
    gate = model.hold(before)
    call = begin()
    gate.wait()
    call.cancel()
    model.wait_for_hang_up()


def test_closing_the_stream_hangs_up(model):
    model.hold("Good ")
    route = route_for(None)

    async def read_one():
        async with aclosing(client.stream(route, request())) as snapshots:
            return await anext(snapshots)

    assert start(read_one()).result().text == "Good "
    model.wait_for_hang_up()


@pytest.mark.parametrize("form", ["last", "repeated", "deepseek"])
def test_usage_and_cache_hits(model, form):
    model.always(Reply("Twelve chars", usage=form))
    first = ask().usage
    again = ask(messages=[*HELLO, {"role": "assistant", "content": "Yes."}]).usage
    assert (first.completion_tokens, first.cached_tokens) == (3, 0)
    assert again.prompt_tokens > again.cached_tokens == first.prompt_tokens


def test_missing_usage_is_unknown(model):
    model.say(Reply("Yes.", usage="absent"))
    assert ask().usage is None


def test_a_prompt_that_was_silently_cut_is_noticed(model, caplog):
    long = [{"role": "user", "content": "The tide came in. " * 3000}]
    model.say("Whole.", Reply("Cut.", prompt_tokens=4096))
    assert not ask(messages=long).prompt_was_cut
    assert ask(messages=long).prompt_was_cut
    assert "read 4096 tokens" in caplog.text


@pytest.mark.parametrize(
    "quirks",
    [(), ("no index",), ("no id",), ("no index", "no id"), ("empty id",), ("interleaved",)],
    ids=str,
)
def test_tool_calls(model, quirks):
    tools = [Tool("roll", {"sides": 6}), Tool("roll", {"sides": 20}), Tool("look", "")]
    model.say(Reply(tools=tools, tool_quirks=quirks, finish="stop"))
    last = ask(tools=TOOLS)
    assert last.finish == Finish.TOOL_CALLS
    assert [(call.name, call.arguments) for call in last.tool_calls] == [
        ("roll", {"sides": 6}),
        ("roll", {"sides": 20}),
        ("look", {}),
    ]
    assert len({call.id for call in last.tool_calls} - {""}) == 3


def test_broken_arguments_are_marked_and_not_sent_back(model):
    model.say(Reply(tools=[Tool("roll", '{"sides": ', id="a")]))
    last = ask(tools=TOOLS)
    assert last.tool_calls == (ToolCall("a", "roll", None),)
    assert last.as_message()["tool_calls"][0]["function"]["arguments"] == "{}"


@pytest.mark.parametrize(
    ("quirks", "secret"),
    [
        ({"thought": "Roll for it."}, "Roll for it."),
        ({"thought": "Roll for it.", "thought_in": "reasoning_details"}, "Roll for it."),
        ({"tool_quirks": ("signed",)}, "c2lnbmVk"),
        ({"tool_quirks": ("signed apart",)}, "c2lnbmVk"),
    ],
)
def test_reasoning_goes_back_to_its_maker_alone(model, other_model, quirks, secret):
    model.call("roll", **quirks)
    model.say(Reply("A four.", thought="Tell them.", thought_in="tags"))
    step = ask(tools=TOOLS)
    stored = json.loads(json.dumps(step.as_message()))
    result = {"role": "tool", "tool_call_id": step.tool_calls[0].id, "content": "4"}

    assert ask(messages=[*HELLO, stored, result], tools=TOOLS).text == "A four."
    assert secret in model.requests[-1].content.decode()

    add_model(other_model)
    ask(route_for(None, "row"), messages=[*HELLO, stored, result], tools=TOOLS)
    assert secret not in other_model.requests[-1].content.decode()

    del stored["echo"]
    if "thought" not in quirks or "thought_in" in quirks:
        assert failure(messages=[*HELLO, stored, result], tools=TOOLS).cause == Cause.BAD_REQUEST
    else:
        ask(messages=[*HELLO, stored, result], tools=TOOLS)
        assert model.requests[-1].messages[1]["reasoning_content"] == ""


@pytest.mark.parametrize(
    "answer", ['{"lit": true}', '```json\n{"lit": true}\n```', 'Here it is: {"lit": true}']
)
def test_json_is_found_where_the_mode_is_ignored(model, answer):
    model.say(answer)
    assert ask(json=True).text == '{"lit": true}'
    assert model.requests[0].body["response_format"] == {"type": "json_object"}


def test_json_that_is_all_spaces_gets_one_more_try(model):
    model.say("    ", {"lit": True})
    assert json.loads(ask(json=True).text) == {"lit": True}
    model.say("    ", "I would rather not.")
    error = failure(json=True)
    assert (error.cause, error.partial.text) == (Cause.NOT_JSON, "I would rather not.")
    assert len(model.requests) == 4
