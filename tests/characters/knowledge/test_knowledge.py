from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from characters.knowledge import documents
from characters.knowledge.core.cutting import passages, pieces
from characters.knowledge.library import Library, library_of
from characters.knowledge.models import KnowledgeBase, KnowledgeEntry, Passage
from characters.knowledge.search import consult, search
from characters.knowledge.writing import delete_entry, save_entries
from rpstudio.accounts import storage
from rpstudio.studio import revisions
from sessions.recall.plugin import KNOWN, MOST_KNOWLEDGE
from tests.chatting import make_persona

CHINESE = "雾港的灯塔建于一八九二年，守塔人每天傍晚点灯，天亮以后才休息。"


def make_base(owner, **entries):
    base = KnowledgeBase.objects.create(owner=owner, name="Lore")
    save_entries(base, [KnowledgeEntry(title=title, text=text) for title, text in entries.items()])
    return base


def knowing(owner, *bases, **fields):
    persona = make_persona(owner, **fields)
    revisions.save(persona, {"knowledge": [str(base.pk) for base in bases]})
    return persona


def pdf(text="", password=None):
    writer, file = PdfWriter(), BytesIO()
    page, drawing = writer.add_blank_page(300, 300), StreamObject()
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in font.items()})
    fonts = DictionaryObject({NameObject("/F"): font})
    page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
    drawing.set_data(f"BT /F 12 Tf 20 200 Td ({text}) Tj ET".encode())
    page.replace_contents(drawing)
    if password:
        writer.encrypt(password)
    writer.write(file)
    return file.getvalue()


def page_of(row, view="change"):
    return reverse(f"studio:knowledge_{row._meta.model_name}_{view}", args=[row.pk])


@pytest.fixture
def upload(client, ming):
    client.force_login(ming)

    def send(base, files):
        sent = [SimpleUploadedFile(name, data) for name, data in files.items()]
        return client.post(page_of(base, "upload"), {"documents": sent}, follow=True)

    return send


@given(st.text("ab灯。. \n#", max_size=200), st.integers(2, 30))
def test_cutting_loses_nothing_and_keeps_to_the_size(text, size):
    cut = list(pieces(text, size))
    assert all(0 < len(piece) <= size for piece in cut)
    assert "".join("".join(cut).split()) == "".join(text.split())


def test_passages_keep_their_headings_and_end_with_sentences():
    cut = list(passages(f"Intro.\n\n## Tides ##\n{'The tide turns at noon. ' * 50}\n# End"))
    assert [heading for heading, _ in cut] == ["", "Tides", "Tides", "End"]
    assert cut[1][1].endswith("noon.")


def test_a_character_gets_the_passages_that_bear_on_the_message(talk, model, ming, stranger):
    make_base(stranger, Secrets="The ferry is haunted.")
    bases = make_base(ming, Ferry="It leaves at nine. " * 900), make_base(ming, 灯塔=CHINESE)
    source = "{{if HasKnowledge}}{{KnowledgeBaseCount}}: {{KnowledgeEntryTitles}}{{end}}"
    chat = talk(knowing(ming, *bases, source=source))

    def known(text):
        chat.say(text)
        return model.asked("reply")[-1].last.partition(KNOWN)[2]

    assert known("Lovely evening.") == ""
    assert model.asked("reply")[-1].messages[0]["content"].startswith("2: Ferry, 灯塔")
    assert CHINESE in known("灯塔是哪年建的？")
    text = known("When do the ferries leave?")
    assert ("nine" in text, "haunted" in text, len(text) <= MOST_KNOWLEDGE + 2) == (
        True,
        False,
        True,
    )


def test_what_a_persona_knows_is_cheap_and_never_stale(ming, django_assert_num_queries):
    persona, base = make_persona(ming), make_base(ming, Ferry="At nine.")
    assert library_of(persona) == Library()
    with django_assert_num_queries(0):
        library_of(persona)
    persona.knowledge_mounts.create(base=base)
    persona.refresh_from_db()
    assert library_of(persona).titles == ("Ferry",)
    with django_assert_num_queries(1):
        library_of(persona)

    entry = base.entries.get()
    entry.title, entry.text = "Boat", "At ten."
    save_entries(base, [entry])
    assert library_of(persona).titles == ("Boat",)
    assert consult(persona, "boat nine", characters=500) == "[Boat]\nAt ten."
    delete_entry(entry)
    assert (library_of(persona).titles, consult(persona, "boat", characters=500)) == ((), "")
    base.delete()
    assert library_of(persona) == Library()


