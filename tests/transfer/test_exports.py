import json
from io import BytesIO
from urllib.request import Request, urlopen
from zipfile import ZipFile

import pytest
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st

from characters.knowledge.models import KnowledgeBase, KnowledgeEntry
from characters.knowledge.writing import save_entries
from characters.models import ChatGroup, Persona, Preset
from chatsettings.models import ChatSetting
from sessions.access import visit
from sessions.attachments import sending, uploading
from sessions.models import Entry, PersonalMount, Session
from sessions.starting import start_session
from tests.chatting import Chat, make_group, make_persona, make_setting
from tests.transfer.making import bring, bring_persona, card, jsonl, line, picture, png, read

HIDE = {"search": r"\[secret .*?\]", "replace": "", "targetChannels": ["user"]}
SPEND = {"search": r"spends (\d+)", "replace": "$0{{set coins=coins-Match1}}"}
COINS = {"id": "coins", "displayName": "Coins", "type": "number", "defaultValue": 20}
PLOT = {"id": "plot", "displayName": "Plot", "type": "text", "visibility": "hidden"}


def fetch(user, name, *args, status=200, method="get"):
    client = Client()
    client.force_login(user)
    answer = getattr(client, method)(reverse(f"transfer:{name}", args=args))
    assert answer.status_code == status
    return answer.getvalue()


def lines_of(file):
    return [json.loads(one) for one in file.split(b"\n")[:-1]]


def story_of(session_id):
    entries = Entry.objects.filter(session=session_id, kind="message").order_by("seq")
    return list(entries.values_list("source", "sender", "text", "active", "hidden_from_model"))


@pytest.mark.parametrize("name", ["persona-png", "persona-charx"])
def test_a_card_keeps_the_fields_that_we_do_not_know(name, ming, stranger):
    lore = {"entries": [{"keys": ["tide"], "content": "It turns at six.", "shelf": "top"}]}
    persona = bring_persona(ming, png(chara=card(character_book=lore, extensions={"hat": "red"})))
    file = fetch(ming, name, persona.pk)
    kept = read(file).original
    assert (kept["extensions"]["hat"], kept["character_book"]["entries"][0]["shelf"]) == (
        "red",
        "top",
    )
    copy = bring_persona(stranger, file)
    assert (copy.preset.source, copy.greetings) == (persona.preset.source, persona.greetings)
    assert copy.avatar.read() == persona.avatar.read()
    assert copy.mounts.get().setting.document == persona.mounts.get().setting.document


def test_a_source_leaves_only_with_those_who_may_reuse_it(ming, stranger):
    setting = make_setting(ming, injections=[{"template": "The butler did it."}])
    persona = make_persona(ming, visibility="public", settings=[setting])
    for name, row in (("persona-png", persona), ("preset", persona.preset), ("setting", setting)):
        fetch(stranger, name, row.pk, status=404)
    Persona.objects.update(allow_reuse=True)
    assert read(fetch(stranger, "persona-charx", persona.pk)).content.definition.settings == []


def test_a_preset_and_a_setting_leave_as_they_were_written(ming):
    source = "---\nname: Wren\nrhythm:\n  greet:\n    night: 22:30\n---\nNets.\n"
    persona = bring_persona(ming, source, "wren.md")
    assert fetch(ming, "preset", persona.preset_id).decode() == source
    document = {"version": 1, "name": "Purse", "stateFieldDefinitions": [COINS], "hat": "red"}
    assert json.loads(fetch(ming, "setting", bring(ming, document)["chat_setting_id"])) == document


texts = st.text(st.characters(codec="utf-8", exclude_characters="\0\r{"), min_size=1, max_size=12)
replies = st.lists(texts.filter(str.strip), min_size=1, max_size=3, unique=True).flatmap(
    lambda swipes: st.builds(line, st.sampled_from(swipes), swipes=st.just(swipes))
)
lines = replies | st.builds(line, texts, st.just("Ming"), is_system=st.booleans())


