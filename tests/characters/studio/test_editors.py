import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from characters.models import ChatGroup, Persona, Preset
from chatsettings.models import ChatSetting
from rpstudio.studio import revisions
from sessions.models import Session
from sessions.stage import Stage
from tests.chatting import make_group, make_persona, make_setting
from tests.studio.editing import Editor, signed_in


def test_a_persona_is_made_whole_on_one_screen(ming):
    first, second = make_setting(ming), make_setting(ming)
    Editor(ming, Persona).save(
        name="Mira",
        source__persona="You repair clocks.",
        greetings=["Early, {{User}}.", "", "Mind the springs."],
        settings=[str(second.pk), str(first.pk)],
        memory_blocks=[{"label": "shop", "title": "The shop", "text": "On the quay."}],
        **{"scene-memory.update": "reply"},
    )
    persona = Persona.objects.get()
    assert (persona.owner, persona.preset.text.persona) == (ming, "You repair clocks.")
    assert persona.greetings == ["Early, {{User}}.", "Mind the springs."]
    assert [mount.setting for mount in persona.mounts.all()] == [second, first]
    assert persona.memory_blocks.get().text == "On the quay."
    assert persona.scene == {"memory": {"update": "reply"}}


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ({"memory_blocks": [{"label": "a"}, {"label": "a"}]}, "Row 2, Label: An earlier row"),
        ({"memory_blocks": [{"label": "no spaces"}]}, "Use letters, digits"),
        ({"greetings": ["Half a \ud83c"]}, "broken or null character"),
        ({"greetings": "{"}, "cannot be read"),
        ({"greetings": ["{{command stop}}"]}, "cannot be used here"),
        ({"scene__engine": "character"}, "this is a plain preset"),
        ({"scene-context.engine": "narrative", "scene-toolcall.engine": "v3"}, "only together"),
        ({"scene__maxBubbles": "500"}, "less than or equal to 30"),
    ],
)
def test_what_is_wrong_is_named(ming, typed, said):
    editor = Editor(ming, Persona)
    assert not editor.press(name="Mira", **typed)
    assert said in editor.page


def test_a_group_keeps_its_cast_in_order_and_checks_its_prompts(ming):
    setting = make_setting(ming)
    cast = [make_persona(ming, name="Bo", settings=[setting]), make_persona(ming, name="Al")]
    editor = Editor(ming, ChatGroup)
    assert not editor.press(name="The Inn")
    assert not editor.press(cast=[str(each.pk) for each in cast], prompt="{{when a}}x{{end}}")
    editor.save(prompt="It rains.")
    assert [each.persona for each in ChatGroup.objects.get().castings.all()] == cast
    assert [each["setting"] for each in editor.response.context["adminform"].form.brought()] == [
        setting.pk
    ]


def test_memory_blocks_are_read_from_markdown_files(ming):
    good = "---\nlabel: home\ntitle: 家\n---\n海边的一座旧灯塔，已经很多年没有人住了。"
    files = [SimpleUploadedFile("a.md", good.encode("utf-16")), SimpleUploadedFile("b.md", b"Hm")]
    answer = signed_in(ming).post(reverse("studio:read-blocks"), {"files": files}).json()
    assert [(row["label"], row["title"]) for row in answer["rows"]] == [("home", "家")]
    assert answer["errors"][0].startswith("b.md: Line 1")


