from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from chatsettings.models import ChatSetting
from sessions.kept_rules import drop_unused_copies
from sessions.models import Session
from tests.chatting import make_group, make_persona, make_setting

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


def test_a_deleted_setting_is_gone_from_prompts_new_chats_and_its_creators_own(
    talk, model, stranger, setting, persona
):
    theirs, own = talk(persona, user=stranger), talk(persona)
    setting.delete()
    model.say("Yes.")
    theirs.say("Hello")
    assert "own lore" not in str(model.requests[-1].body)
    assert own.texts == talk(persona, user=stranger).texts == [GREETING]


def test_the_copy_goes_after_the_last_chat_that_needs_it(talk, stranger, setting, persona):
    talk(persona, user=stranger)
    setting.delete()
    starter = make_setting(None, visibility="public")
    with time_machine.travel(timezone.now() + timedelta(days=2)):
        drop_unused_copies()
        assert ChatSetting.objects.count() == 2
        Session.objects.all().delete()
        drop_unused_copies()
    assert list(ChatSetting.objects.all()) == [starter]
