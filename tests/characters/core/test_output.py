from dataclasses import replace
from datetime import timedelta
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from characters.core.output import (
    Action,
    Later,
    Protocol,
    Reply,
    limit_bubbles,
    parse_reply,
    render_reply,
    reveal_offsets,
)
from characters.core.presets import parse_preset
from characters.core.scenes import Scene, merge
from characters.core.status import StatusLine

PRESET = """---
status:
  - {key: mood, label: 心情}
  - {key: energy, max: 100}
  - {key: nerve, max: 9, writer: judge}
elements: [sticker, react]
think: tag
---
You are Wren."""


def protocol_for(source=PRESET, stickers=("Blush",), rule_patterns=(), **scene):
    return Protocol.of(
        parse_preset(source),
        merge(scene),
        name="Wren",
        private=True,
        stickers=stickers,
        rule_patterns=rule_patterns,
    )


WREN, PLAIN = protocol_for(), protocol_for("You are Wren.")
WHOLE = Reply(
    bubbles=("you found it?", "it still loses\na minute"),
    thoughts=("He has the pocket watch.",),
    status=(StatusLine("mood", "shy"), StatusLine("energy", "-5"), StatusLine("favor", "+1", "Bo")),
    actions=(Action("sticker", "blush"), Action("poke", "Ming"), Action("react", "🐱")),
    later=Later(20, "return the watch"),
)


def parse(text, protocol=WREN):
    return parse_reply(text, finished=True, protocol=protocol)


def assert_drafts_only_grow(text, protocol=WREN):
    final = parse(text, protocol).bubbles
    for end in range(len(text) + 1):
        draft = parse_reply(text[:end], finished=False, protocol=protocol).bubbles
        assert len(draft) <= len(final), text[:end]
        assert all(map(str.startswith, final, draft)), text[:end]


def test_a_rendered_reply_reads_back_whole():
    assert parse(render_reply(WHOLE)) == WHOLE
    assert parse(render_reply(Reply(silent=True))) == Reply(silent=True)
    assert_drafts_only_grow(render_reply(WHOLE))


