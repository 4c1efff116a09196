import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatsettings.core import limits
from chatsettings.core.language.places import Place
from chatsettings.core.prompts import PromptVariables, check_template, render_prompt
from chatsettings.core.rulebook import Rulebook
from chatsettings.core.state import State
from tests.chatsettings.playing import NOW, Chat, book, field, injection, rule

VARIABLES = PromptVariables("Ming", "Mira", NOW, "en", 2, ["Tides", "Gulls"], True)
SCRAPS = ["{{", "}}", "if ", "when ", "else", "end", "set ", "expr ", "n", "=", "(", ")", '"', "1"]
SCRAPS += ["$1", "$", "\\", "\\n", "\n", "{", "}", "+", "/0", "!", "（", "Roll", ",", "{{end}}"]
scraps = st.lists(st.sampled_from(SCRAPS), max_size=25).map("".join)


def rendered(template, **options):
    fields = field("n", 5), field("word", "tide"), field("unset")
    return Chat(*fields, rule("^go$", template, **options)).shown("go", random=0.5)


def prompt(source, place=Place.PERSONA_PROMPT, rulebook=None, state=None, seed=""):
    return render_prompt(
        source, place, VARIABLES, rulebook or Rulebook(), state or State(), seed=seed
    )


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("2+3*4-1", "13"),
        ("10-3-2", "5"),
        ("24/4/3", "2"),
        ("-(n+1)*2", "-12"),
        ("1/3", "0.3333333333"),
        ("1.1*3", "3.3"),
        ("0*-1", "0"),
        ("round(0.5) + ROUND(-1.5) * 10", "-19"),
        ("floor(-1.2) + ceil(-1.2)", "-3"),
        ("'2' + '3'", "5"),
        ("word + n", "tide5"),
        ("'10' > '9'", "true"),
        ("'ash' < 'birch'", "true"),
        ("'05' == n", "true"),
        ("'05' == '5'", "false"),
        ("word == 'Tide'", "false"),
        ("TRUE == 1", "false"),
        ("unset == null", "true"),
        ("unset == 0", "false"),
        ("!0 && !'' && !null && !false", "true"),
        ("!'0'", "false"),
        ("true || false && false", "true"),
        ("1 < 2 == true", "true"),
        ("true || 1/0", "true"),
        ("false && 1/0", "false"),
        ("RandomInt(1, 6)", "4"),
        ("randomint(-3, -3)", "-3"),
        ("'a }} b {{'", "a }} b {{"),
        ('"say \\"hi\\""', 'say "hi"'),
        ("nobody", ""),
    ],
)
def test_an_expression_comes_to(expression, text):
    assert rendered(f"[{{{{expr {expression}}}}}]") == f"[{text}]"


@pytest.mark.parametrize(
    "expression", ["1/0", "unset+1", "word*2", "word>1", "RandomInt(1.5, 6)", "RandomInt(6, 1)"]
)
def test_a_failed_expression_is_empty_or_false_and_is_traced(expression):
    template = f"[{{{{expr {expression}}}}}]{{{{if {expression}}}}}yes{{{{else}}}}no{{{{end}}}}"
    result = Chat(field("word", "tide"), field("unset"), rule("go", template)).say("go")
    assert result["views"]["user"] == "[]no"
    assert len(result["rules"][0]["failures"]) == 2


def test_the_first_true_branch_counts_in_any_letter_case():
    template = "{{IF n>9}}a{{ElseIf N>4}}b{{ if word }}c{{end}}{{elseif n>1}}d{{else}}e{{END}}"
    assert rendered(template) == "bc"


def test_escapes_are_decoded_in_rules_alone():
    assert rendered(r"a\nb\tc\\n\d") == "a\nb\tc\\n\\d"
    assert Chat(injection(r"a\n $1 $$")).injected() == [r"a\n $1 $$"]


def test_real_line_breaks_can_be_layout_only():
    assert rendered("{{if n}}\r\none\\ntwo\n{{end}}", escapeNewlineOnly=True) == "one\ntwo"


def test_a_dollar_takes_all_its_digits_and_no_more():
    chat = Chat(field("n", 50), rule("(a)(x)?", "$0|$1{{n}}|$2|$3|$12|$$1|$&|$"))
    assert chat.shown("a") == "a|a50||$3|$12|$1|$&|$"


def test_values_and_captures_are_never_parsed_again():
    odd = r"\north\1 $& $1 {{set n=9}}"
    chat = Chat(field("n", 0), field("word", odd), rule(".+", "{{word}}|$0"), injection("{{word}}"))
    assert chat.shown(odd) == f"{odd}|{odd}"
    assert chat.injected() == [odd]
    assert chat.values["n"] == 0


def test_a_rule_knows_its_message():
    names = (
        "{{SenderName}} {{MessageDateTime}} {{MessageDate}} {{MessageTime}} {{MessageDayOfWeek}}"
    )
    assert rendered(names) == "Mira 2027-03-01 07:05 2027-03-01 07:05 Monday"


