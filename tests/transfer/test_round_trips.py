"""What leaves comes back as it was."""

import base64
import json
from io import BytesIO

from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from characters.core.memory_blocks import MemoryBlock
from rpstudio.transfer.core.card_writing import write_charx, write_png
from rpstudio.transfer.core.contents import Character, Definition, Picture
from tests.transfer.making import card, codes, picture, png, read, script

words = st.text(st.characters(codec="utf-8", exclude_characters="\0\r"), max_size=30)
names = st.from_regex(r"[A-Za-z灯台é][A-Za-z灯台é.%]{0,8}", fullmatch=True)
MACROS = ["{{char}}", "{{user}}", "{{random::a::b}}", "{{getvar::hp}}", "{{odd}}", "{{", "}}", "$1"]
prose = st.lists(words | st.sampled_from([*MACROS, "\\", '"', "\n"]), max_size=5).map("".join)
entries = st.fixed_dictionaries(
    {"keys": st.lists(names, max_size=3), "content": prose},
    optional={
        "enabled": st.booleans(),
        "constant": st.booleans(),
        "insertion_order": st.integers(0, 500),
        "shelf": words,
        "extensions": st.fixed_dictionaries(
            {"position": st.integers(0, 6), "sticky": st.integers(0, 3)}
        ),
    },
)
scripts = st.builds(script, st.sampled_from(["a", "/(b)+/gi", "/c.d/s"]), prose)
cards = st.builds(
    card,
    name=names,
    description=prose,
    personality=prose,
    mes_example=prose,
    post_history_instructions=prose,
    first_mes=prose,
    alternate_greetings=st.lists(prose, max_size=2),
    character_book=st.fixed_dictionaries({"entries": st.lists(entries, max_size=3)}),
    extensions=st.fixed_dictionaries(
        {"regex_scripts": st.lists(scripts, max_size=2), "stranger": st.dictionaries(names, words)}
    ),
)
writers = st.sampled_from([write_png, write_charx])

SETTING = {
    "version": 1,
    "name": "Purse",
    "stateFieldDefinitions": [{"id": "coins", "displayName": "Coins", "type": "number"}],
    "regexEntries": [
        {"title": "Pay", "search": "pay (\\d+)", "replace": "{{set coins=coins*2}}"},
        {"title": "Rain", "search": "a/(b)", "replace": "$1 for {{UserName}}", "minDepth": 2},
    ],
    "promptInjectionEntries": [
        {
            "title": "Tide",
            "template": "{{coins}} left",
            "conditionType": "plainText",
            "condition": "sea & !dry",
        },
        {
            "title": "Gulls",
            "template": "Loud.",
            "conditionType": "plainText",
            "condition": "gull | tern",
        },
    ],
}
characters = st.builds(
    Character,
    st.builds(
        Definition,
        name=names,
        tagline=words,
        about=words,
        preset=words.map(lambda text: f"---\nname: Wren\nnick: [W]\n---\nNets. {text}"),
        greetings=st.lists(words, max_size=3),
        scene=st.sampled_from([{}, {"privateAfterthought": False}]),
        rating=st.sampled_from(["general", "mature"]),
        settings=st.sampled_from([[], [SETTING]]),
        memory_blocks=st.lists(
            st.builds(MemoryBlock, st.just("home"), names, names, names), max_size=1
        ),
    ),
    st.sampled_from([None, Picture("main", picture(), "png")]),
    st.lists(
        st.builds(Picture, names, st.just(picture(kind="WEBP")), st.just("webp"), st.booleans()),
        max_size=2,
        unique_by=lambda one: one.name,
    ),
)


def chunk_of(file, keyword="ccv3"):
    """As a reader that is not ours finds it."""
    return json.loads(base64.b64decode(Image.open(BytesIO(file)).text[keyword]))


def contents(character):
    return character.definition.model_dump(), character.avatar, character.pictures


