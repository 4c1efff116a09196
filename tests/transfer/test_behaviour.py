"""Imported lore and scripts, run by the ordinary engine."""

import pytest

from chatsettings.core.state import State
from rpstudio.transfer.core.lorebooks import BEFORE_THE_CHAT, NEAR_THE_END
from tests.transfer.making import book, card, codes, read, script
from tests.transfer.running import entry, fired, greeting, injected, rulebook, seen


def test_a_whole_word_is_found_among_japanese_and_not_inside_an_english_word():
    lore = book(*(entry([key], key, matchWholeWords=True) for key in ("灯台", "ash")))
    assert fired(lore, "あの灯台へ行こう, then wash up") == ["灯台"]


def test_a_regex_key_in_a_list_with_commas_stays_one_key():
    lore = book(entry("owl, /ho{1,3}t/"))
    assert rulebook(lore).lore.entries[0].injection.keys == ("owl", "/ho{1,3}t/")
    assert fired(lore, "hoot") == ["Lore"]


@pytest.mark.parametrize("random", [0, 0.5, 0.999])
def test_a_blank_key_and_a_chance_of_nothing_never_fire(random):
    lore = book(entry([" "]), entry([]), entry(["tide"], probability=0))
    assert fired(lore, "the tide is in", random=random) == []


@pytest.mark.parametrize(("logic", "firing"), [(0, "a ab"), ("1", "- a"), (2, "-"), (3, "ab")])
def test_secondary_keys(logic, firing):
    lore = book(entry(["x"], keysecondary=["a", "b"], selective=True, selectiveLogic=logic))
    assert [text for text in ("-", "a", "ab") if fired(lore, f"x {text}")] == firing.split()


@pytest.mark.parametrize(
    ("fields", "texts", "fires"),
    [
        ({}, ["Tide", "b"], True),
        ({}, ["tide", "b", "c"], False),
        ({"scanDepth": "3"}, ["tide", "b", "c"], True),
        ({"scanDepth": 0}, ["tide"], False),
        ({"caseSensitive": True}, ["Tide"], False),
        ({"extensions": {"case_sensitive": True}}, ["Tide"], False),
        ({"caseSensitive": False, "extensions": {"case_sensitive": True}}, ["Tide"], True),
        ({"key": ["cafe\u0301"]}, ["café"], True),
        ({"keys": []}, ["tide"], True),
        ({"disable": True}, ["tide"], False),
        ({"enabled": False}, ["tide"], False),
        ({"constant": True}, ["nothing"], True),
        ({"keysecondary": ["moon"]}, ["tide"], True),
        ({"selective": True}, ["tide"], True),
        ({"probability": 0, "useProbability": False}, ["tide"], True),
        ({"delay": 2}, ["tide"], False),
        ({"characterFilter": {"isExclude": False, "names": [], "tags": []}}, ["tide"], True),
        ({"characterFilter": {"names": ["Orla", "Wren"]}}, ["tide"], True),
        ({"characterFilter": {"names": ['"Orla"']}}, ["tide"], False),
        ({"characterFilter": {"names": ["Wren"], "isExclude": True}}, ["tide"], False),
        ({"content": "@@dont_activate\nLore"}, ["tide"], False),
        ({"content": "@@scan_depth 3\n@@odd\nLore"}, ["tide", "b", "c"], True),
        ({"key": ["{{user}}"]}, ["ming"], True),
        ({"key": ["a|b (c)"]}, ["a"], False),
        ({"depth": None, "order": "high", "position": "sideways"}, ["tide"], True),
    ],
)
def test_when_an_entry_fires(fields, texts, fires):
    assert fired(book(entry(["tide"]) | fields), *texts) == ["Lore"] * fires


def test_only_lore_that_never_changes_stands_before_the_chat():
    lore = book(
        entry([], "For {{user}}", constant=True),
        entry([], "{{random:a,a}}", constant=True),
        entry(["tide"], "keyed", position=0),
        entry(["tide"], "placed", position=4, depth=3),
    )
    depths = {one.text: one.depth for one in injected(lore, "tide").injections}
    assert depths == {
        "For Ming": BEFORE_THE_CHAT,
        "a": NEAR_THE_END,
        "keyed": NEAR_THE_END,
        "placed": 3,
    }


def test_order_groups_recursion_and_the_budget():
    assert fired(book(entry("x", "B", order=2), entry("x", "A", order=1)), "x") == ["A", "B"]
    assert fired(
        book(entry("x", "A", group="g"), entry("x", "B", group="g", groupOverride=True)), "x"
    ) == ["B"]
    chain = (entry("x", "the moon"), entry("moon", "is full"))
    assert fired(book(*chain), "x") == ["the moon"]
    assert fired(book(*chain, recursive_scanning=True), "x") == ["the moon", "is full"]
    assert fired(book(entry("x", "a" * 99), entry("x", "B", order=200), token_budget=5), "x") == [
        "B"
    ]


