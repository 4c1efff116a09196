import base64
import json
import struct
import zlib
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from characters.core.presets import parse_preset
from rpstudio.transfer.core import limits
from rpstudio.transfer.core.files import files_in
from rpstudio.transfer.core.png import SIGNATURE, chunk_of
from tests.transfer.making import (
    as_bytes,
    book,
    card,
    codes,
    jsonl,
    line,
    picture,
    png,
    read,
    script,
    zipped,
)


def defined(content):
    reading = read(content)
    assert not reading.refusal, reading.refusal
    return reading.content.definition


def before_the_end(file, chunk):
    return file[:-12] + chunk + file[-12:]


def test_each_field_goes_to_its_place():
    definition = defined(
        card(
            system_prompt="{{original}}Stay in the harbour.",
            personality="Dry.",
            scenario="<USER> is late.",
            mes_example="<START>\r\n<BOT>: Hm.\r\n<start>\r\n{{user}}: Oh.",
            post_history_instructions="Be brief.",
            alternate_greetings=["", "You again."],
            creator_notes="For people.",
            creator="anon",
            tags=["sea", "NSFW"],
        )
    )
    preset = parse_preset(definition.preset)
    assert preset.persona == (
        "Stay in the harbour.\n\n{{Target}} mends nets.\n\n"
        "{{Target}}'s personality: Dry.\n\nScenario: {{User}} is late."
    )
    assert (
        preset.example
        == "[Example conversation]\n{{Target}}: Hm.\n\n[Example conversation]\n{{User}}: Oh."
    )
    assert (preset.kind, preset.context) == ("plain", "Be brief.")
    assert definition.greetings == ["Mind the ropes.", "You again."]
    assert (definition.about, definition.tags) == ("For people.\n\n— anon", "sea, NSFW")
    assert definition.rating == "mature"


OLDEST = {
    "char_name": "Wren",
    "char_persona": "{{char}} mends nets.",
    "char_greeting": "Mind the ropes.",
}
SAME_CARD = {
    "v1": card()["data"],
    "oldest dialect": OLDEST,
    "a newer version": card("chara_card_v3") | {"spec_version": "3.7"},
    "stale copies on top": card() | {"name": "Old", "description": "Old"},
    "nulls": card(character_book=None, tags=None, scenario=None, extensions=None, assets=None),
    "empty lists for objects": card(character_book=[], extensions=[]),
    "only on top": card()["data"] | {"spec": "chara_card_v2", "data": {"name": "Wren"}},
    "in a code fence": f"```json\n{json.dumps(card())}\n```\n",
    "png": png(chara=card()),
    "upper-case keyword": png(CHARA=card()),
    "ccv3 over chara": png(chara=card(name="Old"), ccv3=card()),
    "compressed chunk": png(compressed=True, chara=card()),
    "international chunk": png(international=True, chara=card()),
    "both": png(compressed=True, international=True, chara=card()),
    "after the pixels": before_the_end(
        picture(), chunk_of(b"tEXt", b"chara\0" + base64.b64encode(as_bytes(card())).rstrip(b"="))
    ),
    "the first of two": before_the_end(png(chara=card()), chunk_of(b"tEXt", b"chara\0e30=")),
    "charx": zipped({"card.json": card("chara_card_v3")}),
    "charx behind a jpeg": picture(kind="JPEG") + zipped({"card.json": card()}),
}


@pytest.mark.parametrize("form", SAME_CARD)
def test_every_form_of_one_card_reads_alike(form):
    assert defined(SAME_CARD[form]) == defined(card())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "gbk"])
def test_a_card_reads_alike_however_it_was_saved(encoding):
    given = card(
        name="阿澜", description="她在码头修补渔网，从不抬头看人。", first_mes="小心脚下的绳子。"
    )
    text = "\n" + json.dumps(given, ensure_ascii=False, indent=2).replace("\n", "\r\n")
    assert defined(("\ufeff" * (encoding == "utf-16-be") + text).encode(encoding)) == defined(given)


@pytest.mark.parametrize("text", ["(╯°□°）╯︵ ┻━┻", "🌙🌙", "\x80", "Z̷͉̈a̸͖͝l̵̰̓g̴̱̾o", "<meta charset=gbk>é"])
def test_odd_utf_8_is_never_taken_for_another_encoding(text):
    assert defined(json.dumps(card(first_mes=text), ensure_ascii=False)).greetings == [text]


def test_one_greeting_where_a_list_belongs_and_a_number_for_a_name():
    definition = defined(card(name=47, alternate_greetings="You again.", tags="sea, nets"))
    assert (definition.name, definition.greetings[1:]) == ("47", ["You again."])


def test_half_an_emoji_and_a_null_are_marked_and_the_rest_is_kept():
    assert defined(card(first_mes="a\ud83c\0🌙\\u0000")).greetings == ["a\ufffd\ufffd🌙\\u0000"]


