"""Files that belong together find each other."""

from itertools import permutations

import pytest
from django.urls import reverse

from characters.models import Persona
from rpstudio.transfer.models import Report
from sessions.models import Session
from tests.chatting import Chat, make_persona
from tests.transfer.making import book, bring, card, jsonl, line, picture, png, script, zipped

HARBOUR = book({"key": ["tide"], "content": "The tide turns at noon."}, name="Sea lore")


@pytest.mark.parametrize("order", [one for one in permutations("bch") if "".join(one) < "h"])
def test_a_card_and_a_chat_get_their_lorebooks_in_any_order(ming, order):
    wren = make_persona(ming, name="Wren")
    files = {
        "b": (HARBOUR, "Harbour.json"),
        "c": (card(name="Orla", extensions={"world": "Harbour"}), "Orla.json"),
        "h": (jsonl(line("Hi"), chat_metadata={"world_info": "Harbour"}), "evening.jsonl"),
    }
    for key in order * 2:
        bring(ming, *files[key])
    for holder in (Persona.objects.exclude(pk=wren.pk).get(), Session.objects.get()):
        assert holder.mounts.get().setting.name == "Sea lore"
    assert "left-out.world" not in str(list(Report.objects.values("problems")))


def test_nobody_elses_lorebook_is_taken_or_given(ming, stranger):
    bring(stranger, HARBOUR, "Harbour.json")
    bring(ming, card(extensions={"world": "Harbour"}))
    bring(stranger, HARBOUR | {"scan_depth": 3}, "Harbour.json")
    assert not Persona.objects.get().mounts.exists()


def test_the_report_offers_a_lorebook_that_nobody_uses_to_ones_own_personas(client, ming, stranger):
    make_persona(ming, name="Abel")
    made = bring(ming, zipped({"Harbour.json": HARBOUR, "Wren.png": png(chara=card())}))
    report, wren = Report.objects.get(kind="lorebook"), made["files"][1]["persona_id"]
    client.force_login(ming)
    page = client.get(reverse("transfer:report", args=[report.batch_id])).text
    assert page.index(">Wren</option>") < page.index(">Abel</option>")
    address = reverse("transfer:mount", args=[report.pk])
    foreign = make_persona(stranger, visibility="public")
    assert "Whose is it?" in client.post(address, {"persona": foreign.pk}, follow=True).text
    assert not foreign.mounts.exists()
    assert "In use: Wren" in client.post(address, {"persona": wren}, follow=True).text


def test_a_card_that_holds_its_lorebook_does_not_get_it_twice(client, ming):
    given = card(extensions={"world": "Harbour"}, character_book=HARBOUR | {"name": "Copy"})
    bring(ming, zipped({"Wren.json": given, "Harbour.json": HARBOUR}))
    assert Persona.objects.get().mounts.count() == 1
    client.force_login(ming)
    page = client.get(reverse("transfer:report", args=[Report.objects.first().batch_id]))
    assert "Wren already has a copy" in page.text


def test_a_whole_backup(site, model, ming):
    settings = {
        "user_avatar": "me.png",
        "power_user": {
            "personas": {"me.png": "Tam"},
            "persona_descriptions": {"me.png": {"description": "{{user}} is a ferryman."}},
        },
        "world_info_settings": {"world_info": {"globalSelect": ["Harbour"]}},
        "extension_settings": {"regex": [script("/gull/g", "tern")]},
        "oai_settings": {"proxy_password": "hunter2"},
    }
    nets = book({"key": ["nets"], "content": "The nets are hemp."})
    wren = png(chara=card(character_book=nets))
    files = {
        "group chats/dusk.jsonl": jsonl(line("A gull."), line("Hm.", "Tam", is_user=True)),
        "groups/17.json": {"name": "Crew", "members": ["Wren.png", "Orla.png"], "chats": ["dusk"]},
        "settings.json": settings,
        "secrets.json": {"api_key_openai": "hunter2"},
        "characters/Wren.png": wren,
        "characters/Wren/joy.png": picture(),
        "characters/Orla.png": png(chara=card(name="Orla", extensions={"world": "Harbour"})),
        "thumbnails/avatar/Wren.png": wren,
        "backups/chat_wren_1.jsonl": jsonl(line("An older copy.")),
        "themes/Dark.json": {"blur_strength": 10},
        "worlds/Harbour.json": HARBOUR,
    }
    answer = bring(ming, zipped(files), "default-user.zip")
    assert (answer["problems"], len(answer["files"])) == ([], 6)
    assert "hunter2" not in str(list(Report.objects.values()))
    chat = Chat(site, ming, Session.objects.get().pk)
    assert (chat.session.group.name, chat.texts) == ("Crew", ["A gull.", "Hm."])
    chat.say("@Wren, the nets and the tide?")
    prompt = model.asked("reply")[0].text
    for told in ("Tam is a ferryman.", "The nets are hemp.", "The tide turns at noon."):
        assert prompt.count(told) == 1, told

    alone = Chat.start(site, ming, Persona.objects.get(name="Wren"))
    model.say("A gull.")
    alone.say("The tide?")
    assert (alone.texts[-1], "turns at noon" in model.asked("reply")[-1].text) == ("A tern.", True)


def test_a_backup_of_personas_alone(ming):
    names = {"a.png": "Tam", "b.png": "Ivy"}
    bring(ming, {"personas": names, "persona_descriptions": {}, "default_persona": "b.png"})
    assert list(ming.identities.values_list("name", "is_default")) == [
        ("Ivy", True),
        ("Tam", False),
    ]