def test_documents_as_people_save_them(upload, ming):
    base = make_base(ming)
    files = {
        "notes.md": b"\xef\xbb\xbf# Tides\r\nHigh at noon.\r\n",
        "notepad.txt": CHINESE.encode("gbk"),
        "wide.txt": CHINESE.encode("utf-16"),
        "ferry.pdf": pdf("The ferry leaves at nine."),
    }
    upload(base, files)
    assert dict(base.entries.values_list("title", "text")) == {
        "notes": "# Tides\nHigh at noon.",
        "notepad": CHINESE,
        "wide": CHINESE,
        "ferry": "The ferry leaves at nine.",
    }
    base.refresh_from_db()
    assert search(Library.of([base]), "tide")[0].heading == "notes › Tides"


def test_a_long_document_becomes_several_entries(upload, ming):
    upload(base := make_base(ming), {"saga.txt": b"The oars dipped. " * 7000})
    assert [entry.title for entry in base.entries.all()] == ["saga", "saga (2)"]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (pdf(), "no text in it"),
        (pdf("Hush", password="key"), "locked"),
        (pdf("Torn")[:200], "damaged"),
        (bytes(range(256)) * 4, "not a text"),
        (b"long " * 300, "more text than"),
        (b"x" * (2**20 + 1), "over 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_and_the_others_are_kept(upload, ming, monkeypatch, data, words):
    monkeypatch.setattr(documents, "MAX_CHARACTERS", 1000)
    monkeypatch.setattr(documents, "MAX_MEGABYTES", 1)
    response = upload(base := make_base(ming), {"bad.pdf": data, "good.txt": b"Fine."})
    refusal = str(next(iter(response.context["messages"])))
    assert (refusal.startswith("bad.pdf"), words in refusal) == (True, True)
    assert [entry.title for entry in base.entries.all()] == ["good"]


def test_entries_count_against_storage(upload, ming):
    upload(base := make_base(ming), {"one.txt": b"Five."})
    assert storage.used(ming) == 5
    ming.storage_mb = 0
    ming.save()
    assert "storage" in upload(base, {"two.txt": b"More."}).text
    assert (base.entries.count(), Passage.objects.count()) == (1, 1)


def test_an_entry_is_written_tried_and_deleted_in_the_studio(client, ming):
    client.force_login(ming)
    client.post(reverse("studio:knowledge_knowledgebase_add"), {"name": "Lore"})
    base = KnowledgeBase.objects.get(owner=ming)
    fields = {"base": base.pk, "title": "Ferry", "text": "At <nine>."}
    assert client.post(reverse("studio:knowledge_knowledgeentry_add"), fields).url == page_of(base)
    assert "&lt;<mark>nine</mark>" in client.get(page_of(base), {"ask": "nine"}).text

    entry = base.entries.get()
    seen = client.get(page_of(entry)).context["adminform"].form.initial["based_on"]
    client.post(page_of(entry), {"title": "Ferry", "text": "At ten.", "based_on": seen})
    assert Passage.objects.get().text == "At ten."
    assert client.get(reverse("studio:knowledge_knowledgebase_changelist")).status_code == 200
    assert client.post(page_of(entry, "delete"), {"post": "yes"}).url == page_of(base)
    assert not Passage.objects.exists()


def test_nobody_else_reads_changes_or_mounts_a_base(upload, client, ming, stranger):
    theirs = make_base(stranger, Secrets="The ferry is haunted.")
    for row in (theirs, theirs.entries.get()):
        assert client.get(page_of(row)).status_code == 404
        assert client.post(page_of(row, "delete"), {"post": "yes"}).status_code == 404
    assert upload(theirs, {"a.txt": b"Mine."}).status_code == 404
    fields = {"base": theirs.pk, "title": "Mine", "text": "Mine."}
    client.post(reverse("studio:knowledge_knowledgeentry_add"), fields)
    assert theirs.entries.count() == 1
    assert library_of(knowing(ming, theirs)) == Library()