def test_a_prompt_knows_its_chat_and_the_director_has_no_knowledge():
    assert prompt("{{user}} {{Target}} {{DateTime}} {{DayOfWeek}} {{Language}}")[0] == (
        "Ming Mira 2027-03-01 07:05 Monday English"
    )
    knowledge = "{{HasKnowledge}} {{KnowledgeBaseCount}} [{{KnowledgeEntryTitles}}]"
    assert prompt(knowledge)[0] == "true 2 [Tides, Gulls]"
    assert prompt(knowledge, Place.DIRECTOR_PROMPT)[0] == "false 0 []"


def test_when_works_in_a_persona_prompt_and_not_in_a_group_prompt():
    rulebook, state = book(field("n", 0)), State({"n": 1}, frozenset({"n"}))
    text, effect = prompt("{{when n}}new{{end}}", rulebook=rulebook, state=state)
    assert (text, effect.used) == ("new", {"n"})
    text, effect = prompt("{{when n}}new{{end}}", Place.GROUP_PROMPT, rulebook, state)
    assert not text
    assert not effect


def test_a_greeting_may_set_fields():
    text, effect = prompt("{{set n=n+2}}{{n}}", Place.GREETING, book(field("n", 1)))
    assert (text, effect.changes) == ("3", {"n": 3})


def test_a_pick_lasts_for_the_chat():
    source = "{{expr Pick('a', 'b', 'c')}}"
    assert len({prompt(source, seed="one")[0] for _ in range(5)}) == 1
    assert {prompt(source, seed=str(seed))[0] for seed in range(40)} == {"a", "b", "c"}


@pytest.mark.parametrize(
    ("source", "code", "line", "column"),
    [
        ("one\n {{if n}}two", "template.missing-end", 2, 2),
        ("{{set n=1}}{{end}}", "template.stray-tag", 1, 12),
        ("{{when n}}a{{else}}b{{end}}", "template.stray-tag", 1, 12),
        ("{{if n}}{{else if n}}{{end}}", "template.extra-words", 1, 16),
        ("a {{n", "template.open-tag", 1, 3),
        ("{{n+1}}", "template.missing-expr", 1, 1),
        ("{{expr }}", "template.missing-value", 1, 8),
        ("{{expr (1}}", "syntax.open-bracket", 1, 8),
        ('{{expr "a}}', "syntax.open-quote", 1, 8),
        ("{{if n ＞ 1}}{{end}}", "template.full-width", 1, 8),
        ("{{if n = 1}}{{end}}", "template.wrong-symbol", 1, 8),
        ("{{set n=$1}}", "template.wrong-symbol", 1, 9),
        ("{{set n+=1}}", "template.bad-set", 1, 1),
        ("{{command halt}}", "template.bad-command", 1, 1),
        ("{{expr flor(1)}}", "template.unknown-function", 1, 8),
        ("{{expr RandomInt(6)}}", "template.arguments", 1, 8),
        ("{{expr " + "(" * 500 + "}}", "syntax.too-deep", 1, 49),
        pytest.param("x" * (limits.TEMPLATE_CHARACTERS + 1), "too-long", 1, 1, id="long"),
    ],
)
def test_a_mistake_is_named_and_placed(source, code, line, column):
    (problem,) = check_template(source, Place.RULE, {"n"})
    assert (problem.code, problem.line, problem.column) == (code, line, column)


@pytest.mark.parametrize(
    ("source", "allowed"),
    [
        ("{{User}}{{HasLongTermMemory}}", "persona group director injection regex"),
        ("{{SenderName}}{{MessageTime}}", "rule"),
        ("{{ReaderName}}", "injection regex rule"),
        ("{{Random}}", "injection regex rule"),
        ("{{expr RandomInt(1, 2)}}", "injection regex rule"),
        ("{{Match0}}", "regex rule"),
        ("{{when n}}{{end}}", "persona injection regex rule"),
        ("{{set n=1}}", "rule"),
        ("{{command stop}}", "rule"),
        ("{{expr floor(n)}}", "persona group director injection regex rule"),
    ],
)
def test_each_place_has_its_own_powers(source, allowed):
    places = set(Place) - {Place.GREETING, Place.ON_USE}
    passing = {
        place.split("-")[0]
        for place in places
        if all(p.severity == "warning" for p in check_template(source, place, {"n"}))
    }
    assert passing == set(allowed.split())


def test_a_misspelt_field_gets_a_suggestion():
    (problem,) = check_template("{{afection}}", Place.RULE, {"affection"})
    assert problem.message() == "There is no field afection. Did you mean affection?"


@given(scraps, st.sampled_from(Place))
def test_anything_typed_is_checked_and_rendered_without_a_crash(source, place):
    for problem in check_template(source, place, {"n"}):
        assert problem.message()
        assert problem.column <= len(source.split("\n")[problem.line - 1]) + 1
    assert isinstance(prompt(source, place, book(field("n", 1)))[0], str)


@given(scraps)
def test_quoted_text_comes_out_as_it_went_in(text):
    assert rendered(f"<$0{Place.RULE.literal(text)}{{{{n}}}}>") == f"<go{text}5>"
