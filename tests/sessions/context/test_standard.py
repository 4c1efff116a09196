import re
from itertools import pairwise

import pytest

from sessions.access import visit
from sessions.context.correcting import KeptSummary, correct
from sessions.context.models import Summary, Window
from sessions.context.standard import BACKGROUND
from sessions.models import Trace
from tests.chatting import Chat, make_setting
from tests.llm.fake import Reply
from tests.llm.script import OVERFLOWS, error
from tests.sessions.context.stories import CHARACTER, fill, numbered, scene_for


def retell(request):
    """A summariser that forgets nothing worth testing for."""
    found = re.findall(r"shipwreck|brass|glass|lantern", request.last)
    return f"So far: {' '.join(dict.fromkeys(found))}."


@pytest.fixture
def chat(talk, model):
    """Room for about ten messages at the first estimate, and twenty once it is calibrated."""
    model.always(retell, purpose="summary")
    return talk(scene=scene_for(mode="off", maxTokens=1100))


def story(length=60, **special):
    texts = [numbered(number) for number in range(length)]
    for word, number in special.items():
        texts[number] = f"The {word}. {texts[number]}"
    return texts


def prompt(model):
    return model.asked("reply")[-1].text


def warnings(chat):
    trace = Trace.objects.filter(session=chat.id).latest("pk")
    return {warning["code"] for warning in trace.data.get("warnings", ())}


def test_the_prompt_is_trimmed_and_every_message_stays(chat, model):
    fill(chat, story())
    chat.say("And now?")
    assert 6 <= prompt(model).count("Line ") <= 10
    assert "Line 0059" in prompt(model)
    assert len(chat.texts) == 62


def test_a_history_many_times_the_window_is_summarised_in_pieces(chat, model):
    fill(chat, story(lantern=2))
    chat.say("And now?")
    pieces = model.asked("summary")
    assert len(pieces) > 3
    assert all(piece.prompt_tokens < 1100 for piece in pieces)
    chat.say("Well?")
    assert f"{BACKGROUND}\nSo far: lantern." in prompt(model)
    told = [int(n) for piece in pieces for n in re.findall(r"Line (\d+)", piece.text)]
    shown = [int(n) for n in re.findall(r"Line (\d+)", prompt(model))]
    # The last piece may be written ahead, of lines that are still in the prompt.
    assert told == list(range(len(told)))
    assert {*told, *shown} == set(range(60))


def test_a_cut_and_its_summary_break_the_prefix_once_between_them(talk, model):
    model.always(lambda request: f"Summary {len(model.asked('summary'))}.", purpose="summary")
    model.always(numbered(0), purpose="reply")
    chat = talk(scene=scene_for(mode="off", maxTokens=1500, refillRatio=0.5))
    for number in range(26):
        chat.say(numbered(number))
        assert "summary.behind" not in warnings(chat)
    asked = model.asked("reply")
    broken = [b for a, b in pairwise(asked) if not b.text.startswith(a.text)]
    assert len(broken) == 2
    assert len({re.search(r"Summary \d+", each.text)[0] for each in broken}) == 2
    assert all(each.prompt_tokens <= 800 for each in broken)
    assert 1400 < max(each.prompt_tokens for each in asked) <= 1500


def test_nobody_waits_for_a_summary(chat, model):
    fill(chat, story())
    gate = model.hold("So", " far.", purpose="summary")
    chat.send("One")
    gate.wait()
    chat.send("Two")
    model.wait_for(2, "reply")
    gate.release()
    chat.wait()


@pytest.mark.parametrize(("reported", "estimate"), [(None, 0.25), (1, 0.1), (10**6, 1.5)])
def test_the_estimate_follows_reported_usage_within_limits(talk, model, reported, estimate):
    chat = talk()
    model.say(Reply("Hm.", prompt_tokens=reported))
    chat.say(numbered(1, 2000))
    assert Window.objects.get().tokens_per_character == pytest.approx(estimate, abs=0.01)