@given(st.lists(lines | st.builds(line, texts, extra=st.just({"type": "narrator"})), max_size=6))
@settings(max_examples=15)
def test_a_chat_comes_back_as_it_was(ming, given):
    persona = make_persona(ming, name="Wren")
    first = bring(ming, jsonl(*given), persona_id=persona.pk)["session_id"]
    file = fetch(ming, "chat-file", first)
    assert [one["mes"] for one in lines_of(file)[1:]] == [one["mes"] for one in given]
    assert story_of(bring(ming, file, persona_id=persona.pk)["session_id"]) == story_of(first)


def test_state_moves_with_a_chat_and_still_rewinds(site, talk, model, ming):
    persona = make_persona(ming, settings=[make_setting(ming, fields=[COINS], rules=[SPEND])])
    model.say("She spends 3.", "She spends 5.", "She spends 1.", "She waits.")
    chat = talk(persona)
    chat.say("Bread?")
    chat.say("Wine?")
    chat.regenerate()
    moved = Chat(site, ming, bring(ming, fetch(ming, "chat-file", chat.id))["session_id"])
    assert (moved.texts, moved.state) == (chat.texts, {"coins": 16})
    moved.regenerate()
    assert moved.state == {"coins": 17}


def test_a_characters_status_moves_with_a_chat(site, talk, model, ming):
    model.say("<message>Hm.</message><status>mood: stormy</status>")
    chat = talk(source="---\nstatus:\n  - {key: mood, initial: calm}\n---\nNets.")
    chat.say("Hello")
    moved = Chat(site, ming, bring(ming, fetch(ming, "chat-file", chat.id))["session_id"])
    assert moved.info["status"]["Isolde"]["mood"] == "stormy"


@pytest.mark.parametrize("name", ["chat-file", "chat-page"])
def test_an_export_holds_only_what_that_person_may_see(name, talk, model, ming, stranger):
    plot = {"search": "secret", "replace": '$0{{set plot="poison"}}'}
    setting = make_setting(ming, fields=[PLOT], rules=[plot, HIDE])
    persona = make_persona(ming, "You are the murderer.", visibility="public", settings=[setting])
    model.say("<think>Lie.</think>Tea? [secret arsenic]", "Cake? [secret cyanide]")
    chat = talk(persona, user=stranger)
    chat.say("Hello")
    chat.regenerate()
    file = fetch(stranger, name, chat.id).decode()
    assert "Cake?" in file
    for secret in ("arsenic", "cyanide", "poison", "plot", "murderer", "Lie."):
        assert secret not in file
    fetch(ming, name, chat.id, status=404)


def test_deleted_and_unrevealed_messages_are_not_exported(ming):
    persona = make_persona(ming, name="Wren")
    chat = bring(ming, jsonl(line("Kept"), line("Deleted"), line("Later")), persona_id=persona.pk)
    Entry.objects.filter(text="Deleted").update(erased=True)
    Entry.objects.filter(text="Later").update(reveal_at=persona.created_at)
    assert [one["mes"] for one in lines_of(fetch(ming, "chat-file", chat["session_id"]))[1:]] == [
        "Kept"
    ]


def test_the_readable_page_holds_its_pictures_and_keeps_text_as_text(ming):
    persona = make_persona(ming, name="Wren")
    persona.pictures.create(name="smile", image=ContentFile(picture(), "a.png"))
    file = jsonl(line("![](smile) <div style='color:red'>HP</div>"), line("<b>hi</b>", "Ming"))
    chat = bring(ming, file, "<i>.jsonl", persona_id=persona.pk)["session_id"]
    page = fetch(ming, "chat-page", chat).decode()
    assert 'src="data:image/png;base64,' in page
    assert '<div style="color:red">HP</div>' in page
    assert "&lt;b&gt;hi" in page
    assert "<h1>&lt;i&gt;</h1>" in page


