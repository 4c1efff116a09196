from random import Random

import pytest

from chatsettings.core import limits
from chatsettings.core.conditions import parse_terms, split_keys
from tests.chatsettings.playing import Chat, errors, field, injection, rule, setting


def lore(text, *keys, **more):
    return injection(text, keys=list(keys), scanDepth=1, **more)


@pytest.mark.parametrize(
    ("condition", "text", "holds"),
    [
        ("gull", "SEAGULLS", True),
        ("old pier", "the old pier", True),
        ("old pier", "pier, old", False),
        ("fog | rain & night", "fog", True),
        ("(fog | rain) & night", "fog", False),
        ("!fog & rain", "rain", True),
        ("!(fog | rain)", "sun", True),
        ("雾｜雨＆夜", "雨夜", True),
        ('"salt & tar" | x', "salt & tar", True),
        ('"salt & tar"', "tar, salt", False),
        ("a.c", "abc", False),
        ("ahoy!", "Ahoy!", True),
    ],
)
def test_a_plain_condition(condition, text, holds):
    assert bool(Chat(injection("in", condition)).hears(text)) == holds


@pytest.mark.parametrize("condition", ["fog |", "(fog", 'a "b', "a (b)", "  ", "!" * 99 + "a"])
def test_a_broken_plain_condition_is_refused(condition):
    (problem,) = errors(setting(injection("in", condition)))
    assert problem.path == "promptInjectionEntries[0].condition"


def test_terms_may_be_in_different_messages_but_cannot_span_two():
    chat = Chat(injection("both", "fog & horn"), injection("one word", "foghorn"))
    chat.say("fog", "Ming")
    assert chat.hears("horn") == ["both"]


def test_the_window_counts_rounds_and_keeps_to_its_sources():
    chat = Chat(
        injection("any", "fog", recentRoundCount=2),
        injection("mine", "fog", recentRoundCount=2, sourceTypes=["user"]),
    )
    chat.say("hello", "Ming")
    for text in ("fog", "more", "and more"):
        chat.say(text)
    assert [chat.hears("well") for _ in range(2)] == [["any"], []]


def test_the_window_is_what_the_replier_reads():
    private = rule(r"\(.*\)", "{{if ReaderName == SenderName}}$0{{end}}", ["character"])
    chat = Chat(private, injection("{{ReaderName}} knows", "key"))
    chat.say("Fine. (the key is mine)")
    assert (chat.injected("Mira"), chat.injected("Oren")) == (["Mira knows"], [])


def test_a_pattern_takes_the_first_match_of_the_newest_message():
    chat = Chat(
        injection("$1 {{Match1}} $2 $$", pattern=r"to (\w+)"),
        injection("loud", pattern="TO", regexCaseSensitive=True),
    )
    chat.say("to bed", "Ming")
    chat.say("to sea, to shore")
    assert chat.hears("hm") == ["sea sea $2 $"]


def test_injections_keep_their_order_and_blank_ones_are_left_out():
    chat = Chat(
        injection("a", depth=2), injection(" \n"), injection("x", enabled=False), injection("b")
    )
    chosen = chat.play(request="Mira")["injections"]
    assert [(one["depth"], one["text"]) for one in chosen] == [(2, "a"), (0, "b")]


def test_one_request_has_one_random_number():
    chat = Chat(injection("{{Random}}"), injection("{{expr RandomInt(1, 4)}}"))
    assert chat.injected(random=0.75) == ["0.75", "4"]


def test_when_is_used_up_only_by_a_request_that_succeeds():
    chat = Chat(field("n", 0), injection("{{when n}}a{{end}}"), injection("{{when n}}b{{end}}"))
    chat.play(set={"n": 1})
    assert [chat.injected(fails=fails) for fails in (True, False, False)] == [["a", "b"]] * 2 + [[]]


def test_a_slow_condition_is_reported_and_the_others_still_go_in():
    chat = Chat(
        injection("slow", pattern=r"(.*?)\|" * 14 + "$", title="Panel"), injection("ok", "field")
    )
    chat.say("field|" * 50 + "!")
    result = chat.play(request="Mira")
    assert [one["text"] for one in result["injections"]] == ["ok"]
    assert [(f["title"], f["code"]) for f in result["failures"]] == [("Panel", "rule.too-slow")]


def test_the_index_finds_just_what_testing_every_entry_would():
    dice, words = Random(0), ["a", "ab", "bc", "C", "灯", "x" * 30 + "y"]

    def condition(depth):
        if not depth or dice.random() < 0.3:
            return dice.choice(["", "", "!"]) + dice.choice(words)
        return f"({condition(depth - 1)} {dice.choice('&|')} {condition(depth - 1)})"

    conditions = [condition(3) for _ in range(60)]
    chat = Chat(*(injection(one, one, recentRoundCount=1) for one in conditions))
    for _ in range(40):
        text = "." + "".join(dice.choices([*words, "x" * 30, " "], k=dice.randint(0, 4)))
        assert chat.hears(text) == [c for c in conditions if parse_terms(c).hold_in(text.lower())]