@pytest.mark.parametrize("answer", ["  ", error(500)], ids=["blank", "failing"])
def test_a_summary_that_fails_leaves_the_old_one_and_is_reported(chat, model, answer):
    fill(chat, story(30, lantern=0))
    chat.say("One")
    model.always(answer, purpose="summary")
    fill(chat, story(30, brass=0))
    chat.say("Two")
    chat.say("Three")
    assert "So far: lantern." in prompt(model)
    assert warnings(chat) == {"summary.failed", "summary.behind"}
    assert len(chat.texts) == 66

    model.always(retell, purpose="summary")
    chat.say("Four")
    chat.say("Five")
    assert "So far: lantern brass." in prompt(model)
    assert not warnings(chat)


@pytest.fixture
def summarised(chat, model):
    entries = fill(chat, story(lantern=2, brass=10, shipwreck=30))
    chat.say("One")
    chat.say("Two")
    assert "So far: lantern brass shipwreck." in prompt(model)
    return entries


def test_a_rewind_takes_back_what_was_summarised(chat, model, summarised):
    chat.do("post", f"/messages/{summarised[25].pk}/rewind")
    chat.say("Three")
    assert "shipwreck" not in prompt(model)
    assert "So far: lantern brass." in prompt(model)
    assert "Line 0025" in prompt(model)


def test_an_edit_renews_the_summary(chat, model, summarised):
    chat.do("patch", f"/messages/{summarised[10].pk}", {"text": "The key is glass."})
    chat.say("Three")
    assert "So far: lantern glass shipwreck." in prompt(model)


def test_a_deleted_message_leaves_the_summary(chat, model, summarised):
    chat.do("delete", f"/messages/{summarised[10].pk}")
    chat.say("Three")
    assert "So far: lantern shipwreck." in prompt(model)


def test_an_edit_while_the_summary_is_being_written_is_not_missed(chat, model):
    entries = fill(chat, story(brass=0))
    gate = model.hold("So far: ", "brass.", purpose="summary")
    chat.send("One")
    gate.wait()
    chat.call("patch", f"/messages/{entries[0].pk}", {"text": "The key is glass."})
    gate.release()
    chat.wait()
    chat.say("Two")
    assert "So far: glass." in prompt(model)


def test_a_branch_has_the_summary_of_its_own_past(chat, model, summarised):
    answer = chat.do("post", f"/messages/{summarised[25].pk}/branch")
    Chat(chat.site, chat.user, answer["id"]).say("Elsewhere")
    assert "So far: lantern brass." in prompt(model)
    chat.say("Three")
    assert "So far: lantern brass shipwreck." in prompt(model)


def test_a_rule_mounted_later_hides_what_was_already_summarised(chat, model, summarised, ming):
    rule = {"search": "brass", "replace": "", "sourceType": "user", "targetChannels": ["character"]}
    chat.session.seats.get().persona.mounts.create(setting=make_setting(ming, rules=[rule]))
    chat.say("Three")
    assert "brass" not in prompt(model)
    chat.say("Four")
    assert "So far: lantern shipwreck." in prompt(model)


def test_a_reset_drops_the_summary_and_the_pins(talk, model):
    model.always(retell, purpose="summary")
    chat = talk(source=CHARACTER, scene=scene_for(mode="off", maxTokens=1500))
    entries = fill(chat, story(lantern=0))
    chat.do("patch", f"/messages/{entries[0].pk}", {"pinned": True})
    chat.say("One")
    chat.say("/reset")
    chat.say("Two")
    assert "lantern" not in prompt(model)
    assert "Line" not in prompt(model)
    fill(chat, story(brass=0))
    chat.say("Three")
    chat.say("Four")
    assert "So far: brass." in prompt(model)
    assert "lantern" not in prompt(model)


def test_a_larger_budget_brings_the_history_back(chat, model, summarised):
    chat.call("patch", "", {"scene": scene_for(mode="off", maxTokens=30_000)})
    chat.say("Three")
    assert prompt(model).count("Line ") == 60
    assert BACKGROUND not in prompt(model)