@pytest.mark.parametrize(
    ("text", "bubbles"),
    [
        ("<think>plan</think>Evening.", ["Evening."]),
        ("<think>a</think>Even<thinking>b</thinking>ing.", ["Evening."]),
        ("<think>try <message>draft</message>?</think><message>real</message>", ["real"]),
        ("before<message>in</message>after", ["before", "in", "after"]),
        ("<message>one\n<message>two", ["one", "two"]),
        ("<message>one</message\n<MESSAGE >two</ message>", ["one", "two"]),
        ("<response><msg>one</msg></response>", ["one"]),
        ("```xml\n<message>one</message>\n```", ["one"]),
        ("1. <message>one</message>\n2. <message>two</message>", ["one", "two"]),
        ("<message>one</message></think>", ["one"]),
        ("<message>cut off</mess", ["cut off"]),
        ('one <sticker name="blu', ["one"]),
        ("<sticker>blush</sticker>one", ["one"]),
        ('<sticker name="blush">one', ["one"]),
        ("<later minutes=5>the kettle\nback soon", ["back soon"]),
        ("<status>\nmood: shy\nsee you", ["see you"]),
        ("<status>mood: shy<message>one</message>", ["one"]),
        ("one\n**mood**: shy\n- energy -5\n心情：开心", ["one"]),
        ("Wren: one<message>Wren：two</message>", ["one", "two"]),
        ("<message>one</message><silent/>", ["one"]),
        ("<speech>one\ntwo</speech>\n<dance/>", ["one\ntwo"]),
        ("I <3 List<int>, and 1 < 2 > 0 <", ["I <3 List<int>, and 1 < 2 > 0 <"]),
        ("try\n```html\n<p>hi</p>\n```", ["try\n```html\n<p>hi</p>\n```"]),
        ("<message>mood: a word I dislike</message>", ["mood: a word I dislike"]),
        ("Energy: is what I lack\nenergy: 4 of 100 (tired)", ["Energy: is what I lack"]),
        ("Mood: a word that I dislike\nMood: quite shy", ["Mood: a word that I dislike"]),
        ("心情：这种东西我早就没有了。", ["心情：这种东西我早就没有了。"]),
        ("one\nmood: shy, but glad that he came\nEnergy: -5 after the long walk", ["one"]),
        ("< think >plan< /think >< message >one< / message >< message>two", ["one", "two"]),
        ('one< sticker name="blush" />< status >mood: shy< /status >', ["one"]),
        ("if cost < energy then x = 1", ["if cost < energy then x = 1"]),
        ("so cost < energy and 2 > 1, and r < s", ["so cost < energy and 2 > 1, and r < s"]),
        # The rest are shapes that a 1.7B model wrote.
        ("<message>one</message>\n<mood>calm</mood>\n<status>4 of 9</status>", ["one"]),
        ("<message>one</message><energy>8 of 9</energy>\n<old_energy>7</old_energy", ["one"]),
        ("<think>\nHe asks nicely.\n\n<message>\none\n\n<status>\nI feel fine, so", ["one"]),
        ("<think>\nI am ready. What is new?\n<react>\n<blush>\n</blush>\n</react>", []),
        (
            "Here you are:\n\n<sticker>:\n<!-- image data -->\n\n<poke>:\n<!-- poke data -->\n\n"
            "A calm day ahead!\n\n<p>\n<i>\n<!-- footnotes -->\n\n<!-- this is where",
            ["Here you are:", "A calm day ahead!"],
        ),
        (
            "<message>\nhow are you now?\n- mood: calm\n- energy: 80 of 100\n\nmhmm\n\n"
            "- favor: 50 of 100\n\nwhat's up with you?\n- mood",
            ["how are you now?\n\nmhmm\n\nwhat's up with you?"],
        ),
        (
            "<think>\n\n<message>\nI'd love to get coffee.\n\n"
            "How you are now (let it show, but never recite it):\n- mood: calm\nAbout Ming:\n"
            '- favor: 50 of 100\n\n<sticker name="blush"/>\n\nIt is Monday, 2027-',
            ["I'd love to get coffee."],
        ),
        (
            "Hey Ming!\n\n- Mood: I'm feeling pretty calm today.\n\nAs for",
            ["Hey Ming!\n\nAs for"],
        ),
        ("你好，我叫做墨西哥；)", ["你好，我叫做墨西哥；)"]),
    ],
)
def test_no_text_is_lost_and_nothing_hidden_shows_at_any_point(text, bubbles):
    assert list(parse(text).bubbles) == bubbles
    assert_drafts_only_grow(text)


@pytest.mark.parametrize("protocol", [WREN, PLAIN])
def test_a_reply_may_begin_or_end_inside_a_thought(protocol):
    assert parse("plan</think>Evening.", protocol) == Reply(("Evening.",), ("plan",))
    cut_short = "I must use <message> tags and"
    assert parse(f"<think>{cut_short}", protocol) == Reply(thoughts=(cut_short,))


def test_a_draft_shows_words_as_soon_as_they_are_safe():
    for text in ("<think>a</think><message>Good ev", "Good ev", "Good ev<"):
        assert parse_reply(text, finished=False, protocol=WREN).bubbles == ("Good ev",)


@pytest.mark.parametrize(
    "text",
    [
        "SKIP",
        " **SKIP** ",
        "skip.",
        "SKIP（没什么想说的）",
        "[SKIP] (nobody asked me)",
        "<think>no</think><message>SKIP</message>",
        "<silent>",
        "<silent>not my business</silent>",
        "<silent/> (nothing to add)",
        "<message></message>",
    ],
)
def test_ways_of_saying_nothing(text):
    assert (parse(text).bubbles, parse(text).silent) == ((), True)
    assert_drafts_only_grow(text)


@pytest.mark.parametrize(
    "text", ["Skip the stairs, take the lift", "SKIP (sorry) it is", "<message>skip</message>", "S"]
)
def test_skip_is_otherwise_a_word(text):
    assert (len(parse(text).bubbles), parse(text).silent) == (1, False)


def test_an_empty_reply_is_not_a_choice_of_silence():
    assert parse(" \n") == Reply()


@pytest.mark.parametrize(
    "text",
    [
        "<status>mood：shy\r\n* energy = -5</status>",
        "<status>mood: shy, energy: -5</status>",
        '<status>{"mood": "shy", "energy": -5}</status>',
        "<status mood='shy' energy=-5/>",
        "<status><mood>shy</mood><energy>-5</energy></status>",
        "<mood>shy</mood> <energy>-5",
    ],
)
def test_status_in_other_shapes(text):
    assert parse(text) == Reply(status=WHOLE.status[:2])