@pytest.fixture
def account(ming, site_owner):
    """Two personas of one name that share a preset and a setting, and chats of every kind."""
    purse = make_setting(ming, fields=[COINS])
    one = make_persona(ming, name="Wren", settings=[purse], greetings=["First Wren."])
    two = Persona.objects.create(owner=ming, name="wren", preset=one.preset, greetings=["Second."])
    two.mounts.create(setting=purse)
    for name in ("Almanac", "Charts"):
        base = KnowledgeBase.objects.create(owner=ming, name=name)
        save_entries(base, [KnowledgeEntry(title="Tides", text="High water is at six.")])
    two.knowledge_mounts.create(base=base)
    group = make_group(ming, two, one, settings=[purse], opening="Dusk.", speaker_mode="manual")
    closed = make_persona(
        site_owner, "Closed source.", name="Wren", greetings=["Hi."], visibility="public"
    )
    ming.identities.create(name="Captain", description="Tall.", is_default=True)
    ming.sampling_profiles.create(name="Wild", temperature=1.4)
    PersonalMount.objects.create(user=ming, setting=make_setting(ming, rules=[HIDE]))
    chats = [start_session(ming, subject) for subject in (one, two, group, closed)]
    greeting = chats[0].session.entries.messages().get()
    upload = uploading.upload(ming, SimpleUploadedFile("map.txt", b"North."))
    sending.carry(greeting, sending.uploads_of(ming, [upload.pk]))
    greeting.save()
    sending.hold(greeting)
    return fetch(ming, "account", method="post")


def test_an_account_moves_whole(account, stranger):
    assert bring(stranger, account, "account.zip")["problems"] == []
    one, two = Persona.objects.owned_by(stranger).order_by("created_at")
    group = ChatGroup.objects.owned_by(stranger).get()
    assert one.preset == two.preset == Preset.objects.owned_by(stranger).get()
    assert one.mounts.get().setting == two.mounts.get().setting == group.mounts.get().setting
    assert ChatSetting.objects.owned_by(stranger).count() == 2
    assert ([c.persona for c in group.castings.all()], group.speaker_mode) == ([two, one], "manual")
    assert two.knowledge_mounts.get().base.entries.get().passages.exists()
    assert KnowledgeBase.objects.owned_by(stranger).count() == 2
    assert stranger.identities.get(is_default=True).description == "Tall."
    assert stranger.sampling_profiles.get().temperature == 1.4
    assert PersonalMount.objects.filter(user=stranger, session=None).count() == 1

    chats = {s.entries.messages().get().text: s for s in Session.objects.filter(host=stranger)}
    casts = {
        text: [seat.persona for seat in visit(stranger, s.pk).cast] for text, s in chats.items()
    }
    assert casts == {"First Wren.": [one], "Second.": [two], "Dusk.": [two, one], "Hi.": []}
    assert chats["First Wren."].entries.messages().get().attachments.get().read() == b"North."


def test_an_account_holds_no_source_of_anyone_elses(account):
    archive = ZipFile(BytesIO(account))
    assert [name for name in archive.namelist() if "personas/" in name] == [
        "personas/Wren.charx",
        "personas/wren (2).charx",
    ]
    assert not any(b"Closed source" in archive.read(name) for name in archive.namelist())


def test_an_account_that_is_brought_twice_is_there_once(account, stranger):
    def rows():
        models = (Persona, Preset, ChatSetting, ChatGroup, Session, PersonalMount, KnowledgeBase)
        return [model.objects.count() for model in models], stranger.identities.count()

    bring(stranger, account, "account.zip")
    before = rows()
    bring(stranger, account, "account.zip")
    assert rows() == before


def test_a_download_streams_from_the_real_server(site, talk, ming):
    chat, client = talk(greetings=["Evening."], name="灯台"), Client()
    client.force_login(ming)
    cookie = "; ".join(f"{key}={morsel.value}" for key, morsel in client.cookies.items())
    address = site.url + reverse("transfer:chat-file", args=[chat.id])
    with urlopen(Request(address, headers={"Cookie": cookie})) as answer:
        assert answer.headers.get_filename() == "灯台.jsonl"
        assert lines_of(answer.read())[1]["mes"] == "Evening."
