import textwrap
from datetime import time, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from characters.core.presets import parse_preset, preset_parts, rewrite_preset
from characters.core.rhythm import Hours, Rhythm
from characters.core.scenes import Scene, merge
from characters.core.status import Decay, Variable
from rpstudio.problems import Refused
from tests.shared import SHARED, needs_shared

WREN = """\
---
# Made for the harbour stories.
name: Wren
description: Mends clocks above the bakery
keywords: [clock, cat]  # what wakes her
nick: [Wrennie, 007]
interests:
  - tea
  - salt, and where it comes from
mute: [hush]
rhythm:
  sleep: 23:00-07:30
  busy: ["09:00-12:00", "14:00-15:00"]
  greet:
    morning: "07:30"
    night: 22:30
status:
  - key: mood
    initial: calm  # most days
    colour: teal
  - key: energy
    max: 100
    initial: 80
    maxDelta: 10
    scope: person
    decay: {to: 70, halfLife: 1h30m}
elements: [sticker, poke]
think: off
mode: native
x-origin: {tool: notebook}
---
You are Wren.

<!-- @example -->
oh. hello

<!-- @context -->
The shop is open.
<!--@Style-->
Short lines.
<!-- a note to self -->
<!-- @example -->
mind the springs
"""


def problems_of(source):
    with pytest.raises(Refused) as refused:
        parse_preset(source)
    return refused.value.problems


def with_header(header):
    return f"---\n{textwrap.dedent(header).strip()}\n---\nYou are Wren."


def test_every_field_is_read():
    preset = parse_preset(WREN)
    assert (preset.kind, preset.name) == ("character", "Wren")
    assert preset.description == "Mends clocks above the bakery"
    assert (preset.keywords, preset.nicks) == (("clock", "cat"), ("Wrennie", "007"))
    assert preset.interests == ("tea", "salt, and where it comes from")
    assert (preset.mute_phrases, preset.elements) == (("hush",), ("sticker", "poke"))
    assert preset.rhythm == Rhythm(
        sleep=(Hours(time(23), time(7, 30)),),
        busy=(Hours(time(9), time(12)), Hours(time(14), time(15))),
        morning=time(7, 30),
        night=time(22, 30),
    )
    decay = Decay(70, timedelta(minutes=90))
    assert preset.status == (
        Variable("mood", "calm"),
        Variable("energy", 80, scope="person", maximum=100, max_delta=10, decay=decay),
    )
    assert [(warning.line, warning.blanks["key"]) for warning in preset.warnings] == [
        (20, "colour"),
        (30, "x-origin"),
    ]


def test_the_scene_overrides_thinking_and_tool_mode():
    preset, scene = parse_preset(WREN), merge({"think": "tag", "toolcall.mode": "search"})
    assert (preset.thinking(Scene()), preset.tool_mode(Scene())) == ("off", "native")
    assert (preset.thinking(scene), preset.tool_mode(scene)) == ("tag", "search")


def test_sections_go_in_their_places_whatever_their_order():
    preset = parse_preset(WREN)
    assert preset.system == (
        "You are Wren.\n\nShort lines.\n<!-- a note to self -->\n\noh. hello\n\nmind the springs"
    )
    assert preset.context == "The shop is open."


@pytest.mark.parametrize("source", ["You are a guide.", "---\nOnce upon a time.\n---\nThe end."])
def test_without_frontmatter_a_preset_is_plain(source):
    preset = parse_preset(source)
    assert (preset.kind, preset.system, preset.variables(Scene())) == ("plain", source, ())


def test_a_file_as_an_editor_saves_it_reads_the_same():
    saved, clean = parse_preset("\ufeff\r\n \r\n" + WREN.replace("\n", "\r\n")), parse_preset(WREN)
    assert (saved.system, saved.rhythm, saved.status) == (clean.system, clean.rhythm, clean.status)
    assert [warning.line for warning in saved.warnings] == [22, 32]


def test_chinese_punctuation_reads_the_same():
    preset = parse_preset(with_header("nick: [阿禾，禾禾]\nrhythm: {sleep: ２３：００～7：30}"))
    assert preset.nicks == ("阿禾", "禾禾")
    assert str(preset.rhythm.sleep[0]) == "23:00-07:30"


def test_all_problems_come_at_once_with_their_lines():
    source = WREN.replace("22:30", "25:30").replace("scope: person", "scope: world")
    source = source.replace("1h30m", "90").replace("@context", "@contxt")
    errors = [problem for problem in problems_of(source) if problem.severity == "error"]
    assert [(problem.line, problem.code) for problem in errors] == [
        (16, "character-md.bad-value"),
        (25, "character-md.bad-value"),
        (26, "character-md.bad-value"),
        (37, "character-md.unknown-directive"),
    ]


