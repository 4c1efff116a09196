from datetime import UTC, datetime
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from characters.models import Persona
from chatsettings.models import ChatSetting
from rpstudio.transfer import tasks
from rpstudio.transfer.imports import chats
from rpstudio.transfer.models import Batch, Report
from sessions.models import Entry, Session, Turn
from tests.chatting import Chat, make_persona, make_setting
from tests.transfer.making import (
    as_bytes,
    book,
    bring,
    bring_persona,
    card,
    codes,
    jsonl,
    line,
    picture,
    png,
    read,
    script,
    zipped,
)


def codes_in(answer):
    return [problem["code"] for problem in answer["problems"]]


def test_one_bad_file_does_not_stop_the_others(ming):
    cards = {f"{name}.PNG": png(chara=card(name=name)) for name in "ABCDE"}
    cards["B.PNG"] = cards["B.PNG"][:60]
    answer = bring(ming, zipped(cards | {"__MACOSX/._A.PNG": b"\0", ".DS_Store": b"\0"}), "all.zip")
    assert sorted(Persona.objects.values_list("name", flat=True)) == ["A", "C", "D", "E"]
    [problem] = answer["problems"]
    assert (problem["file"], problem["code"], len(answer["files"])) == ("B.PNG", "file.damaged", 5)
    assert (Batch.objects.get().done, Batch.objects.get().total) == (5, 5)


def test_a_refusal_is_a_422_and_leaves_nothing(ming):
    answer = bring(ming, card(description=["a"]), status=422)
    assert (answer["kind"], answer["problems"][0]["path"]) == ("card", "description")
    assert not Persona.objects.exists()


def test_what_comes_in_is_private_and_a_full_account_takes_nothing(ming):
    assert bring_persona(ming, card()).visibility == "private"
    ming.storage_mb = 0
    ming.save()
    answer = bring(ming, png(chara=card(character_book=book({"content": "A"}))), status=422)
    assert codes_in(answer) == ["storage.full"]
    assert (Persona.objects.count(), ChatSetting.objects.count()) == (1, 0)


def test_two_cards_of_one_name_stay_two(ming):
    assert bring_persona(ming, card()) != bring_persona(ming, card(scenario="Winter."))


def test_the_same_file_twice_is_noticed(ming, stranger):
    persona, again = bring_persona(ming, card()), bring(ming, card(), "renamed.json")
    assert (again["persona_id"], codes_in(again)) == (str(persona.pk), ["import.duplicate"])
    assert bring(stranger, card())["problems"] == []
    persona.preset.save()
    after_an_edit = bring(ming, card())
    assert after_an_edit["persona_id"] != str(persona.pk)
    assert codes_in(after_an_edit) == ["import.duplicate"]


def test_the_original_goes_with_the_persona(ming):
    bring_persona(ming, card()).delete()
    assert not Report.objects.exists()
    assert bring(ming, card())["problems"] == []


def test_settings_and_blocks_are_added_to_ones_own_persona_alone(ming, stranger):
    persona, block = make_persona(ming, visibility="public"), "---\nlabel: home\n---\nThe harbour."
    bring(stranger, script("b"), persona_id=persona.pk)
    bring(stranger, block, persona_id=persona.pk, status=422)
    made = bring(ming, script("a"), persona_id=persona.pk)
    bring(ming, block, persona_id=persona.pk)
    assert str(persona.mounts.get().setting_id) == made["chat_setting_id"]
    assert persona.memory_blocks.get().text == "The harbour."
    bring(stranger, jsonl(line("Hi")), persona_id=make_persona(ming).pk, status=404)


def test_a_completion_preset_becomes_a_profile(ming):
    bring(
        ming, {"temperature": 0.7, "openai_max_tokens": 300, "main_prompt": "Be dry."}, "Dry.json"
    )
    profile = ming.sampling_profiles.get()
    assert (profile.name, profile.temperature, profile.opening_prompt) == ("Dry", 0.7, "Be dry.")


