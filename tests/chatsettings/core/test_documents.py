import json
from contextlib import suppress
from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chatsettings.core import limits
from chatsettings.core.documents import LISTS, merge, parse_setting, read_document
from chatsettings.core.linter import lint
from rpstudio.problems import Refused
from tests.chatsettings.playing import Chat, errors, field, injection, rule, setting
from tests.shared import SHARED, needs_shared

WHOLE = setting(field("n", 1), rule("`{3}", "```{{n}}"), injection("灯台", "fog"), mine={"a": [1]})
TEXT = json.dumps(WHOLE, ensure_ascii=False, indent=2)


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        f"```json\n{TEXT}\n```",
        f"Paste this into the editor:\n\n````JSON\n{TEXT}\n````\nHave fun!",
        f"```\n{TEXT}",
    ],
    ids=["bare", "windows", "fence", "chat answer", "open fence"],
)
def test_a_setting_is_read_as_people_paste_it(text):
    assert read_document(text) == WHOLE


@pytest.mark.parametrize("key", LISTS)
def test_a_partial_list_becomes_a_setting(key):
    for piece in ({"version": 1, key: WHOLE[key]}, WHOLE[key]):
        document = read_document(json.dumps(piece), name="Pasted")
        assert document == {"version": 1, "name": "Pasted", key: WHOLE[key]}
        assert parse_setting(document).name == "Pasted"


def test_merging_replaces_entries_of_the_same_name_and_adds_the_others():
    document = setting(rule("a", "", title="One"), rule("b", "", title="Two"))
    addition = {"regexEntries": [rule("c", "", title="Three"), rule("d", "", title="One")]}
    assert [one["search"] for one in merge(document, addition)["regexEntries"]] == ["d", "b", "c"]
    assert len(document["regexEntries"]) == 2


@pytest.mark.parametrize(
    ("text", "advice", "line"),
    [
        ('{\n"search": "\\d+"}', "backslash", 2),
        ('{"a": 1,\n}', "comma", 2),
        ('{"a"：1}', "punctuation", 1),
        ('{"a": [1', "stops before", 1),
        ('{"a": "say "hi""}', "quote", 1),
        ("[" * 5000, "nested", None),
        ("12", "object", None),
        ("// mine\n{}", "comments", 1),
    ],
    ids=range(8),
)
def test_broken_json_gets_advice(text, advice, line):
    with pytest.raises(Refused) as refusal:
        read_document(text)
    (problem,) = refusal.value.problems
    assert advice in problem.message()
    assert problem.line in (line, line and line - 1)


@pytest.mark.parametrize(
    ("entry", "key"),
    [
        *((field(name), "id") for name in ("Trust", "信任", "1st", "a-b", "a.b", "a\n")),
        *((field(name), "id") for name in ("end", "null", "user", "random", "match7", "ceil")),
        (field("n", type="enumeration"), "type"),
        (field("n", displayName=" "), "displayName"),
        (field("n", visibility="secret"), "visibility"),
        (field("n", minValue=2, maxValue=1), "maxValue"),
        (rule("", "b"), "search"),
        (rule("[oak", "b"), "search"),
        (rule("a", None), "replace"),
        (rule("a", "\0"), "replace"),
        (rule("a", "{{DateTime}}"), "replace"),
        (rule("a", "b", by="narrator"), "sourceType"),
        (rule("a", "b", ["user", "voice"]), "targetChannels[1]"),
        (injection("{{SenderName}}"), "template"),
        (injection("{{Match1}}", "fog"), "template"),
        (injection("t", conditionType="words"), "conditionType"),
        (injection("t", pattern="("), "condition"),
        (injection("t", "fog", sourceTypes=[]), "sourceTypes"),
        (injection("t", "fog", recentRoundCount=0), "recentRoundCount"),
        (injection("t", depth=-1), "depth"),
    ],
)
def test_a_wrong_value_is_refused_by_its_path(entry, key):
    (problem,) = errors(setting(entry))
    assert problem.path.endswith(f"[0].{key}")


def test_all_problems_are_reported_at_once_and_rules_by_their_titles():
    oak = rule("[oak", "{{if n}}{{User}}", ["voice"], title="Oak")
    found = errors(setting(field("n"), field("n"), oak, injection("{{end}}"), version=2, name=""))
    assert len(found) == 8
    assert sum(problem.message().startswith("Oak: ") for problem in found) == 4


def test_a_list_has_a_limit():
    (problem,) = errors(setting(*[rule("a", "b")] * (limits.RULES + 1)))
    assert (problem.code, problem.path) == ("setting.too-many", "regexEntries")


def test_patterns_that_are_small_apart_have_a_limit_together():
    (problem,) = errors(setting(*[rule("(?:a{99}){99}", "")] * 60))
    assert problem.code == "setting.too-large"


def test_what_is_left_out_takes_its_default():
    chat = Chat({"title": "Bare", "search": "a", "replace": "b", "enabled": None})
    views = chat.say("aA")["views"]
    assert (views["user"], views["memory"], views["speech"]) == ("bb", "bb", "aA")


def test_odd_defaults_are_normalised_or_dropped_with_a_warning():
    entries = [
        field("high", "12", type="number", maxValue=10),
        field("off", "false", type="boolean"),
        field("word", " tide "),
        field("choice", "Low", enumOptions=["low"]),
        field("count", "few", type="number"),
    ]
    assert list(Chat(*entries).values.values()) == [10, False, "tide", None, None]
    assert len(parse_setting(setting(*entries)).warnings) == 5


def test_checking_leaves_the_document_as_it_was_written():
    document = deepcopy(WHOLE)
    parse_setting(document)
    assert json.dumps(document) == json.dumps(WHOLE)


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=3,
)


@settings(max_examples=300)
@given(st.data(), st.sampled_from(list(LISTS)), anything)
def test_any_value_anywhere_is_accepted_or_refused_cleanly(data, key, value):
    document = deepcopy(WHOLE)
    names = [one.alias for one in LISTS[key][0].model_fields.values()]
    spots = [(document, key), (document[key], 0), *((document[key][0], name) for name in names)]
    holder, name = data.draw(st.sampled_from(spots))
    holder[name] = value
    with suppress(Refused):
        assert all(problem.message() for problem in lint(parse_setting(document)))
        chat = Chat(**document)
        chat.say("``` fog")
        chat.injected()


@needs_shared
def test_every_outside_sample_of_a_bad_setting_is_refused():
    for case in json.loads((SHARED / "refused-settings.json").read_text()):
        assert any(problem.path.startswith(case["path"]) for problem in errors(case["setting"]))


def test_an_edit_compiles_only_the_entry_that_changed():
    document = setting(rule("oak", "a"), rule("elm", "b"))
    before = parse_setting(document)
    document["regexEntries"][1]["replace"] = "c"
    after = parse_setting(document)
    assert after.rules[0] is before.rules[0]
    assert (before.rules[1].replace, after.rules[1].replace) == ("b", "c")


def test_a_known_entry_is_judged_in_its_own_setting_and_place():
    reading = rule("oak", "{{acorns}}")
    assert not parse_setting(setting(field("acorns", 1), reading)).warnings
    for index in range(2):
        [warning] = parse_setting(setting(*[rule("a", "b")] * index, reading)).warnings
        assert warning.path == f"regexEntries[{index}].replace"


def test_a_known_entry_does_not_follow_the_document_that_it_came_from():
    first = setting(rule("ash", "", notes=["one"]))
    parse_setting(first)
    first["regexEntries"][0]["notes"].append("two")
    assert parse_setting(setting(rule("ash", "", notes=["one"]))).rules[0].notes == ["one"]