def test_a_pinned_message_stays_once(chat, model):
    entries = fill(chat, story())
    for entry in (entries[4], entries[59]):
        chat.do("patch", f"/messages/{entry.pk}", {"pinned": True})
    chat.say("One")
    assert [prompt(model).count(f"Line {n:04}") for n in (3, 4, 59)] == [0, 1, 1]


def test_pins_cannot_crowd_out_the_newest_message(chat, model):
    fill(chat, story())
    chat.session.entries.update(pinned=True)
    chat.say("The newest")
    assert "The newest" in prompt(model)
    assert model.asked("reply")[-1].prompt_tokens < 1100
    assert "context.pins" in warnings(chat)


@pytest.mark.parametrize("provider", ["openai", "vllm"])
def test_a_prompt_that_is_too_long_shrinks_and_is_sent_again(talk, model, provider):
    chat = talk()
    fill(chat, story(200))
    model.say(OVERFLOWS[provider], "Evening.")
    chat.say("Hello")
    refused, taken = model.asked("reply")
    assert chat.texts[-1] == "Evening."
    assert taken.prompt_tokens < min(refused.prompt_tokens / 2, 4096 if provider == "vllm" else 1e9)
    chat.say("Again")
    assert model.asked("reply")[-1].prompt_tokens < refused.prompt_tokens / 2


def test_it_is_sent_again_only_once(talk, model):
    chat = talk()
    fill(chat, story(200))
    model.always(OVERFLOWS["openai"], purpose="reply")
    chat.say("Hello")
    assert len(model.asked("reply")) == 2
    assert chat.session.failure["cause"] == "context_overflow"


def test_a_discarded_reply_is_in_no_summary(chat, model):
    model.say("A shipwreck!", "Calm seas.")
    chat.say("Look out")
    chat.regenerate()
    fill(chat, story())
    chat.say("One")
    assert Summary.objects.exists()
    assert not any("shipwreck" in request.text for request in model.requests[2:])


def test_injections_stand_at_their_depth(talk, model, ming):
    injections = [{"template": f"[At {depth}]", "depth": depth} for depth in (0, 2, 9)]
    chat = talk(settings=[make_setting(ming, injections=injections)])
    fill(chat, ["[One]", "[Two]"])
    chat.say("[Three]")
    order = ["At 9", "One", "At 2", "Two", "Three", "At 0"]
    assert re.findall(r"\[(.+?)\]", prompt(model)) == order


def amend_summary(chat, change):
    visited = visit(chat.user, chat.id)
    summary = KeptSummary.of(visited, visited.cast[0]).summary
    correct(visited, visited.cast[0], summary.pk, change(summary.text))
    chat.wait()


CANDLE, LIGHTER = "The lantern held a candle.", "The brass thing was a lighter."


@pytest.fixture
def corrected(chat, summarised):
    amend_summary(chat, lambda text: f"{text} {CANDLE} {LIGHTER} The shipwreck was at night.")
    return summarised


@pytest.mark.parametrize(
    ("method", "change"),
    [("patch", {"text": "Glass."}), ("patch", {"hidden": True}), ("delete", None)],
)
def test_a_correction_outlasts_a_rewrite_unless_it_tells_of_what_went(
    chat, model, corrected, method, change
):
    chat.do(method, f"/messages/{corrected[10].pk}", change)
    chat.say("Three")
    assert prompt(model).count(CANDLE) == 1
    assert "brass" not in prompt(model)


@pytest.mark.parametrize("how", ["rewind", "branch"])
def test_a_correction_goes_back_in_time_without_the_future(chat, model, corrected, how):
    answer = chat.do("post", f"/messages/{corrected[25].pk}/{how}")
    if how == "branch":
        chat = Chat(chat.site, chat.user, answer["id"])
    fill(chat, story(20))
    chat.say("Three")
    chat.say("Four")
    assert CANDLE in prompt(model)
    assert "shipwreck" not in prompt(model)


def test_a_correction_that_was_struck_out_stays_out(chat, model, corrected):
    amend_summary(chat, lambda text: text.replace(CANDLE, ""))
    chat.do("delete", f"/messages/{corrected[0].pk}")
    chat.say("Three")
    assert LIGHTER in prompt(model)
    assert CANDLE not in prompt(model)