@pytest.mark.parametrize(
    ("header", "line", "words"),
    [
        ("name: Wren\nname: Finch", 3, "given twice"),
        ("name: Wren\nnick：Wrennie\nthink: tag", 3, "full-width"),
        ("name:Wren", 2, "space after the colon"),
        ("rhythm:\n\tsleep: 23:00-07:00", 3, "Indent with spaces"),
        ("name: Wren\ndescription: says: hello", 3, "quotes"),
        ("name: [Wren]", 2, "must be text"),
        ("rhythm: {sleep: 08:00-08:00}", 2, "range of two times"),
        ("rhythm: {sleep: 8:00}", 2, "range of two times"),
        ("status: calm", 2, "indented"),
        ("status:\n  - label: Mood", 3, "needs a key"),
        ("status:\n  - key: mood\n  - key: Mood", 4, "Two status variables"),
        ("status:\n  - key: impression", 3, "Memory keeps"),
        ("status:\n  - {key: coins, min: 5, max: 1}", 3, "below"),
        ("status:\n  - {key: coins, maxDelta: 5, initial: .inf}", 3, "must be a number"),
        ("status:\n  - {key: coins, writer: compute}", 3, "go together"),
        ("a: &a [*a]", 2, "intricate"),
        ("a: &a [1]\nb: &b [*a, *a]", 3, "intricate"),
        ("a: " + "[" * 5000, 2, "intricate"),
        ("a: " + "x" * 60_000, 2, "more than"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_header_is_refused_at_its_line(header, line, words):
    found = {problem.line: problem for problem in problems_of(with_header(header))[::-1]}
    assert words in found[line].message()


def test_frontmatter_must_be_closed():
    (problem,) = problems_of("\n---\nname: Wren\nYou are Wren.")
    assert (problem.code, problem.line) == ("character-md.unclosed-frontmatter", 2)


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("keyword: [cat]", "Did you mean “keywords”?"),
        ("elements: [dance]", "“dance” has no effect"),
        ("status: [{key: coins, initial: 0}]", "huge"),
        ("status: [{key: coins, initial: 12, max: 10}]", "brought within"),
        ("rhythm: {sleep: 23:00-08:00, greet: {morning: 7:30, night: 23:00}}", "never sent"),
    ],
)
def test_doubtful_headers_are_accepted_with_a_warning(header, words):
    (warning,) = parse_preset(with_header(header)).warnings
    assert words in warning.message()


def test_a_form_that_changes_nothing_leaves_every_byte():
    assert rewrite_preset(WREN, *preset_parts(WREN)) == WREN
    assert (
        rewrite_preset(WREN, {"status": [{"key": "mood"}, {"key": "energy", "max": 100}]}) == WREN
    )


def test_a_form_keeps_comments_and_unknown_keys():
    values = {
        "keywords": ["clock", "tick, tock"],
        "mute": None,
        "rhythm": {"greet": {"morning": "08:15"}},
        "status": [{"key": "energy", "max": 90.0}, {"key": "mood"}, {"key": "plan"}],
    }
    source = rewrite_preset(WREN, values, {"example": "one\r\ntwo", "context": ""})
    for kept in ("# Made for the harbour", "# what wakes her", "# most days", "colour: teal"):
        assert kept in source
    assert "x-origin: {tool: notebook}" in source
    preset = parse_preset(source)
    assert (preset.keywords, preset.mute_phrases) == (("clock", "tick, tock"), ())
    assert (preset.rhythm.morning, preset.rhythm.night) == (time(8, 15), time(22, 30))
    assert [(each.key, each.maximum) for each in preset.status] == [
        ("energy", 90),
        ("mood", None),
        ("plan", None),
    ]
    assert (preset.example, preset.context, preset.nicks[1]) == ("one\ntwo", "", "007")
    assert preset.style == parse_preset(WREN).style


def test_a_preset_can_be_written_from_nothing():
    values = {"name": "Wren", "rhythm": {"greet": {"night": "22:30"}}}
    assert rewrite_preset("", values, {"style": "Short.", "persona": "You are Wren."}) == (
        '---\nname: Wren\nrhythm:\n  greet:\n    night: "22:30"\n---\n'
        "You are Wren.\n\n<!-- @style -->\nShort.\n"
    )


def test_changing_a_shared_value_leaves_its_alias_alone():
    source = with_header("usual: &usual {sleep: 23:00-07:00}\nrhythm: *usual")
    values, _sections = preset_parts(rewrite_preset(source, {"rhythm": {"sleep": "01:00-09:00"}}))
    assert (values["usual"]["sleep"], values["rhythm"]["sleep"]) == ("23:00-07:00", "01:00-09:00")


words = st.text("ab 小,，:#-[]{}'\"\n&*!0~", min_size=1, max_size=8).map(str.strip).filter(bool)


@given(words | st.sampled_from(["null", "a\n---\nb", "no"]), st.lists(words, unique=True))
def test_whatever_a_form_writes_is_read_back(name, nicks):
    preset = parse_preset(rewrite_preset(WREN, {"name": name, "nick": nicks}))
    assert (preset.name, list(preset.nicks)) == (name, nicks)


@given(
    st.integers(0, len(WREN)), st.integers(0, 9), st.text("-:[]{}&*!?|>%\t\n\x00 a1", max_size=4)
)
def test_a_damaged_preset_is_read_or_refused_with_lines(start, length, typed):
    try:
        problems = parse_preset(WREN[:start] + typed + WREN[start + length :]).warnings
    except Refused as refused:
        problems = refused.problems
    assert all(problem.line and problem.message() for problem in problems)


@needs_shared
def test_the_reference_preset_reads_once_it_is_indented():
    text = (SHARED / "spec" / "character-engine.txt").read_text()
    flat = text[text.index("---\nname:") : text.index("| 字段")]
    indents = {"sleep": 2, "busy": 2, "greet": 2, "morning": 4, "night": 4, "- key": 2}
    indents |= dict.fromkeys(["label", "initial", "hint", "max"], 4)
    lines = [" " * indents.get(line.split(":")[0], 0) + line for line in flat.splitlines()]
    preset = parse_preset("\n".join(lines))
    assert (preset.warnings, preset.think, preset.rhythm.night) == ((), "tag", time(22, 30))
    assert [each.is_number for each in preset.status] == [False, True]
    assert problems_of(flat)[0].code == "character-md.bad-yaml"
