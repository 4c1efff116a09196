import pytest
from django.urls import reverse

from tests.chatting import make_setting
from tests.studio.editing import signed_in


@pytest.fixture
def check(ming):
    client = signed_in(ming)

    def ask(syntax, text, **options):
        question = {"syntax": syntax, "text": text, "options": options}
        response = client.post(reverse("studio:check"), question, "application/json")
        return response.json() if response.status_code == 200 else response.status_code

    return ask


def test_a_problem_is_placed_in_code_points(check):
    text = "🌙 first\n{{set a=1}}"
    problem = check("prompt", text)["problems"][0]
    assert (problem["line"], text[problem["start"] :]) == (2, "{{set a=1}}")


def test_only_what_is_allowed_in_the_place_is_offered(check):
    rule = check("template", "", place="rule", fields=["coins"])
    group = check("prompt", "", place="group-prompt")
    assert {"coins", "set", "SenderName"} <= rule["words"].keys()
    assert "User" in group["words"]
    assert not {"set", "when", "SenderName", "RandomInt"} & group["words"].keys()
    assert not any("when" in before for _label, before, _after in group["tags"])


@pytest.mark.parametrize(
    ("typed", "fixed"),
    [
        ("你好，{{if （1＞2）}}好！{{end}}", "你好，{{if (1>2)}}好！{{end}}"),
        ("｛｛User｝｝，早。", "{{User}}，早。"),
        ("{{if User＝＝“好，很好！”}}x{{end}}", '{{if User=="好，很好！"}}x{{end}}'),
    ],
)
def test_one_tap_fixes_full_width_signs_in_tags_alone(check, typed, fixed):
    for start, end, plain in reversed(check("prompt", typed)["fixes"]):
        typed = typed[:start] + plain + typed[end:]
    assert typed == fixed
    assert not [p for p in check("prompt", fixed)["problems"] if p["severity"] == "error"]


def test_a_prompt_knows_the_fields_of_ones_own_settings_and_no_others(check, ming, stranger):
    def setting(owner, name):
        field = {"id": name, "displayName": name, "type": "number", "defaultValue": "0"}
        return str(make_setting(owner, fields=[field]).pk)

    words = check("prompt", "", settings=[setting(ming, "mine"), setting(stranger, "theirs")])[
        "words"
    ]
    assert ("mine" in words, "theirs" in words) == (True, False)


def test_the_cache_warning_spares_the_context_section(check):
    source = "---\nname: M\n---\nNow: {{DateTime}}\n\n<!-- @context -->\n{{DateTime}} {{if}}{{end}}"
    found = [(each["code"], each["line"]) for each in check("preset", source)["problems"]]
    assert found == [("lint.breaks-cache", 4), ("template.missing-value", 7)]


def test_the_tester_shows_matches_and_groups(check):
    found = check("pattern", r"\[(\w+):(\d+)\]", sample="[a:1] and [b:22]")
    assert found["matches"] == [["[a:1]", "a", "1"], ["[b:22]", "b", "22"]]
    assert check("pattern", "[oak")["problems"][0]["start"] == 0


def test_a_question_that_makes_no_sense_is_refused(check):
    assert check("klingon", "") == check("template", "", place="attic") == 400


def test_a_long_setting_is_held_to_no_limit_but_its_own(check):
    text = '{"version": 1, "name": "Atlas"' + " " * 21_000_000 + "}"
    assert check("setting", text)["problems"] == []