def test_a_data_folder_finds_each_chats_card_and_each_cards_lorebook(ming):
    files = {
        "chats/Wren1/evening.jsonl": jsonl(line("From the second.")),
        "characters/Wren.png": png(chara=card()),
        "characters/Wren1.png": png(
            chara=card(scenario="Second.", extensions={"world": "Harbour"})
        ),
        "worlds/Harbour.json": book({"key": ["tide"], "content": "It turns."}),
    }
    assert bring(ming, zipped(files))["problems"] == []
    persona = Session.objects.get(title="evening").seats.get().persona
    assert ("Second." in persona.preset.source, persona.mounts.get().setting.name) == (
        True,
        "Harbour",
    )


def test_a_chat_whose_persona_cannot_be_told_asks_for_it(ming):
    for _ in range(2):
        make_persona(ming, name="Wren")
    assert codes_in(bring(ming, jsonl(line("Hi")), status=422)) == ["import.no-persona"]


def test_a_chat_comes_in_with_its_swipes_and_asks_no_model(site, model, ming):
    coins = {"id": "coins", "displayName": "Coins", "type": "number", "defaultValue": 20}
    setting = make_setting(
        ming, fields=[coins], rules=[{"search": "ferry", "replace": "$0{{set coins=0}}"}]
    )
    file = jsonl(
        line("Hello, {{user}}."),
        line("A secret.", "Ming", is_system=True),
        line("Dusk falls.", "Narrator", extra={"type": "narrator"}),
        line(
            "The ferry is in.", swipes=["The bridge burns.", "The ferry is late.", ""], swipe_id=1
        ),
    )
    made = bring(ming, file, persona_id=make_persona(ming, settings=[setting]).pk)
    chat = Chat(site, ming, made["session_id"])
    assert [(one["source"], one["text"]) for one in chat.messages] == [
        ("character", "Hello, Ming."),
        ("user", "A secret."),
        ("system", "Dusk falls."),
        ("character", "The ferry is in."),
    ]
    assert (chat.state, model.requests, Turn.objects.count()) == ({"coins": 20}, [], 0)
    first, shown = Entry.objects.filter(text__startswith="The ").order_by("seq")
    assert (first.slot, first.active, shown.active) == (shown.slot, False, True)

    chat.say("Shall we?")
    prompt = model.asked("reply")[0].text
    assert ["ferry is in" in prompt, "secret" in prompt, "bridge" in prompt] == [True, False, False]
    assert chat.messages[-2]["sender"] == "Ming"


def test_a_group_chat_seats_those_who_have_a_card(ming):
    wren, orla = (make_persona(ming, name=name) for name in ("Wren", "Orla"))
    file = jsonl(line("A"), line("B", "Orla"), line("C", "Gull"), character_name="unused")
    answer = bring(ming, file)
    session = Session.objects.get(pk=answer["session_id"])
    assert set(session.group.personas.all()) == {wren, orla}
    assert [entry.seat.persona for entry in session.entries.order_by("seq")] == [wren, orla, None]
    assert "approximated.speaker" in codes_in(answer)


def test_a_file_cannot_set_a_field_that_its_reader_may_not_see(ming, stranger):
    fields = [
        {"id": name, "displayName": name, "type": "number", "visibility": name}
        for name in ("visible", "hidden")
    ]
    persona = make_persona(ming, visibility="public", settings=[make_setting(ming, fields=fields)])
    file = jsonl(line("Hi"), chat_metadata={"variables": {"visible": "3", "hidden": 9}})
    answer = bring(stranger, file, persona_id=persona.pk)
    assert Session.objects.get().state == {"values": {"visible": 3}}
    assert "left-out.state" in codes_in(answer)


def test_dates_in_every_form(ming):
    ming.time_zone = "Asia/Tokyo"
    ming.save()
    forms = [
        1687152000000, "1687152000000", "2023-06-19T05:20:00.000Z", "June 19, 2023 2:20pm",
        "2023-6-19@14h20m00s", "2023-6-19 @14h 20m 00s 0ms", None, "soon", 10**30,
    ]  # fmt: skip
    file = jsonl(*(line("Hi", send_date=form) for form in forms))
    bring(ming, file, persona_id=make_persona(ming).pk)
    assert {entry.created_at for entry in Entry.objects.all()} == {
        datetime(2023, 6, 19, 5, 20, tzinfo=UTC)
    }


