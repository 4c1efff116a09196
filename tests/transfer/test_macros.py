"""Each macro gives here what it gives in SillyTavern."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatsettings.core.language.places import Place
from chatsettings.core.prompts import check_template
from chatsettings.core.state import State
from rpstudio.transfer.core.macros.back import with_macros
from tests.transfer.making import book, card, codes, read, script
from tests.transfer.running import entry, fired, greeting, injected, seen


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("{{CHAR}}, <bot>, {{ User }}", "Wren, Wren, Ming"),
        ("a\n\n{{trim}}\nb{{newline}}{{noop}}{{// not {{user}} }}c", "ab\nc"),
        ("{{random: a\\, b , a\\, b}}", "a, b"),
        ('{{pick::"{{user}}"::"{{user}}"}}', '"Ming"'),
        ("{{roll:3d1+2}} {{roll 1}}", "5 1"),
        ("{{lastMessage}} {{if x}} {{roll:0}} }} {{", "{{lastMessage}} {{if x}} {{roll:0}} }} {{"),
        ("{{personality}}", "Wren is dry."),
    ],
)
def test_macros(text, shown):
    assert greeting(text, personality="{{char}} is dry.")[0] == shown


def test_random_differs_between_chats():
    assert {greeting("{{random::a::b}}", seed)[0] for seed in "abcdefgh"} == {"a", "b"}


def test_variables_become_typed_state_fields():
    shown, state = greeting(
        "{{setvar::door::open}}{{addvar::coins::-3}}{{incvar::好感}} {{getvar::coins}}",
        description="{{setvar::coins::20}}",
    )
    assert shown == "1 17"
    assert (state.pop("door"), state.pop("coins"), *state.values()) == ("open", 17, 1)


def test_lore_can_change_a_variable_when_it_is_used():
    result = injected(book(entry("x", "{{addvar::seen::1}}Seen {{getvar::seen}}")), "x")
    assert (result.injections[0].text, result.effect.changes) == ("Seen 1", {"seen": 1})


@given(
    st.lists(st.sampled_from([*"{}$\\\"'<1 \nx", "{{", "}}", "expr ", "end", "set "])).map("".join)
)
def test_text_with_no_known_macro_comes_out_as_it_went_in(text):
    text = f"a{text}"
    assert greeting(text)[0] == text
    assert fired(book(entry("x", text)), "x") == [text]
    if "$1" not in text:
        assert seen(script("x", text), "x") == text


@pytest.mark.parametrize(
    "text",
    [
        "{{.hp?}}",
        "{{#if wet}}",
        "{{if persona}}a{{else}}b{{/if}}",
        "{{/if}}",
        "{{time_UTC+8}}",
        "{{天气}}",
        "{{setvar a 1}}",
        "{{if {{lastMessage}}}}a{{/if}}",
        "<%= hp %>",
    ],
)
def test_a_macro_that_stays_as_text_is_reported(text):
    assert greeting(text) == (text, {})
    assert codes(read(card(first_mes=text))) == ["approximated.macro"]


def test_a_long_comment_goes_and_a_field_can_be_borrowed_by_its_newer_name():
    text = "{{//}}A{{//}}to do:\n{{user}}{{///}} {{charScenario}}"
    assert greeting(text, scenario="Dawn.")[0] == "A Dawn."


CONDITIONS = [
    ("{{if .wet}}rain{{else}}sun{{/if}}", "sun"),
    ("{{.wet = yes}}{{if .wet}}rain{{else}}sun{{/if}}", "rain"),
    *((f"{{{{.wet={no}}}}}{{{{if !.wet}}}}sun{{{{/if}}}}", "sun") for no in ("0", "off", "false")),
    ("{{setvar::wet::1}}{{if {{getvar::wet}}::rain}}", "rain"),
    ("{{.hp = 5}}{{if {{.hp > 7}}}}a{{else}}{{if {{.hp >= 5}}}}b{{else}}c{{/if}}{{/if}}", "b"),
    ("{{.mood = calm}}{{.mood == calm}} {{.mood != calm}} {{.hp < 1}}", "true false true"),
    ("{{.on=1}}<{{if .on}}\n  a\n    b\n{{/if}}> <{{#if .on}} a {{/if}}>", "<a\n  b> < a >"),
    ("{{if personality}}{{personality}}{{/if}}{{if !scenario}}!{{/if}}", "Wren is dry.!"),
    ("{{.hp = 9}}{{.hp -= 2}}{{.hp += 1}}{{.hp--}}", "7"),
    ("{{.hp = 9}}{{.hp -= {{roll:d1}}}}{{ .hp }}", "8"),
    ("{{.pet ?? none}} {{.hp = 0}}{{.hp ?? 5}} {{.hp || 5}}", "none 0 5"),
    ("{{.hp ??= 10}}{{.hp ??= 20}}", "1010"),
    ("{{if !{{hasvar::hp}}}}{{setvar::hp::10}}{{/if}}{{addvar::hp::-3}}{{.hp}}", "7"),
    ("{{.hp\xa0=\u30009}}{{.hp}}", "9"),
    ("{{.hp += 2}}{{.hp ?? 50}}", "2"),
    ("{{.key = brass}}{{deletevar::key}}{{hasvar::key}}", "false"),
    ("{{if !.met}}Hello.{{.met = 1}}{{else}}Again.{{/if}}", "Hello."),
    ("{{if .met}}Again.{{else}}Hello.{{/if}}{{.met = 1}}", "Hello."),
    ("{{.a=1}}{{setvar::b::{{if .a}}x{{else}}y{{/if}}z}}{{.b}}", "xz"),
    ("{{setvar note}}\n  Two\n  lines\n{{/setvar}}{{.note}}", "Two\nlines"),
    ("{{$world = wide}}{{if $world}}{{$world}}{{/if}}", "wide"),
    ("{{trim}} a {{/trim}}{{space::2}}{{reverse::bc}}{{banned::x}}", "a  cb"),
]


@pytest.mark.parametrize(("text", "shown"), CONDITIONS)
def test_conditions_and_shorthands(text, shown):
    assert greeting(text, personality="{{char}} is dry.")[0] == shown
    assert "approximated.macro" not in codes(read(card(first_mes=text)))


@pytest.mark.parametrize(("text", "shown"), [one for one in CONDITIONS if "person" not in one[0]])
def test_they_mean_the_same_in_lore_in_a_script_and_after_an_export(text, shown):
    assert fired(book(entry("x", text)), "x") == [shown]
    assert seen(script("x", text), "x") == shown
    if "roll" not in text and "??=" not in text:
        [template] = read(card(first_mes=text)).content.definition.greetings
        assert greeting(with_macros(Place.GREETING.read(template)))[0] == shown


def test_lore_that_is_told_once():
    lore = book(entry("x", "{{if !.told}}The secret.{{.told = 1}}{{/if}}"))
    first = injected(lore, "x")
    assert [one.text for one in first.injections] == ["The secret."]
    assert fired(lore, "x", state=State().after(first.effect)) == []


def test_a_script_can_ask_whether_a_group_took_part():
    mood = script(r"/\[(\w)(!)?\]/g", "$1{{#if $2}} loudly{{/if}}")
    assert seen(mood, "[a!] [b]") == "a loudly b"


def test_only_a_value_that_the_definition_always_sets_is_a_starting_value():
    description = "{{.hp = 5}}{{if .cursed}}{{.luck = 1}}{{/if}}"
    assert greeting("Hi", description=description)[1] == {"hp": 5, "cursed": None, "luck": None}


def test_the_switches_of_a_completion_preset_are_settled_on_import():
    prompt = "{{.long = on}}{{if .long}}{{.n = 900}}{{else}}{{.n = 90}}{{/if}}{{.n}} {{.n > 99}}"
    profile = read({"openai_max_tokens": 9, "main_prompt": prompt}).content
    assert profile.values["opening_prompt"] == "900 true"


@pytest.mark.parametrize(
    "text",
    ["{{if .a}}" * 500 + "x" + "{{/if}}" * 500, "{{.b = " + "{{.a ?? x}}" * 30 + "}}"],
    ids=["deep", "doubling"],
)
def test_conditions_past_all_reason_cost_only_their_own_text(text):
    reading = read(card(alternate_greetings=[text]))
    assert (codes(reading), reading.counts["greetings"]) == (["left-out.greeting"], 1)


SCRAPS = [
    *("{{", "}}", "{{if ", "{{/if}}", "{{else}}", "{{if .a}}", "{{if !.b}}", "{{.a}}", "{{.a++}}"),
    *("{{.b = ", "{{.a ?? ", "{{.b ||= ", "{{.a > ", "{{.b == ", "{{.a -= ", "{{random::"),
    *("{{setvar::a::", "{{trim}}", "{{user}}", "::", "$1", "1", "x", '"', "\\", "{", "\n"),
]


@given(st.lists(st.sampled_from(SCRAPS), max_size=20).map("".join))
def test_any_mixture_of_macros_gives_valid_templates(text):
    parts = {
        "character_book": book(entry("x", text)),
        "extensions": {"regex_scripts": [script("(x)", text)]},
    }
    reading = read(card(description=text, first_mes=text, **parts))
    assert reading.content, reading.problems
    assert not [code for code in codes(reading) if code.startswith("left-out.template")]
    for template in reading.content.definition.greetings:
        assert all(one.severity == "warning" for one in check_template(template, Place.GREETING))
