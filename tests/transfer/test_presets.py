import json
from datetime import time

import pytest
from click.testing import CliRunner

from characters.core.presets import parse_preset
from rpstudio.cli import main
from tests.transfer.making import card, codes, read, script, zipped

MARKDOWN = (
    "---\nname: Wren\ndescription: Mends nets\nrhythm:\n  greet:\n    night: 22:30\n---\nNets.\n"
)
CHARACTER = """\
name: 阿澜
nick_name: [小澜]
mute_keywords:
  - 别吵
  - no
input: "{history_new}"
status: calm
system: |-
  {name} at 22:30 {{ not a macro }} {mood}
"""
PLAIN = """\
keywords: [Wren, nets]
prompts:
  - {role: system, content: "Mend nets for {user}."}
  - {role: assistant, content: Mind the ropes.}
world_lores:
  - scanDepth: 5
  - {keywords: tide, content: It turns., matchWholeWord: true}
authors_note: {content: Be brief., insertDepth: 2}
"""


@pytest.mark.parametrize("saved", [MARKDOWN, "\ufeff\n\n" + MARKDOWN.replace("\n", "\r\n")])
def test_a_markdown_preset(saved):
    reading = read(saved, "WREN.TXT")
    assert (reading.kind, reading.name, reading.problems) == ("preset", "Wren", [])
    assert reading.content.definition.tagline == "Mends nets"
    assert parse_preset(reading.content.definition.preset).rhythm.night == time(22, 30)


def test_a_fault_in_a_preset_is_given_its_line_in_the_file():
    [problem] = read(MARKDOWN + "<!-- @style -->\n\nA {{if User}}").refusal
    assert (problem.code, problem.line, problem.column) == ("template.missing-end", 11, 3)


def test_prose_is_a_preset_only_in_a_markdown_file():
    assert (read("You mend nets.", "Wren.MD").kind, read("You mend nets.", "a.txt").kind) == (
        "preset",
        None,
    )


def test_a_memory_block():
    assert read("---\nlabel: home\n---\nThe harbour.", "a.md").content.text == "The harbour."


def test_a_chat_setting_is_kept_as_written_and_linted():
    rule = {"title": "A", "search": "a", "replace": "{{set hp=1}}"}
    document = {"version": 1, "name": "Rules", "regexEntries": [rule]}
    reading = read(f"Here it is:\n```json\n{json.dumps(document)}\n```")
    assert (reading.kind, reading.content.document) == ("chat-setting", document)
    assert "template.unknown-name" in codes(reading)
    assert read([rule], "extra.json").name == "extra"


def test_a_chatluna_character():
    reading = read(CHARACTER)
    preset = parse_preset(reading.content.definition.preset)
    assert (preset.kind, preset.name, preset.nicks) == ("character", "阿澜", ("小澜",))
    assert preset.mute_phrases == ("别吵", "no")
    assert preset.persona == '{{Target}} at 22:30 {{expr "{{"}} not a macro }} {mood}'
    assert codes(reading) == ["left-out.field", "left-out.input", "approximated.macro"]


def test_a_chatluna_plain_preset():
    definition = read(PLAIN).content.definition
    assert (definition.name, definition.preset) == ("Wren", "Mend nets for {{User}}.")
    assert definition.greetings == ["Mind the ropes."]
    lore, note = definition.settings[0]["promptInjectionEntries"]
    assert (lore["keys"], lore["scanDepth"], lore["wholeWords"]) == (["tide"], 5, True)
    assert (note["template"], note["depth"]) == ("Be brief.", 2)


def test_a_role_is_read_however_it_was_typed_or_else_named():
    assert read(PLAIN.replace("system", "Ｓystem")).content == read(PLAIN).content
    assert read(PLAIN.replace("system", "sytsem")).refusal[0].path == "prompts[0].role"


def test_yaml_aliases_cannot_multiply():
    bomb = "a: &a [x, x]\nb: &b [*a, *a]\nc: [*b, *b]\n"
    assert codes(read(CHARACTER + bomb)) == ["yaml.too-complex"]


def test_a_completion_preset_keeps_its_order_and_none_of_its_secrets():
    texts = {
        "tone": "{{setvar::tone::dry}}",
        "main": "Be {{getvar::tone}}, {{char}}.",
        "off": "No.",
        "last": "End.",
    }
    order = [
        {"identifier": key, "enabled": key != "off"}
        for key in ("tone", "main", "off", "chatHistory", "last")
    ]
    preset = {
        "temperature": "2.5",
        "top_k": 0,
        "top_p": 0.9,
        "openai_max_tokens": 400,
        "proxy_password": "a lantern",
        "prompts": [
            {"identifier": key, "name": key, "content": text} for key, text in texts.items()
        ],
        "prompt_order": [
            {"character_id": 100001, "order": order},
            {"character_id": 100000, "order": []},
        ],
        "extensions": {"regex_scripts": [script("a")]},
    }
    reading = read(preset, "Dry.json")
    assert reading.content.values == {
        "name": "Dry",
        "opening_prompt": "Be dry, {{Target}}.",
        "closing_prompt": "End.",
        "temperature": 2,
        "top_p": 0.9,
        "max_tokens": 400,
        "reasoning_effort": "",
    }
    assert codes(reading) == ["left-out.prompt", "approximated.dial", "left-out.connection"]
    assert reading.counts["rules"] == 1
    assert "lantern" not in repr(reading)


def test_inspect_prints_a_line_for_each_file_and_fails_if_any_does(tmp_path):
    (tmp_path / "wren.md").write_text(MARKDOWN)
    (tmp_path / "all.zip").write_bytes(zipped({"a.json": card(), "b.json": "{"}))

    def inspect(*names):
        result = CliRunner().invoke(main, ["inspect", *(str(tmp_path / name) for name in names)])
        return result.exit_code, [json.loads(line) for line in result.output.splitlines()]

    counts = {"greetings": 0, "fields": 0, "rules": 0, "injections": 0, "messages": 0}
    line = {"file": str(tmp_path / "wren.md"), "kind": "preset", "name": "Wren", "counts": counts}
    assert inspect("wren.md") == (0, [line | {"problems": []}])
    status, lines = inspect("all.zip", "absent.png", "wren.md")
    assert (status, [one["kind"] for one in lines]) == (1, ["card", None, None, "preset"])


def test_chatluna_lore_without_keywords_is_named_and_sets_no_defaults():
    lores = "world_lores:\n- {content: Stray, constant: true}\n- {keywords: tide, content: Sea}"
    reading = read(f"keywords: [Wren]\nprompts: []\n{lores}", "wren.yml")
    [injection] = reading.content.definition.settings[0]["promptInjectionEntries"]
    assert injection["keys"] == ["tide"]
    assert "left-out.keyless-lore" in codes(reading)


def test_a_chatluna_prompt_that_is_too_long_to_use_is_refused():
    assert codes(read(f"name: Wren\nsystem: {'a' * 250_000}", "wren.yml")) == ["too-long"]
