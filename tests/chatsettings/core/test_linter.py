import json

import pytest

from chatsettings.core.documents import parse_setting
from chatsettings.core.linter import lint, lint_for_private_chats
from chatsettings.core.prompts import Place, check_template
from tests.chatsettings.playing import field, injection, rule, setting
from tests.shared import SHARED, needs_shared

FIELDS = (
    field("trust", 10, minValue=0, maxValue=100),
    field("tide", "low", enumOptions=["low", "high"]),
    field("told", False, visibility="hidden"),
)


def codes(*entries):
    return [problem.code for problem in lint(parse_setting(setting(*FIELDS, *entries)))]


@pytest.mark.parametrize(
    ("entry", "code"),
    [
        (field("mood", enumOptions=[]), "lint.no-options"),
        (rule("a", "{{set trust=1}}", ["character"]), "lint.statement-never-runs"),
        (rule("a", "{{command stop}}", minDepth=1), "lint.statement-never-runs"),
        (rule("a", "{{set trsut=1}}"), "template.unknown-name"),
        (rule("a", "{{if tide == high}}x{{end}}"), "template.unknown-name"),
        (rule("a", "{{if 'High' != tide}}x{{end}}"), "value.not-an-option"),
        (rule("a", "{{set tide='ebb'}}"), "value.not-an-option"),
        (rule("a", "{{set trust='lots'}}"), "value.not-a-number"),
        (rule("a", "{{if trust > 100}}x{{end}}"), "lint.never-true"),
        (rule("a", "{{if -1 >= trust}}x{{end}}"), "lint.never-true"),
        (rule("a", "{{if told == 'true'}}x{{end}}"), "lint.never-true"),
        (rule("a", "{{expr trust/0}}"), "value.division-by-zero"),
        (rule("a", "{{set trust=1/0}}"), "value.division-by-zero"),
        (rule("a", "{{expr RandomInt(6, 1)}}"), "value.impossible-range"),
        (injection("{{expr RandomInt(1.5, 6)}}"), "value.impossible-range"),
        (rule("[gift]", ""), "lint.bare-mark"),
        (rule("[好感+5]", ""), "lint.bare-mark"),
        (rule("(a)", "$2"), "lint.missing-group"),
        (injection("{{Match1}}", pattern="a"), "lint.missing-group"),
        (rule("a", "{{when told}}x{{end}}"), "lint.when-never-fires"),
        (injection("{{when Random < 0.5}}x{{end}}"), "lint.when-never-fires"),
        (
            rule("a", "{{if ReaderName=='Mira'}}{{command delete}}{{end}}"),
            "lint.statement-by-reader",
        ),
        (rule("a", "{{trust}} to {{set trust=9}}{{trust}}"), "lint.read-before-set"),
        (rule("a", "{{if !told}}{{set told=true}}Listen.{{end}}"), "lint.undoes-own-condition"),
        (rule("a", "{{if trust}}\none\\ntwo\n{{end}}"), "lint.layout-breaks"),
        (rule(r"[\s\S]*", "", ["character"], by="user"), "lint.hides-everything"),
        (rule(".*", "$0{{set trust=trust+1}}"), "lint.counts-twice"),
        (rule(r"end\Z", ""), "lint.idle-escape"),
        (rule("\bash", ""), "lint.lost-backslash"),
        (rule("a", "b", []), "lint.no-channels"),
        (rule("a", "b", minDepth=3, maxDepth=2), "lint.no-depth"),
        (rule("a", "b", isGlobal=False), "setting.unknown-key"),
        (injection("x", condition="fog"), "lint.idle-condition"),
        (injection("x", keys=[" "]), "lint.no-keys"),
        (injection("x", keys=["/(/"]), "key.not-a-pattern"),
    ],
)
def test_a_slip_gets_one_warning(entry, code):
    assert codes(entry) == [code]


def test_a_sound_setting_gets_none():
    assert not codes(
        rule(r"\[trust([+-]\d+)\]", "{{set trust=trust+Match1}}({{trust}}) $$5"),
        rule("$", "{{if trust >= 100 && told == false}} {{set told=true}} {{end}}"),
        rule("$", "{{set trust=trust-1}}{{if trust < 0.5 || trust == 0}}!{{end}}", by="user"),
        rule(r"\(.*?\)", "{{if ReaderName == SenderName}}$0{{end}}", ["character"], by="user"),
        rule("a", "{{set trust=1}}", ["speech"], enabled=False),
        injection("{{when told}}Now.{{end}}{{when tide == 'high'}}Wet.{{end}}"),
        injection("{{expr RandomInt(-1, trust)}} costs $5 {{if tide != null}}.{{end}}", "price"),
    )


def test_a_running_total_needs_a_start():
    counting = rule("a", "{{set steps=steps+1}}")
    assert codes(field("steps"), counting) == ["lint.no-default"]
    assert not codes(field("steps"), counting, rule("b", "{{set steps=0}}"))


def test_a_warning_points_at_its_place():
    (problem,) = lint(parse_setting(setting(rule("a", "one\ntwo $1", title="Echo"))))
    assert (problem.path, problem.line, problem.column) == ("regexEntries[0].replace", 2, 5)
    assert problem.message().startswith("Echo: $1 ")


def test_a_rule_for_the_director_is_idle_in_private_chats():
    parsed = parse_setting(setting(rule("a", "b"), rule("a", "b", by="system")))
    assert [p.path for p in lint_for_private_chats(parsed)] == ["regexEntries[1].sourceType"]


def test_a_changing_name_in_a_prompt_breaks_the_cache():
    source = "{{User}} {{Language}} {{DateTime}} {{if trust > 3}}{{trust}}{{end}}"
    found = check_template(source, Place.PERSONA_PROMPT, {"trust"})
    assert [(p.code, p.blanks["name"]) for p in found] == [
        ("lint.breaks-cache", "DateTime"),
        ("lint.breaks-cache", "trust"),
    ]
    assert not check_template(source, Place.INJECTION, {"trust"})


@needs_shared
def test_the_outside_examples_are_sound():
    for path in (SHARED / "cases").glob("example-*.json"):
        for document in json.loads(path.read_text())["settings"]:
            assert not lint(parse_setting(document)), path.name