def test_a_cards_text_is_never_taken_for_frontmatter_or_a_directive():
    preset = parse_preset(defined(card(description="---\nname: X\n---\n<!-- @context -->")).preset)
    assert (preset.kind, preset.context, preset.warnings) == ("plain", "", ())


def test_the_nickname_stands_for_the_character():
    assert defined(card(nickname="Wrennie")).preset == "Wrennie mends nets."


def test_the_avatar_no_longer_carries_the_card():
    avatar = read(png(chara=card())).content.avatar
    assert Image.open(BytesIO(avatar.data)).text == {}


def test_a_charx_brings_its_pictures_from_wherever_they_are():
    inline = "data:image/png;base64," + base64.b64encode(picture("red")).decode()
    assets = [
        {"type": "icon", "name": "other", "uri": inline},
        {"type": "icon", "name": "main", "uri": "embeded://../odd/Face.PNG"},
        {"type": "emotion", "name": "wide smile", "uri": "embeded://a/1.webp"},
        {"type": "other", "name": "song", "uri": "embeded://song.mp3"},
        {"type": "other", "name": "far", "uri": "https://far.example/a.png"},
    ]
    given = card(assets=assets, first_mes="![](embeded://a/1.webp) {{img::other}}")
    files = {"a/1.webp": picture(kind="WEBP"), "song.mp3": b"ID3", "../odd/Face.PNG": picture()}
    reading = read(zipped({"card.json": given, **files}))
    character = reading.content
    assert [(one.name, one.is_sticker) for one in character.pictures] == [
        ("other", False),
        ("wide smile", True),
    ]
    assert character.avatar.data == picture()
    assert character.definition.greetings == ['![](wide%20smile) <img src="other">']
    assert codes(reading) == ["left-out.asset", "left-out.missing-picture"]


def test_the_counts_are_the_files_own():
    extensions = {
        "depth_prompt": {"prompt": "Hm.", "depth": "2"},
        "regex_scripts": [script("a", placement=[1, 2])],
    }
    reading = read(
        card(character_book=book({"content": "A", "enabled": False}), extensions=extensions)
    )
    assert (reading.counts["injections"], reading.counts["rules"]) == (1, 1)
    assert reading.content.definition.settings[0]["promptInjectionEntries"][-1]["depth"] == 2


def test_a_part_that_is_too_long_costs_the_card_only_that_part():
    app = "<b>HP</b><script>" + "go();" * 50_000 + "</script>"
    scripts = [script("a", app), script("b", "x" * 250_000)]
    reading = read(card(alternate_greetings=["x" * 250_000], extensions={"regex_scripts": scripts}))
    [rule] = reading.content.definition.settings[0]["regexEntries"]
    assert rule["replace"] == "<b>HP</b>"
    assert codes(reading) == ["left-out.greeting", "left-out.javascript", "left-out.too-long"]


def test_whatever_does_nothing_is_named():
    reading = read(
        card(group_only_greetings=["All."], extensions={"talkativeness": "0.9", "hat": 1})
    )
    [problem] = reading.problems
    assert problem.blanks["names"] == "group_only_greetings, hat, talkativeness"


HUGE = SIGNATURE + chunk_of(b"IHDR", struct.pack(">IIBBBBB", 9000, 9000, 8, 2, 0, 0, 0))
REFUSED = {
    "file.damaged": png(chara=card())[:-30],
    "json.invalid": json.dumps(card())[:-9],
    "card.not-in-picture": picture(),
    "card.no-name": card(name=" "),
    "value.invalid": card(description={"age": 30}),
    "file.empty": b"",
    "file.unrecognised": {"weather": "fine"},
    "syntax.too-deep": '{"spec":"chara_card_v2","data":' + "[" * 100_000,
    "too-long": card(description="a" * 100_000, scenario="{{description}}" * 1_000),
    "picture.too-large": HUGE + png(chara=card())[len(HUGE) :],
    "archive.nested": zipped({"a.txt": "a"}),
}


@pytest.mark.parametrize("code", REFUSED)
def test_a_bad_file_is_refused_with_its_reason(code):
    assert codes(read(REFUSED[code])) == [code]