class TestTryIt:
    def test_it_saves_and_starts_a_chat(self, ming):
        editor = Editor(ming, Persona).save("_try", name="Mira", greetings=["Early."])
        chat = Session.objects.get()
        assert editor.response.request["PATH_INFO"] == chat.get_absolute_url()
        assert chat.seats.get().persona == Persona.objects.get()

    def test_a_draft_is_tried_in_a_hidden_copy(self, ming, stranger):
        persona = make_persona(ming, "Old.", visibility="public")
        for text in ("New.", "Newer."):
            Editor(ming, persona).save("_try", source__persona=text)
        tried = {chat.seats.get().persona for chat in Session.objects.all()}.pop()
        assert (tried.preset.text.persona, Persona.objects.count()) == ("Newer.", 2)
        assert Preset.objects.get(pk=persona.preset_id).source == "Old."
        assert list(Persona.objects.listed_for(ming)) == [persona]
        assert list(Persona.objects.open_to(stranger)) == [persona]
        persona.delete()
        assert list(Preset.objects.values_list("source", flat=True)) == ["Old."]

    @pytest.mark.parametrize("kind", [Persona, ChatGroup])
    def test_the_drafts_of_its_parts_are_tried_and_followed(self, ming, stranger, kind):
        def with_field(name):
            field = {"id": name, "displayName": name, "type": "number", "defaultValue": 1}
            return {"document": setting.document | {"stateFieldDefinitions": [field]}}

        def tried():
            stage = Stage.load(Session.objects.get().pk)
            return stage.seats[0].persona.preset.source, list(stage.book.fields)

        setting, theirs = make_setting(ming), make_setting(stranger, visibility="unlisted")
        parts = {"settings": [setting, theirs], "visibility": "public"}
        row = persona = make_persona(ming, "Old.", **parts if kind is Persona else {})
        if kind is ChatGroup:
            row = make_group(ming, persona, **parts)
        revisions.save(setting, with_field("coins"))
        revisions.save(theirs, with_field("unpublished"))
        editor = Editor(ming, row)
        assert editor.response.context["drafted_parts"] == [setting]
        editor.save("_try")
        assert tried() == ("Old.", ["coins"])
        assert kind.objects.get(trial_of=row).editor_url == row.editor_url
        assert Editor(ming, setting).response.context["used_by"] == [row]
        revisions.save(setting, with_field("gems"))
        assert tried() == ("Old.", ["gems"])

        revisions.save(persona.preset, {"source": "New."})
        Session.objects.all().delete()
        Editor(ming, row).save("_try")
        assert tried() == ("New.", ["gems"])
        assert len(Stage.load(Session.objects.get().pk).settings) == 2
        assert list(ChatSetting.objects.reusable_by(ming)) == [setting]
        assert ChatSetting.objects.get(pk=setting.pk).document["stateFieldDefinitions"] == []
        assert row.mounts.first().setting == setting

    def test_the_copy_is_taken_down_with_it(self, ming):
        persona = make_persona(ming, visibility="public")
        Editor(ming, persona).save("_try", tagline="New")
        persona.take_down()
        assert Stage.load(Session.objects.get().pk).cast == []


class TestSourceTab:
    @pytest.fixture
    def editor(self, ming):
        persona = make_persona(
            ming,
            "---\nnick: [Iz]\nelements: [poke]\n---\nHello.",
            greetings=["One\ntwo"],
            scene={"mute": False},
            settings=[make_setting(ming)],
        )
        return Editor(ming, persona)

    def switch(self, editor):
        return editor.switch(f"{editor.url}convert/")

    def test_it_shows_unsaved_changes_and_comes_back_unchanged(self, editor):
        before = Persona.objects.get().content()
        assert self.switch(editor.type(tagline="Unsaved")) is None
        assert json.loads(editor["json"])["tagline"] == "Unsaved"
        assert self.switch(editor.type(json_is_newer="1", tagline="Stale")) is None
        editor.save()
        assert Persona.objects.get().content() == before | {"tagline": "Unsaved"}

    def test_it_can_be_saved_as_it_is_and_keeps_unknown_keys(self, editor):
        self.switch(editor)
        source = json.loads(editor["json"]) | {"source": "Plain.", "scene": {}, "voice": ["low"]}
        editor.save(json=json.dumps(source), json_is_newer="1")
        persona = Persona.objects.get()
        assert (persona.preset.source, persona.scene) == ("Plain.", {})
        self.switch(editor.save(tagline="From the form"))
        assert json.loads(editor["json"])["voice"] == ["low"]

    @pytest.mark.parametrize(
        ("text", "said"),
        [
            ('{\n"name": }', "Line 2"),
            ("[]", "one JSON object"),
            ('{"greetings": "Hello"}', "“greetings” must be a list"),
            ('{"pictures": [3]}', "“pictures” must be a list"),
            ('{"scene": {"mutte": true}}', "Did you mean “mute”"),
        ],
    )
    def test_a_bad_source_is_refused_and_kept(self, editor, text, said):
        assert said in " ".join(self.switch(editor.type(json=text, json_is_newer="1")))
        assert not editor.press()
        assert (said in editor.page, editor["json"]) == (True, text)

    def test_a_group_has_one_too(self, ming):
        editor = Editor(ming, make_group(ming, make_persona(ming), director_edits_state=True))
        self.switch(editor)
        editor.save(json=editor["json"].replace("The Inn", "The Mill"), json_is_newer="1")
        group = ChatGroup.objects.get()
        assert (group.name, group.director_edits_state, group.castings.count()) == (
            "The Mill",
            True,
            1,
        )
