import pytest

from characters.models import ChatGroup, Persona, Preset
from characters.starters import install_starters
from rpstudio.accounts.models import Identity
from rpstudio.studio import revisions
from rpstudio.studio.comparing import Line, compare
from rpstudio.studio.models import Revision
from tests.chatting import make_group, make_persona, make_setting
from tests.studio.editing import Editor, signed_in, url_of


def source_of(persona):
    return Persona.objects.get(pk=persona.pk).preset.source.strip()


def test_the_second_of_two_tabs_is_told_and_keeps_its_text(ming):
    persona = make_persona(ming)
    first, second = Editor(ming, persona), Editor(ming, persona)
    first.save(source__persona="From the first tab.")

    assert not second.press(source__persona="From the second tab.")
    assert "changed somewhere else" in second.page
    assert second["source-persona"] == "From the second tab."
    assert source_of(persona) == "From the first tab."

    second.save()
    assert source_of(persona) == "From the second tab."
    assert "From the first tab.\n" in [each.content["source"] for each in persona.history.all()]


def test_a_stale_tab_cannot_share_again_what_was_hidden(ming):
    persona = make_persona(ming, visibility="public")
    stale = Editor(ming, persona)
    Editor(ming, persona).save(visibility="private")
    assert not stale.press("_publish", tagline="Typed in the old tab")
    assert Persona.objects.get().visibility == "private"


def test_two_tabs_are_caught_on_drafts_and_on_plain_rows(ming):
    identity = Identity.objects.create(owner=ming, name="Wen")
    for row in (make_persona(ming, visibility="public"), identity):
        first, second = Editor(ming, row), Editor(ming, row)
        first.save(name="First")
        assert not second.press(name="Second")


def test_a_refused_save_keeps_everything_typed(ming):
    editor = Editor(ming, Persona)
    typed = {
        "source__persona": "Long\nand careful.",
        "greetings": ["Hello"],
        "scene__mute": "false",
    }
    assert not editor.press(name="", **typed)
    assert editor["source-persona"] == "Long\nand careful."
    assert (editor.rows("greetings"), editor["scene-mute"]) == (["Hello"], "false")
    assert not Preset.objects.exists()


def test_a_full_account_keeps_what_was_typed_and_can_still_hide_its_work(ming):
    persona = make_persona(ming, "Old.", visibility="public")
    ming.storage_mb = 0
    ming.save()
    editor = Editor(ming, persona)
    assert not editor.press("_publish", source__persona="New.")
    assert ("of storage" in editor.page, editor["source-persona"]) == (True, "New.")
    assert "of storage" in editor.client.post(url_of(persona, "duplicate"), follow=True).text
    Editor(ming, persona).save(visibility="private")
    assert (source_of(persona), Persona.objects.get().visibility) == ("Old.", "private")


def test_a_full_account_can_hide_what_has_a_draft(ming):
    persona = make_persona(ming, "Old.", visibility="public")
    Editor(ming, persona).save(source__persona="New.")
    ming.storage_mb = 0
    ming.save()
    Editor(ming, persona).save(visibility="private")
    assert (source_of(persona), Persona.objects.get().visibility) == ("New.", "private")


def test_saving_without_a_change_changes_nothing(ming):
    persona = make_persona(ming, "One.\n\nTwo. ", greetings=["A\nB "], about="x\ny")
    before = persona.content()
    Editor(ming, persona).save().save()
    stored = Persona.objects.get()
    assert (stored.content(), stored.revision, stored.history.count()) == (before, 1, 1)


class TestDrafts:
    def test_an_edit_to_something_shared_waits_until_it_is_published(self, ming):
        persona = make_persona(ming, "Old.", visibility="unlisted")
        setting = make_setting(ming)
        editor = Editor(ming, persona).save(source__persona="New.", settings=[str(setting.pk)])

        stored = Persona.objects.get()
        assert (source_of(persona), stored.mounts.count(), stored.revision) == ("Old.", 0, 1)
        assert Editor(ming, persona)["source-persona"] == "New."
        assert "Unpublished changes" in editor.client.get(url_of(Persona, "changelist")).text

        editor.save("_publish")
        assert (source_of(persona), stored.mounts.count()) == ("New.", 1)
        assert revisions.draft_of(stored) == {}

    def test_sharing_for_the_first_time_and_hiding_need_no_draft(self, ming):
        persona = make_persona(ming)
        editor = Editor(ming, persona).save(source__persona="Shared.", visibility="public")
        assert source_of(persona) == "Shared."
        editor.save(source__persona="Hidden.", visibility="private")
        assert (source_of(persona), Persona.objects.get().visibility) == ("Hidden.", "private")

    def test_private_edits_do_not_reach_whoever_mounted_it_earlier(self, ming, stranger):
        setting = make_setting(ming, visibility="public", allow_reuse=True)
        make_persona(ming, settings=[setting])
        theirs = make_persona(stranger, settings=[setting])
        published = setting.document
        Editor(ming, setting).save(visibility="private", name="For my eyes")
        assert theirs.mounts.get().setting.document == published
        theirs.delete()
        Editor(ming, setting).save()
        setting.refresh_from_db()
        assert setting.name == "For my eyes"

    def test_a_private_part_of_something_shared_counts_as_shared(self, ming):
        setting = make_setting(ming)
        persona = make_persona(ming, settings=[setting])
        assert not any(row.is_shared for row in (setting, persona, persona.preset))
        group = make_group(ming, persona, visibility="public")
        assert (setting.is_shared, persona.is_shared, persona.preset.is_shared) == (
            False,
            True,
            True,
        )
        group.mounts.create(setting=setting)
        assert not revisions.save(setting, {"name": "Renamed"})

    def test_publishing_keeps_what_was_changed_elsewhere_meanwhile(self, ming):
        persona = make_persona(ming, visibility="public")
        revisions.save(persona, {"tagline": "Drafted"})
        persona.mounts.create(setting=make_setting(ming))
        revisions.save(persona, {}, publish=True)
        assert (Persona.objects.get().tagline, persona.mounts.count()) == ("Drafted", 1)

    def test_a_discarded_draft_is_still_in_the_history(self, ming):
        persona = make_persona(ming, visibility="public")
        editor = Editor(ming, persona).save(tagline="Drafted")
        editor.client.post(url_of(persona, "discard"))
        assert Editor(ming, persona)["tagline"] == ""
        assert [each.content["tagline"] for each in persona.history.all()] == ["", "Drafted", ""]


