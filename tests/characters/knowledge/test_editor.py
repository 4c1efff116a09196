import json

import pytest

from characters.knowledge import source
from characters.knowledge.models import KnowledgeBase, KnowledgeEntry, Passage
from characters.knowledge.writing import delete_entry, save_entries
from rpstudio.accounts import storage
from tests.characters.knowledge.test_knowledge import make_base
from tests.chatting import make_persona
from tests.studio.editing import Editor, signed_in, url_of

LORE = {"Ferry": "At nine.\n\n  # 雾港 ", "Tides": "At noon."}


@pytest.fixture
def base(ming):
    return make_base(ming, **LORE)


def texts(base):
    return dict(base.entries.values_list("title", "text"))


def switch(editor):
    return editor.switch(f"{editor.url}convert/")


def source_of(editor):
    assert switch(editor) is None
    return json.loads(editor["json"])


def typing(editor, document):
    return editor.type(json=json.dumps(document), json_is_newer="1")


def test_the_source_comes_back_unchanged(ming, base):
    editor = Editor(ming, base)
    typing(editor, source_of(editor)).save()
    assert (texts(base), base.history.count()) == (LORE, 2)


def test_source_and_form_follow_each_other(ming, base):
    editor = Editor(ming, base).type(name="Unsaved")
    document = source_of(editor)
    assert document["name"] == "Unsaved"
    entries = [document["entries"][0] | {"text": "At ten."}, {"title": "Inn", "text": "Full."}]
    assert switch(typing(editor, {"name": "Port", "entries": entries})) is None
    assert editor["name"] == "Port"
    assert source_of(editor.type(name="Quay")) == {"name": "Quay", "entries": entries}
    editor.save()
    assert (KnowledgeBase.objects.get().name, texts(base)) == (
        "Quay",
        {"Ferry": "At ten.", "Inn": "Full."},
    )
    assert {passage.text for passage in Passage.objects.all()} == {"At ten.", "Full."}


def test_text_that_is_too_much_to_show_is_kept(ming, base, monkeypatch):
    monkeypatch.setattr(source, "SHOWN_CHARACTERS", 10)
    document = source_of(editor := Editor(ming, base))
    assert ["text" in entry for entry in document["entries"]] == [False, True]
    document["entries"][0]["title"] = "Boat"
    typing(editor, document).save()
    assert texts(base) == {"Boat": LORE["Ferry"], "Tides": LORE["Tides"]}


@pytest.mark.parametrize(
    ("entries", "said"),
    [
        (None, "a list of"),
        ([3], "Entry 1 needs"),
        ([{"title": "Inn"}], "Entry 1 needs"),
        ([{"title": "n" * 201, "text": "Full."}], "over 200"),
    ],
)
def test_a_bad_source_is_refused_and_kept(ming, base, entries, said):
    editor = typing(Editor(ming, base), document := {"name": "Lore", "entries": entries})
    assert said in " ".join(switch(editor))
    assert not editor.press()
    assert (said in editor.page, json.loads(editor["json"]), texts(base)) == (True, document, LORE)


def test_unknown_keys_are_kept_through_edits_copies_and_restores(ming, base):
    client, entry = signed_in(ming), {"title": "Inn", "text": "Full.", "base_id": ["x"]}
    document = {"name": "Lore", "author": "Ming", "entries": [entry]}
    typing(Editor(ming, base), document).save()
    kept = base.history.first()
    typing(Editor(ming, base), {"name": "Lore", "entries": []}).save()
    client.post(url_of(base, "restore", kept.pk))
    Editor(ming, base.entries.get()).save(title="Inn")
    assert source_of(Editor(ming, base).save())["author"] == "Ming"
    client.post(url_of(base, "duplicate"))
    exported = [client.get(url_of(each, "export")).json() for each in KnowledgeBase.objects.all()]
    assert [each | {"name": "Lore"} for each in exported] == [document, document]


def test_another_bases_id_makes_a_new_entry(ming, stranger, base):
    document = source_of(Editor(ming, base))
    document["entries"][0]["text"] = "Mine."
    editor = Editor(stranger, KnowledgeBase)
    assert source_of(editor) == {"name": "", "entries": []}
    typing(editor, document).save()
    assert texts(base) == LORE
    assert texts(KnowledgeBase.objects.get(owner=stranger)) == LORE | {"Ferry": "Mine."}


def test_a_source_does_not_overwrite_an_entry_saved_in_another_tab(ming, base):
    document = source_of(editor := Editor(ming, base))
    Editor(ming, base.entries.last()).save(text="At dusk.")
    assert not typing(editor, document).press()
    assert ("somewhere else" in editor.page, texts(base)["Tides"]) == (True, "At dusk.")
    editor.save()
    assert texts(base) == LORE


def test_every_save_can_be_compared_and_restored(ming, base):
    client, seen = signed_in(ming), {}

    def state():
        return KnowledgeBase.objects.get().name, list(texts(base).items())

    for change in (
        lambda: None,
        lambda: Editor(ming, base.entries.last()).save(text="At dusk."),
        lambda: delete_entry(base.entries.first()),
        lambda: save_entries(base, [KnowledgeEntry(title="Inn", text="Full.")]),
        lambda: Editor(ming, base).save(name="Port"),
    ):
        change()
        seen[base.history.first().pk] = state()
    assert len(seen) == 5

    def changed(number, **query):
        changes = client.get(url_of(base, "revision", number), query).context["changes"]
        return [tuple(line) for _, lines in changes for line in lines if line.kind != "same"]

    *_, edit, _, added, _ = seen
    assert changed(edit) == [("removed", "At noon."), ("added", "At dusk.")]
    assert changed(added, **{"with": "now"}) == [("removed", "Port"), ("added", "Lore")]
    for number, expected in seen.items():
        client.post(url_of(base, "restore", number))
        assert state() == expected
        assert set(Passage.objects.values_list("entry__title", flat=True)) == set(texts(base))


def test_history_takes_only_the_room_of_what_was_replaced(ming):
    base, client = make_base(ming, Saga="Oars. " * 1000, Note="Five."), signed_in(ming)
    Editor(ming, base.entries.last()).save(text="Four")
    assert storage.used(ming) == 6009
    assert url_of(base, "clear_history") in client.get(url_of(base, "history")).text
    client.post(url_of(base, "clear_history"))
    assert storage.used(ming) == 6004
    ming.storage_mb = 0
    ming.save()
    delete_entry(base.entries.first())
    assert storage.used(ming) == 4


def test_a_base_is_duplicated_and_exported(ming, base):
    client = signed_in(ming)
    client.post(url_of(base, "duplicate"))
    typing(Editor(ming, KnowledgeBase), client.get(url_of(base, "export")).json()).save()
    assert [texts(each) for each in KnowledgeBase.objects.all()] == [LORE] * 3


def test_memory_blocks_are_edited_in_their_personas_source(ming):
    editor = Editor(ming, persona := make_persona(ming))
    editor.save(memory_blocks=[{"label": "shop", "title": "The shop", "text": "On the quay."}])
    document = source_of(editor)
    assert document["memory_blocks"][0]["text"] == "On the quay."
    document["memory_blocks"][0]["text"] = "Uphill."
    typing(editor, document).save()
    assert persona.memory_blocks.get().text == "Uphill."