@pytest.mark.parametrize(
    ("options", "note", "noted"),
    [
        ({"note_interval": 1, "note_depth": 4, "note_position": 1}, "Wren waits for Ming.", []),
        ({"note_interval": 0}, "", ["left-out.note"]),
        ({"scenario": "Fog."}, "Scenario: Fog.\n\nWren waits for Ming.", ["approximated.scenario"]),
        ({"script_injects": {"a": 1}}, "Wren waits for Ming.", ["left-out.metadata"]),
    ],
)
def test_a_chats_own_options_are_kept_or_named(options, note, noted):
    reading = read(jsonl(chat_metadata={"note_prompt": "{{char}} waits for {{user}}."} | options))
    assert (reading.content.note, codes(reading)) == (note, noted)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_chat_reads_alike_however_it_was_saved(encoding):
    text = jsonl(line("她在码头修补渔网，从不抬头看人。")).decode().replace("\n", "\r")
    [said] = read(f"```jsonl\n{text}\n```".encode(encoding)).content.messages
    assert said.variants == ("她在码头修补渔网，从不抬头看人。",)


def test_a_damaged_line_costs_only_itself():
    reading = read(jsonl(line("a\u2028b"), line("Cut"))[:-5] + b"\r\n\r\n" + as_bytes(line("Last")))
    assert [said.variants for said in reading.content.messages] == [("a\u2028b",), ("Last",)]
    assert (codes(reading), reading.problems[0].blanks) == (["left-out.line"], {"names": "3"})


def test_a_long_chat_takes_no_query_for_each_message(ming):
    def queries(count):
        file = jsonl(*(line(f"Line {n}", "Wren" if n % 2 else "ming") for n in range(count)))
        with CaptureQueriesContext(connection) as captured:
            bring(ming, file, persona_id=persona.pk)
        return sum('INSERT INTO "rp_sessions_entry"' not in one["sql"] for one in captured)

    persona = make_persona(ming)
    queries(2)
    assert queries(4) == queries(300)


def test_a_chat_that_fails_halfway_is_not_kept(ming, monkeypatch):
    monkeypatch.setattr(chats, "index_later", lambda session_id: 1 / 0)
    answer = bring(ming, zipped({"a.jsonl": jsonl(line("Hi")), "b.json": card()}))
    assert codes_in(answer) == ["import.failed"]
    assert (Session.objects.count(), Persona.objects.count()) == (0, 1)


def test_old_reports_are_forgotten_unless_they_hold_an_original(ming, time_machine):
    bring(ming, card())
    bring(ming, b"", status=422)
    time_machine.move_to(timezone.now() + tasks.KEPT_FOR * 2)
    tasks.forget_old_reports()
    assert (Batch.objects.count(), Report.objects.get().kind) == (1, "card")


def test_a_plain_form_imports_a_selection_and_its_report_is_private(client, ming, stranger):
    batch = uuid4()
    files = [
        SimpleUploadedFile("a.jsonl", jsonl(line("Hi"))),
        SimpleUploadedFile("<b>.png", png(chara=card())),
    ]
    client.force_login(ming)
    page = client.post(reverse("transfer:upload", args=[batch]), {"files": files}, follow=True).text
    assert "2 files came in" in page
    assert "&lt;b&gt;.png" in page
    original = reverse("transfer:original", args=[Report.objects.get(kind="card").pk])
    assert client.get(original).json() == card()["data"]

    client.force_login(stranger)
    assert client.get(reverse("transfer:report", args=[batch])).status_code == 404
    assert client.post(reverse("transfer:upload", args=[batch])).status_code == 404
    assert client.get(original).status_code == 404
    assert client.get(reverse("transfer:progress", args=[batch])).json() == {"done": 0, "total": 0}


def test_a_picture_is_served_by_name_to_those_who_have_met_the_persona(client, ming, stranger):
    assets = [{"type": "emotion", "name": "Smile", "uri": "embeded://1.png"}]
    persona = bring_persona(ming, zipped({"card.json": card(assets=assets), "1.png": picture()}))
    address = reverse("transfer:picture", args=[persona.pk, "smile.PNG"])
    client.force_login(ming)
    assert client.get(address).getvalue() == picture()
    client.force_login(stranger)
    assert client.get(address).status_code == 404