@given(characters, writers)
def test_a_persona_made_here_comes_back_whole(character, write):
    reading = read(write(character))
    assert reading.problems == []
    assert contents(reading.content) == contents(character)


@given(cards, writers)
@settings(max_examples=40)
def test_an_imported_card_comes_back_whole(given, write):
    first = read(given)
    again = read(write(first.content, first.original))
    assert contents(again.content) == contents(first.content)


@given(cards)
@settings(max_examples=40)
def test_another_program_gets_what_it_gave(given):
    first = read(given)
    written = chunk_of(write_png(first.content, first.original))
    before, after = given["data"], written["data"]
    for key in ("name", "description", "personality", "mes_example", "post_history_instructions"):
        assert after[key] == before[key]
    assert after["extensions"].items() >= before["extensions"].items()
    kept = after.get("character_book", {"entries": []})["entries"]
    for old, new in zip(before["character_book"]["entries"], kept, strict=True):
        assert new.items() >= old.items()


def test_a_png_has_both_chunks_and_every_field_that_v3_requires():
    file = write_png(Character(Definition(name="Wren", preset="{{Target}} greets {{User}}.")))
    written = chunk_of(file)
    assert (written["spec"], chunk_of(file, "chara")["spec"]) == ("chara_card_v3", "chara_card_v2")
    assert written["data"]["description"] == "{{char}} greets {{user}}."
    assert written["data"].keys() >= {
        *("name", "description", "tags", "creator", "character_version", "mes_example"),
        *("extensions", "system_prompt", "post_history_instructions", "first_mes", "personality"),
        *("alternate_greetings", "scenario", "creator_notes", "group_only_greetings"),
    }


def test_rules_and_injections_leave_as_scripts_and_lore_where_they_can():
    data = chunk_of(write_png(Character(Definition(name="W", preset="", settings=[SETTING]))))[
        "data"
    ]
    [rain] = data["extensions"]["regex_scripts"]
    assert (rain["findRegex"], rain["replaceString"]) == ("/a\\/(b)/gi", "$1 for {{user}}")
    tide, gulls = data["character_book"]["entries"]
    assert (tide["content"], gulls["keys"]) == ("{{getvar::coins}} left", ["gull", "tern"])
    assert tide["keys"] == ["/^(?:(?:(?=.*sea)(?!(?=.*dry))))/is"]


def test_an_edit_made_here_leaves_and_the_other_entries_keep_their_own_fields():
    lore = [
        {"keys": ["a"], "content": "Old", "shelf": 1},
        {"keys": ["b"], "content": "B", "shelf": 2},
    ]
    first = read(card(character_book={"entries": lore}))
    first.content.definition.settings[0]["promptInjectionEntries"][0]["template"] = "New"
    edited, same = chunk_of(write_png(first.content, first.original))["data"]["character_book"][
        "entries"
    ]
    assert (edited["content"], same["shelf"]) == ("New", 2)


def test_an_edit_made_elsewhere_wins_over_the_copy_in_the_extensions():
    written = chunk_of(write_png(read(card()).content))
    written["data"]["description"] = "She has sold the boat."
    reading = read(png(ccv3=written))
    assert reading.content.definition.preset == "She has sold the boat."
    assert "left-out.edited-elsewhere" in codes(reading)


def test_a_copy_in_the_extensions_is_checked_like_anything_else():
    written = chunk_of(write_png(read(card()).content))
    written["data"]["extensions"]["rpstudio"]["persona"]["scene"] = {"loudness": 11}
    assert read(written).refusal


def test_lore_that_was_written_loosely_leaves_in_the_standard_types():
    loose = {"keys": "ebb, tide", "content": "Sea", "enabled": "false"}
    reading = read(card(character_book={"entries": [loose]}))
    [entry] = read(write_png(reading.content, reading.original)).original["character_book"][
        "entries"
    ]
    assert (entry["keys"], entry["enabled"]) == (["ebb", "tide"], False)
