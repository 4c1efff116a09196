from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from chatsettings.models import Edition
from sessions.access import Visit
from sessions.branching import branch_from
from sessions.editing import source_of
from sessions.kept_rules import drop_unused_editions
from sessions.models import Session
from tests.chatting import Chat, make_group, make_persona, make_setting

HIDING = {
    "search": r"\s*\[secret:.*?\]",
    "replace": "",
    "sourceType": "character",
    "targetChannels": ["user"],
}
GREETING = "Evening. [secret: the key is under the mat]"


@pytest.fixture
def setting(ming):
    return make_setting(ming, rules=[HIDING], injections=[{"template": "The author's own lore."}])


@pytest.fixture
def persona(ming, setting):
    return make_persona(ming, settings=[setting], greetings=[GREETING], visibility="public")


@pytest.mark.parametrize("goes", ["setting", "persona", "ming", "hidden"])
def test_other_peoples_chats_read_as_before(request, talk, stranger, persona, goes):
    chat = talk(persona, user=stranger)
    if goes == "hidden":
        persona.visibility = "private"
        persona.save()
    else:
        request.getfixturevalue(goes).delete()
    assert chat.texts == ["Evening."]
    chat.client.force_login(stranger)
    page = chat.client.get(chat.url).text
    assert ("Evening." in page, "under the mat" in page) == (True, False)


@pytest.mark.parametrize("goes", ["setting", "group", "creator"])
def test_so_do_their_group_chats(talk, model, ming, stranger, setting, persona, goes):
    group = make_group(ming, persona, settings=[setting], visibility="public")
    model.say(GREETING)
    chat = talk(group, user=stranger)
    chat.say("@Isolde hello")
    {"setting": setting, "group": group, "creator": ming}[goes].delete()
    assert chat.texts == ["@Isolde hello", "Evening."]


def unmount(setting):
    setting.personamounts.all().delete()
    setting.groupmounts.all().delete()


def rewrite(setting, *rules):
    setting.document["regexEntries"] = [{"title": "Rule", **rule} for rule in rules]
    setting.save()


LOUD = {"search": "Evening", "replace": "EVENING", "targetChannels": ["user"]}
CHANGES = {
    "unmounted": unmount,
    "switched off": lambda setting: rewrite(setting, HIDING | {"enabled": False}),
    "another mark": lambda setting: rewrite(setting, HIDING | {"search": "<secret>.*"}),
    "another channel": lambda setting: rewrite(setting, HIDING | {"targetChannels": ["speech"]}),
    "a rule ahead": lambda setting: rewrite(setting, {"search": "secret", "replace": ""}, HIDING),
}


@pytest.mark.parametrize("change", CHANGES)
def test_what_a_rule_hid_stays_hidden_except_in_its_creators_own_chat(
    talk, stranger, setting, persona, change
):
    theirs, own = talk(persona, user=stranger), talk(persona)
    CHANGES[change](setting)
    assert theirs.texts == ["Evening."]
    assert theirs.call("get", "/search", {"q": "mat"})["items"] == []
    assert "under the mat" in own.texts[0]
    assert "under the mat" in talk(persona, user=stranger).texts[0]


def test_the_editor_of_a_message_does_not_give_it_away(talk, stranger, setting, persona):
    chat = talk(persona, user=stranger)
    unmount(setting)
    assert source_of(Visit(chat.session, stranger), chat.messages[0]["id"]) == "Evening.⟦1⟧"


def test_new_rules_reach_new_messages_and_the_old_ones_that_hid_nothing(
    talk, model, stranger, setting, persona
):
    chat = talk(persona, user=stranger)
    model.say("Evening again.", GREETING)
    chat.say("Hello")
    rewrite(setting, LOUD)
    chat.say("Again")
    assert chat.texts[::2] == ["Evening.", "EVENING again.", GREETING.replace("vening", "VENING")]


def test_a_hidden_word_that_also_stands_in_the_open_stays_hidden(talk, ming, stranger):
    setting = make_setting(ming, rules=[HIDING | {"search": r"\(.*?\)"}])
    greeting = "I did (not) go, not I."
    persona = make_persona(ming, settings=[setting], greetings=[greeting], visibility="public")
    chat = talk(persona, user=stranger)
    rewrite(setting, LOUD)
    assert chat.texts == ["I did  go, not I."]


@pytest.mark.parametrize("change", ["another channel", "another mark"])
def test_so_does_hidden_punctuation(talk, ming, stranger, change):
    setting = make_setting(ming, rules=[HIDING | {"search": r" \[.*?\]"}])
    greeting = "Evening. [... --- ...]"
    persona = make_persona(ming, settings=[setting], greetings=[greeting], visibility="public")
    chat = talk(persona, user=stranger)
    CHANGES[change](setting)
    assert chat.texts == ["Evening."]


def test_marks_that_were_only_styled_take_a_new_style(talk, ming, stranger):
    italic = HIDING | {"search": "~(.*?)~", "replace": "<i>$1</i>"}
    setting = make_setting(ming, rules=[italic])
    persona = make_persona(ming, settings=[setting], greetings=["~Hush.~"], visibility="public")
    chat = talk(persona, user=stranger)
    rewrite(setting, italic | {"replace": '<b class="soft">$1</b>'})
    assert chat.texts == ['<b class="soft">Hush.</b>']


def test_a_new_rule_can_hide_more(talk, stranger, setting, persona):
    chat = talk(persona, user=stranger)
    rewrite(setting, HIDING, {"search": "Evening", "replace": ""})
    assert chat.texts == ["."]


def test_a_whisper_is_kept_from_a_host_who_changes_the_rule(talk, model, ming, stranger):
    whisper = {"search": "/w .*", "replace": "{{if ReaderName == SenderName}}$0{{end}}"}
    setting = make_setting(ming, rules=[whisper | {"sourceType": "user"}])
    room = talk(make_group(ming, make_persona(ming), settings=[setting], speaker_mode="manual"))
    Session.objects.update(is_room=True)
    room.session.members.create(user=stranger)
    guest = room.as_user(stranger)
    guest.say("Hello /w I took it")
    unmount(setting)
    assert (room.texts, guest.texts) == (["Hello "], ["Hello /w I took it"])


def test_a_branch_forgets_the_rules_that_came_after_it_parted(
    talk, model, stranger, setting, persona
):
    chat = talk(persona, user=stranger)
    rewrite(setting, LOUD)
    model.say("Yes.", "Evening!")
    chat.say("Hello")
    branch = branch_from(Visit(chat.session, stranger), chat.messages[0]["id"])
    branch = Chat(chat.site, stranger, branch.session.pk)
    rewrite(setting, HIDING | {"search": "!"})
    branch.say("Hello")
    unmount(setting)
    assert branch.texts == ["Evening.", "Hello", "Evening"]
    assert len(branch.session.kept_rules) == 2


def test_a_deleted_settings_injections_are_not_kept(talk, model, stranger, setting, persona):
    chat = talk(persona, user=stranger)
    setting.delete()
    model.say("Yes.")
    chat.say("Hello")
    assert "own lore" not in f"{model.requests[-1].body}{Edition.objects.get().settings}"


def test_an_edition_goes_after_the_last_chat_that_needs_it(talk, stranger, persona):
    talk(persona, user=stranger)
    talk(persona)
    with time_machine.travel(timezone.now() + timedelta(days=2)):
        drop_unused_editions()
        assert Edition.objects.count() == 1
        Session.objects.all().delete()
        drop_unused_editions()
    assert not Edition.objects.exists()