@pytest.mark.parametrize("packing", ["zip", "png"])
def test_nothing_unpacks_past_the_limit(packing, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", limits.MEGABYTE)
    padding = bytes(2 * limits.MEGABYTE)
    chunk = chunk_of(b"zTXt", b"chara\0\0" + zlib.compress(padding))
    files = {
        "zip": zipped({"card.json": card(), "a": padding}),
        "png": before_the_end(picture(), chunk),
    }
    assert codes(read(files[packing])) == ["file.too-large"]


values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["", "4", "a", "/[/", "{{"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["name", "entries", "0"]), inner)
    ),
    max_leaves=4,
)
ENTRY = {
    "keys": ["a"],
    "content": "@@depth 2\nA",
    "order": 1,
    "probability": 5,
    "extensions": {"position": 4, "selectiveLogic": 1},
}
SOUND = [
    card(
        character_book={"entries": [ENTRY], "token_budget": 9},
        assets=[{"type": "icon", "uri": "data:,", "name": "main"}],
        extensions={
            "regex_scripts": [script("a", minDepth=1)],
            "depth_prompt": {"prompt": "a"},
            "rpstudio": {},
            "risuai": {"customScripts": [{"in": "a"}], "emotions": [["a", "b"]]},
        },
    ),
    [script("a", "b", trimStrings=["c"], maxDepth=2, substituteRegex=1)],
    [
        json.loads(
            jsonl(chat_metadata={"variables": {"a": 1}, "rpstudio": {"cards": {}, "scene": {}}})
        ),
        line("a", swipes=["a"], swipe_id=0, send_date=1, extra={"outcomes": [{}]}),
    ],
    {
        "temperature": 1,
        "prompts": [{"identifier": "a", "content": "b"}],
        "prompt_order": [{"order": [{"identifier": "a"}]}],
    },
    {
        "spec": "rpstudio_group",
        "data": {"name": "a", "avatar": "", "cast": [{"name": "b"}], "settings": []},
    },
]


@given(st.sampled_from(SOUND), st.data())
def test_no_value_in_any_place_can_crash_a_reader(sound, data):
    holder = broken = json.loads(json.dumps(sound))
    while True:
        key = data.draw(
            st.sampled_from(list(holder if isinstance(holder, dict) else range(len(holder))))
        )
        if not (
            isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 3))
        ):
            break
        holder = holder[key]
    holder[key] = data.draw(values)
    reading = read(broken)
    assert (reading.content is None) == bool(reading.refusal)
    assert all(problem.message() for problem in reading.problems)


@given(
    st.sampled_from([png(compressed=True, chara=card()), zipped({"card.json": card()})]), st.data()
)
def test_no_damaged_byte_can_crash_a_reader(sound, data):
    broken = bytearray(sound)
    broken[data.draw(st.integers(0, len(sound) - 1))] = data.draw(st.integers(0, 255))
    reading = read(bytes(broken))
    assert (reading.content is None) == bool(reading.refusal)


def test_what_stands_beside_the_data_is_used_or_named():
    reading = read(card() | {"hat": 1, "character_book": book({"content": "A"}), "fav": True})
    assert reading.counts["injections"] == 1
    assert reading.original["hat"] == 1
    assert "left-out.field" in codes(reading)


def test_a_bad_option_of_its_book_does_not_cost_the_card():
    reading = read(card(character_book=book({"content": "A"}, scan_depth=-1)))
    assert reading.counts["injections"] == 1
    assert reading.problems[-1].path == "character_book.scan_depth"


def test_a_chunk_in_the_alphabet_for_urls():
    text = base64.urlsafe_b64encode(as_bytes(card(name="???>>>???~~~")))
    given = before_the_end(picture(), chunk_of(b"tEXt", b"chara\0" + text))
    assert read(given).name == "???>>>???~~~"


@pytest.mark.parametrize("lost", [3, 4])
def test_a_file_that_is_cut_inside_a_character_is_known_to_be_cut(lost):
    chat = read(jsonl(line("灯台"), line("明天"))[:-lost])
    assert [said.variants for said in chat.content.messages] == [("灯台",)]
    assert codes(chat) == ["left-out.line"]
    assert codes(read('{"name": "灯台"}'.encode()[:-lost])) == ["json.invalid"]


@pytest.mark.parametrize(
    "other",
    [
        {"name": "Crew", "members": ["Wren.png"], "chat_metadata": {}},
        {"user_name": "Ming", "messages": [{"text": "Hello."}]},
        {"entries": [{"title": "Monday"}]},
        {"entries": 3},
    ],
)
def test_a_file_of_another_kind_is_not_taken_for_an_empty_chat_or_book(other):
    reading = read(other)
    assert (reading.kind, codes(reading)) == (None, ["file.unrecognised"])


def test_a_message_with_no_text_of_its_own_keeps_its_swipe():
    [said] = read(jsonl(line(None, swipes=["One.", "Two."], swipe_id=1))).content.messages
    assert (said.variants, said.chosen) == (("One.", "Two."), 1)


def test_a_card_json_among_other_imports_is_no_charx():
    packed = zipped({"card.json": card(), "other.json": card(name="Teal")})
    assert [one.path for one in files_in(BytesIO(packed))] == ["card.json", "other.json"]


def test_a_charx_names_the_files_that_it_does_not_use():
    packed = zipped({"card.json": card(), "app.json": {"theme": 1}, "x_meta/1.json": {}})
    assert files_in(BytesIO(packed)) is None
    assert [problem.blanks["names"] for problem in read(packed).problems] == ["app.json"]