@pytest.mark.parametrize(
    ("tag", "minutes"),
    [("minutes=“5”", 5), ('hours="2"', 120), ("", 20), ('minutes="99999"', 1440)],
)
def test_later_has_a_sane_wait(tag, minutes):
    assert parse(f"<later {tag}>tea</later>").later == Later(minutes, "tea")


def test_tags_that_rules_may_want_are_left_to_them():
    text = "<status>HP 9</status>\n<secret>the key</secret>"
    assert parse(text, PLAIN).bubbles == (text,)
    for pattern, shown in [("<secret>.*", "<secret>the key</secret>"), ("(?<=a)b", "the key")]:
        protocol = protocol_for(rule_patterns=[pattern])
        assert parse("<secret>the key</secret>", protocol).bubbles == (shown,)


def test_only_declared_actions_are_performed():
    text = "<message sticker=blush>hi</message><sticker name=wave/><poke/><react>👍🏽</react>"
    actions = parse(text + '<react emoji="any words"/>').actions
    assert [WREN.admit(action) for action in actions] == [
        Action("sticker", "Blush"),
        None,
        None,
        Action("react", "👍🏽"),
        None,
    ]
    assert not any(map(protocol_for(actions=False).admit, actions))


def test_instructions_teach_only_what_is_allowed():
    taught = WREN.instructions()
    assert all(word in taught for word in ("<think>", '"Blush"', "<react", "<later", "- energy"))
    assert not any(word in taught for word in ("<poke", "nerve", "impression"))
    bare = protocol_for(
        stickers=(), think="native", status=False, later=False, memory={"enabled": False}
    )
    assert not any(tag in bare.instructions() for tag in ("<think", "<stick", "<later", "<status"))
    assert PLAIN.instructions() == ""
    assert "<message>" not in replace(PLAIN, thinking="tag").instructions()


elements = st.sampled_from(
    [
        "<think>HIDDEN <message>HIDDEN</message></think>",
        "<status>\nmood: HIDDEN\n</status>",
        "<status>energy: +1\n",
        '<later minutes="3">HIDDEN</later>',
        '<sticker name="HIDDEN"/>',
        "<message>",
        "</message>",
        "<silent/>",
        "\n",
        "灯台🌙 ",
        "word ",
    ]
)


@given(st.lists(elements, max_size=10))
def test_any_mix_of_elements_shows_its_words_and_nothing_else(parts):
    text = "".join(parts)
    shown = " ".join(parse(text).bubbles).split()
    assert shown == [part.strip() for part in parts if part.endswith(" ")]
    assert_drafts_only_grow(text)


def test_bubbles_are_split_between_sentences_and_joined_from_the_end():
    scene = merge({"maxBubbles": 3, "maxBubbleChars": 20})
    assert limit_bubbles(["It was late. We ran for it."], scene) == (
        "It was late.",
        "We ran for it.",
    )
    assert limit_bubbles(list("abcde"), scene) == ("a", "b", "c\nd\ne")


@given(st.lists(st.text("ab。. \n", min_size=1, max_size=90).map("x{}x".format), max_size=9))
def test_limits_lose_no_text(bubbles):
    limited = limit_bubbles(bubbles, merge({"maxBubbles": 4, "maxBubbleChars": 20}))
    assert "".join("".join(limited).split()) == "".join("".join(bubbles).split())
    assert len(limited) <= 4
    assert all(0 < len(bubble) <= 20 for bubble in limited[:3])


def test_the_first_bubble_is_at_once_and_the_rest_take_typing_time():
    bubbles = ["x" * 99, "x" * 15, "x" * 999]
    steady = reveal_offsets(bubbles, merge({"delayJitter": 0}), Random(1))
    assert [offset.total_seconds() for offset in steady] == [0, 1.8, 6.8]
    waits = {reveal_offsets(bubbles, Scene(), Random(seed))[1] for seed in range(50)}
    assert len(waits) == 50
    assert timedelta(seconds=1.08) <= min(waits) < max(waits) <= timedelta(seconds=2.52)