def test_entries_of_one_order_follow_their_numbers_however_the_file_lists_them():
    assert fired({"entries": {"10": entry("x", "B"), "9": entry("x", "A")}}, "x") == ["A", "B"]


def test_a_sticky_entry_stays():
    lore = book(entry("tide", sticky=3))
    assert fired(lore, "gone", state=State().after(injected(lore, "tide").effect)) == ["Lore"]


def test_a_cards_lore_is_about_its_own_character_whoever_replies():
    given = card(
        name="Orla",
        character_book={"entries": [{"keys": ["{{char}}"], "content": "{{char}} rows."}]},
    )
    [injection] = read(given).content.definition.settings[0]["promptInjectionEntries"]
    assert (injection["keys"], injection["template"]) == (["Orla"], "Orla rows.")


@pytest.mark.parametrize(
    ("find", "replace", "text", "shown"),
    [
        ("a", "-", "A a a", "A - a"),
        ("/a/gi", "-", "A a", "- -"),
        ("/^a.b$/sm", "-", "x\na\nb\ny", "x\n-\ny"),
        ("(a)(b)?", "{{match}}|$0|$1|$2|$$|$&", "a", "a|a|a||$$|$&"),
        ("(a)" * 9 + "(b)", "$10", "a" * 9 + "b", "b"),
        ("(?<hp>\\d+)", "$<hp>0", "7", "70"),
        ("a", "\\north\\1 {{unknown}} {{{char}}}", "a", "\\north\\1 {{unknown}} {Wren}"),
        ("a", "{{user}} {{isodate}}", "a", "Ming 2027-03-01"),
        ("(\\d)", "{{setvar::hp::$1}}{{addvar::hp::2}}{{getvar::hp}}", "5", "7"),
        ("a", "```html\n<body>x</body>\n```", "a", "<body>x</body>\n"),
    ],
)
def test_a_script_replaces_as_it_did(find, replace, text, shown):
    assert seen(script(find, replace), text) == shown


def test_a_script_keeps_to_its_views_sources_and_depths():
    assert [seen(script("a", "-", markdownOnly=True), "a", c) for c in ("user", "character")] == [
        "-",
        "a",
    ]
    old = script("a", "-", promptOnly=True, minDepth=2, maxDepth=-1)
    assert [seen(old, "a", "character", depth) for depth in (1, 2, 99)] == ["a", "-", "-"]
    assert seen(old, "a", depth=5) == "a"
    assert [
        seen(script("a", "-", placement=[1]), "a", source=s) for s in ("user", "character")
    ] == ["-", "a"]
    assert seen(script("\\[(.*)\\]", "$1", trimStrings=["x"]), "[axb]") == "ab"


def test_a_name_in_a_pattern_is_plain_text():
    assert (
        seen(script("{{char}}:", "", substituteRegex=1), "Unit (7)+: hi", name="Unit (7)+") == " hi"
    )


def test_a_broken_pattern_is_named_and_the_other_scripts_work():
    broken = script("[oak", scriptName="Trees")
    [error] = read(broken).refusal
    assert (error.message().startswith("Trees: "), error.path) == (True, "[0].findRegex")
    reading = read([broken, script("a", "-")])
    assert (reading.counts["rules"], reading.problems[0].severity) == (2, "warning")
    assert seen([broken, script("a", "-")], "a") == "-"


def test_what_a_script_cannot_do_here_is_reported():
    reading = read(script("a", '<script></script><img src="https://far.example/a">', placement=[5]))
    assert codes(reading) == ["left-out.javascript", "approximated.remote", "left-out.placement"]


def test_a_script_with_no_place_ticked_runs_nowhere():
    assert seen(script("rain", "sun", placement=[]), "rain") == "rain"
    assert codes(read(script("rain", placement=[]))) == ["approximated.no-placement"]


def test_keys_that_were_edited_win_over_their_stale_copies():
    stale = {"keys": ["ebb"], "extensions": {"probability": 0}}
    lore = book(entry(["tide"], uid=0, probability=100, **stale))
    assert (fired(lore, "tide"), fired(lore, "ebb")) == (["Lore"], [])


@pytest.mark.parametrize(
    "lore",
    [
        [entry(["tide"])],
        {"entries": [{"keys": ["tide"], "text": "Lore", "displayName": "Sea"}]},
        {"entries": [{"keywords": ["tide"], "entry": "Lore"}]},
        book(entry(["tide"]), token_budget=-1),
    ],
)
def test_other_programs_books_bring_their_text(lore):
    assert (fired(lore, "tide"), fired(lore, "ebb")) == (["Lore"], [])


def test_only_a_fence_that_holds_a_page_is_opened():
    code, page = "```yaml\nhp: 3\n```\n<style></style>", "<body>HP</body>\n"
    assert greeting(f"{code}```text\n{page}```")[0] == code + page