def test_whole_words_know_that_japanese_has_no_spaces():
    chat = Chat(*(lore(key, key, wholeWords=True) for key in ("灯台", "ash")))
    assert chat.hears("あの灯台へ行こう, then wash up") == ["灯台"]


def test_a_pattern_stays_one_key_in_a_list_with_commas():
    assert split_keys("owl, /ho{1,3}t/，夜") == ["owl", "/ho{1,3}t/", "夜"]
    assert Chat(injection("bird", keys="owl, /ho{1,3}t/")).hears("hoot") == ["bird"]


def test_a_blank_key_and_no_chance_never_fire():
    chat = Chat(lore("blank", " "), lore("unlucky", "a", probability=0))
    chat.say("a b", "Ming")
    assert [chat.injected(random=n / 10) for n in range(11)] == [[]] * 11


def test_a_chance_is_met_about_that_often():
    chat = Chat(injection("lucky", probability=30))
    assert 40 < sum(len(chat.injected()) for _ in range(200)) < 80


@pytest.mark.parametrize(
    ("logic", "fires"),
    [("any", [0, 1, 1]), ("all", [0, 0, 1]), ("none", [1, 0, 0]), ("notAll", [1, 1, 0])],
)
def test_secondary_keys(logic, fires):
    chat = Chat(lore("in", "ship", secondaryKeys=["red", "old"], secondaryLogic=logic))
    assert [len(chat.hears(text)) for text in ("ship", "red ship", "old red ship")] == fires


def test_keys_can_keep_to_letter_case_and_hold_names():
    chat = Chat(lore("case", "Rose", keysCaseSensitive=True), lore("name", "{{Target}}"))
    assert [chat.hears(text) for text in ("a rose", "Rose", "mira")] == [[], ["case"], ["name"]]


@pytest.mark.parametrize(
    ("timing", "said", "fires"),
    [
        ({"sticky": 3}, "k....", "11100"),
        ({"cooldown": 2}, "kkkkk", "10101"),
        ({"sticky": 2, "cooldown": 2}, "kkkkk", "11001"),
        ({"delay": 3}, "kkkk", "0011"),
    ],
)
def test_timed_entries(timing, said, fires):
    chat = Chat(lore("in", "k", **timing))
    assert "".join(str(len(chat.hears(text))) for text in said) == fires


def test_taking_a_message_back_stops_the_timer_that_it_started():
    chat = Chat(lore("in", "k", sticky=9))
    chat.hears("k")
    chat.play(undo=1)
    assert chat.hears(".") == []


def test_one_entry_of_a_group_goes_in():
    drawn = Chat(injection("a", groups=["g"]), injection("b", groups=["g"]))
    assert {tuple(drawn.injected()) for _ in range(30)} == {("a",), ("b",)}
    forced = Chat(injection("a", groups="g"), injection("b", groups="g", groupOverride=True))
    assert {tuple(forced.injected()) for _ in range(10)} == {("b",)}
    scoring = {"groups": ["g"], "useGroupScoring": True}
    assert Chat(lore("a", "x", **scoring), lore("b", "x", "y", **scoring)).hears("xy") == ["b"]


def test_lore_brings_in_lore_only_when_the_setting_says_so():
    entries = [
        lore("the keeper", "tower"),
        lore("his lamp", "keeper", preventRecursion=True),
        lore("oil", "lamp"),
        lore("aloof", "keeper", excludeRecursion=True),
        lore("late", "tower", delayUntilRecursion=True),
    ]
    assert Chat(*entries).hears("tower") == ["the keeper"]
    assert Chat(*entries, recursiveScanning=True).hears("tower") == [
        "the keeper",
        "his lamp",
        "late",
    ]


def test_the_budget_goes_to_the_highest_order_and_the_lowest_comes_first():
    chat = Chat(
        injection("h" * 35, order=9), injection("m" * 35, order=5), injection("l" * 35, order=1),
        injection("free", order=0, ignoreBudget=True), tokenBudget=25,
    )  # fmt: skip
    assert [text[0] for text in chat.injected()] == ["f", "m", "h"]


def test_injections_stop_at_their_total_size(monkeypatch):
    monkeypatch.setattr(limits, "INJECTED_CHARACTERS", 50)
    result = Chat(*[injection("x" * 10)] * 4).play(request="Mira")
    assert (len(result["injections"]), len(result["failures"])) == (2, 2)


def test_an_entry_can_change_a_field_when_it_is_used():
    chat = Chat(field("n", 0), injection("{{n}}", onUse="{{set n=n+1}}"))
    assert [chat.injected(fails=fails) for fails in (True, False, False)] == [["1"], ["1"], ["2"]]
