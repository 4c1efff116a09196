import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from characters.core.presets import parse_preset
from characters.models import Persona, Preset
from characters.starters import FOLDER
from characters.studio.frontmatter import Words
from tests.chatting import make_persona
from tests.studio.editing import Editor, url_of

SOURCE = """\
---
# Written by hand.
name: Mira
voice: {pitch: low}   # for another program
mute: ["quiet, please", hush]
rhythm:
  sleep: 23:00-07:30
  greet:
    morning: 07:30
status:
  - key: mood
    initial: calm
    colour: amber
  - key: energy  # drains by evening
    Scope: x
    scope: Channel
    max: 100
    initial: 80
    decay: {to: 60, halfLife: 2h}
think: off
---
You are Mira.

<!-- @style -->
Dry.
"""


@pytest.fixture
def preset(ming):
    return Preset.objects.create(owner=ming, name="Mira", source=SOURCE)


@pytest.fixture
def editor(ming, preset):
    return Editor(ming, preset)


def saved():
    return Preset.objects.get().source


def switch(editor):
    return editor.switch(reverse("studio:convert-preset"))


def test_the_form_shows_the_frontmatter(editor):
    assert editor.rows("source-sleep") == [{"start": "23:00", "end": "07:30"}]
    assert (editor["source-morning"], editor["source-think"]) == ("07:30", "off")
    assert editor["source-mute"] == '"quiet, please", hush'
    assert editor.rows("source-status")[1]["halfLife"] == "2h"


def test_going_between_form_and_source_changes_no_byte(ming):
    for source in [SOURCE, *(file.read_text("utf-8") for file in FOLDER.glob("*/preset.md"))]:
        preset = Preset.objects.create(owner=ming, name="P", source=source)
        editor = Editor(ming, preset)
        assert [switch(editor), editor["source-editing"], switch(editor)] == [None, "source", None]
        editor.save()
        assert Preset.objects.get(pk=preset.pk).source == source


def test_an_edit_in_the_form_keeps_comments_and_unknown_keys(editor):
    mood, energy = editor.rows("source-status")
    editor.save(
        source__status=[{**energy, "initial": "50"}, {**mood, "key": "temper"}],
        source__night="22:30",
        source__busy=[{"start": "09:00", "end": "12:00"}],
        source__example="“Mind the springs.”",
        source__nick="小林，Lin",
    )
    for kept in ("# Written by hand.", "pitch: low", "colour: amber", "# drains by evening"):
        assert kept in saved()
    text = parse_preset(saved())
    assert [(each.key, each.initial) for each in text.status] == [
        ("energy", 50),
        ("temper", "calm"),
    ]
    assert (text.status[0].decay.to, f"{text.rhythm.night:%H:%M}") == (60, "22:30")
    assert (str(text.rhythm.busy[0]), text.nicks) == ("09:00-12:00", ("小林", "Lin"))
    assert (text.style, text.example) == ("Dry.", "“Mind the springs.”")


def test_emptied_fields_take_their_keys_out(editor):
    editor.save(source__sleep=[], source__morning="", source__status=[], source__mute="")
    text = parse_preset(saved())
    assert (text.rhythm.sleep, text.rhythm.morning, text.status) == ((), None, ())
    assert "mute" not in saved()


def test_an_edit_in_the_source_reaches_the_form(editor):
    switch(editor)
    editor.type(source__source=SOURCE.replace("Dry.", "Warm."))
    assert switch(editor) is None
    assert editor["source-style"] == "Warm."


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("@style", "@secret", "Line 24: “@secret” is not a directive"),
        ("23:00-07:30", "late", "Line 7: “late” is not a range"),
        ("You are Mira.", "You are {{if User}}Mira.", "Line 22: {{if}} on line 22 has no"),
    ],
)
def test_a_bad_preset_is_refused_with_its_line_and_the_saved_one_stays(editor, old, new, said):
    switch(editor)
    assert not editor.press(source__source=SOURCE.replace(old, new))
    assert said in editor.page
    assert (editor["source-source"], saved()) == (SOURCE.replace(old, new), SOURCE)


def test_a_source_that_the_form_cannot_show_stays_open(editor):
    switch(editor)
    errors = switch(editor.type(source__source=SOURCE.replace("23:00-07:30", "late")))
    assert (errors[0][:7], editor["source-editing"]) == ("Line 7:", "source")


def test_a_bad_value_in_the_form_is_quoted_since_the_form_has_no_lines(editor):
    assert not editor.press(source__status=[{"key": "energy", "initial": "5", "max": "lots"}])
    assert "At “max: lots”" in editor.page


def test_the_kind_follows_the_choice(ming):
    editor = Editor(ming, Preset).save(name="P", source__persona="Hello.")
    assert parse_preset(saved()).kind == "plain"
    editor.save(source__kind="character")
    assert (parse_preset(saved()).kind, parse_preset(saved()).persona) == ("character", "Hello.")
    editor.save(source__name="Mira").save(source__kind="plain")
    assert saved() == "Hello.\n"


def test_a_tag_that_came_with_a_card_does_not_stop_other_edits(ming):
    persona = make_persona(ming, "Hi {{roll:d6}}.", greetings=["{{random::a::b}}"])
    editor = Editor(ming, persona).save(source__persona="Hello {{roll:d6}}.")
    assert not editor.press(greetings=["{{random::a::b}}", "{{if}}"])


@given(st.lists(st.text(st.sampled_from("ab ,，、"), min_size=1).map(str.strip), unique=True))
def test_a_list_on_one_line_reads_back_as_it_was(items):
    items = list(filter(None, items))
    assert Words().clean(Words().prepare_value(items)) == items


class TestPresetsBehindPersonas:
    def test_a_newcomers_preset_comes_and_goes_with_the_persona(self, ming):
        editor = Editor(ming, Persona).save(name="Mira", source__persona="One.")
        editor.save(source__persona="Two.")
        assert saved() == "Two.\n"
        editor.client.post(url_of(Persona.objects.get(), "delete"), {"post": "yes"})
        assert not Preset.objects.exists()

    def test_personas_share_a_picked_preset_until_one_is_edited(self, ming, preset):
        for name in ("A", "B"):
            editor = Editor(ming, Persona)
            editor.switch(reverse("studio:convert-preset"), load=preset.pk)
            editor.save(name=name, from_preset=preset.pk)
        assert preset.personas.count() == 2
        editor.save(source__style="Warm.")
        styles = {each.name: each.preset.text.style for each in Persona.objects.all()}
        assert styles == {"A": "Dry.", "B": "Warm."}

    def test_a_preset_in_use_is_not_deleted(self, editor, preset):
        Persona.objects.create(owner=preset.owner, name="Its user", preset=preset)
        response = editor.client.post(url_of(preset, "delete"), {"post": "yes"})
        assert "Its user" in response.text
        assert saved() == SOURCE