class TestHistory:
    def test_a_save_can_be_compared_and_restored(self, ming):
        persona = make_persona(ming, "Keeps a <b>light</b>.")
        client = Editor(ming, persona).save(source__persona="Keeps bees.").client
        newest, imported = persona.history.all()

        assert url_of(persona, "revision", newest.pk) in client.get(url_of(persona, "history")).text
        page = client.get(url_of(persona, "revision", newest.pk)).text
        assert "<del>Keeps a &lt;b&gt;light&lt;/b&gt;.</del><ins>Keeps bees.</ins>" in page
        page = client.get(url_of(persona, "revision", imported.pk), {"with": "now"}).text
        assert "<del>Keeps bees.</del>" in page

        client.post(url_of(persona, "restore", imported.pk))
        assert (source_of(persona), persona.history.count()) == ("Keeps a <b>light</b>.", 3)

    def test_restoring_leaves_out_a_setting_that_is_gone(self, ming):
        setting = make_setting(ming)
        persona = make_persona(ming, settings=[setting])
        client = Editor(ming, persona).save(settings=[]).client
        setting.delete()
        client.post(url_of(persona, "restore", persona.history.last().pk))
        assert not persona.mounts.exists()

    @pytest.mark.parametrize(("bound", "value"), [("KEPT", 3), ("KEPT_CHARACTERS", 100)])
    def test_it_is_bounded_and_goes_with_its_row(self, ming, monkeypatch, bound, value):
        monkeypatch.setattr(revisions, bound, value)
        preset = Preset.objects.create(owner=ming, name="P")
        for number in range(6):
            revisions.save(preset, {"source": f"{number}"})
        assert [each.content["source"] for each in preset.history.all()] == ["5", "4", "3"]
        preset.delete()
        assert not Revision.objects.exists()

    def test_a_comparison_shows_a_change_among_thousands_of_lines(self):
        old = [{"title": f"Entry {number}", "on": True} for number in range(5000)]
        new = [*old[:2500], {**old[2500], "on": False}, *old[2501:]]
        changed = [line for line in compare(old, new) if line.kind != "same"]
        assert changed == [Line("removed", "  on: yes"), Line("added", "  on: no")]


class TestDuplicates:
    def test_the_copy_is_private_whole_and_apart(self, ming):
        setting = make_setting(ming)
        persona = make_persona(ming, "Old.", settings=[setting], visibility="public")
        persona.memory_blocks.create(label="home", text="A tower.")
        revisions.save(persona, {"tagline": "Drafted"})
        signed_in(ming).post(url_of(persona, "duplicate"))

        copy = Persona.objects.exclude(pk=persona.pk).get()
        assert (copy.name, copy.visibility, copy.tagline) == ("Isolde (copy)", "private", "Drafted")
        assert (copy.mounts.get().setting, copy.memory_blocks.get().text) == (setting, "A tower.")
        Editor(ming, copy).save(source__persona="New.")
        assert (source_of(persona), source_of(copy)) == ("Old.", "New.")

    def test_a_starter_group_is_copied_with_its_cast(self, ming):
        install_starters()
        group = ChatGroup.objects.first()
        assert revisions.duplicate(group, ming).content()["cast"] == group.content()["cast"] != []

    def test_another_creator_gets_neither_the_draft_nor_the_private_parts(self, ming, stranger):
        shared = {"visibility": "public", "allow_reuse": True}
        open_setting = make_setting(ming, **shared)
        persona = make_persona(ming, settings=[make_setting(ming), open_setting], **shared)
        revisions.save(persona, {"tagline": "Drafted"})
        response = signed_in(stranger).post(url_of(persona, "duplicate"), follow=True)

        copy = Persona.objects.get(owner=stranger)
        assert (copy.tagline, copy.mounts.get().setting) == ("", open_setting)
        assert copy.preset.owner == stranger
        assert "the copy lacks them" in response.text
