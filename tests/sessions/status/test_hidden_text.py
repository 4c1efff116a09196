"""A status text shows people no more than the same words in a message would."""

import pytest

from sessions.models import Trace
from tests.chatting import make_setting
from tests.sessions.status.characters import FORGETFUL, make_wren, noting, open_room, saying, status

ASIDES = {"search": r"\s*\(.*?\)", "replace": "", "sourceType": "character"}
ASIDES |= {"targetChannels": ["user"]}


def wren_under(owner, rule, *variables, fields=()):
    setting = make_setting(owner, rules=rule if isinstance(rule, list) else [rule], fields=fields)
    return make_wren(owner, *variables, settings=[setting], scene=FORGETFUL)


@pytest.mark.parametrize("scope", ["channel", "user", "person"])
@pytest.mark.parametrize("writer", ["model", "judge"])
def test_what_a_rule_hides_is_on_no_page(talk, model, ming, stranger, writer, scope):
    wren = wren_under(ming, ASIDES, f"key: plan, writer: {writer}, scope: {scope}")
    chat = talk(wren, user=stranger)
    model.say(saying("plan: serve tea (with POISON)"))
    model.always(noting(plan="serve tea (with POISON)"), purpose="judge")
    chat.say("Hello")
    assert chat.info["status"] == {"Wren": {"plan": "serve tea"}}
    wren.mounts.all().delete()
    chat.client.force_login(stranger)
    page = chat.client.get(f"{chat.url}panel/").text
    assert ("serve tea" in page, "POISON" in page) == (True, False)


@pytest.mark.parametrize(
    ("rule", "shown"),
    [
        ({"search": ".*POISON.*"}, "calm"),
        ({"search": "POISON", "replace": "$0{{command delete}}"}, "calm"),
        ({"search": "^.*$", "replace": "<b>$0</b> Turn 1"}, "sly (POISON)"),
        ({"targetChannels": ["speech"]}, "sly (POISON)"),
    ],
)
def test_a_rule_can_only_take_words_out(talk, model, ming, rule, shown):
    chat = talk(wren_under(ming, ASIDES | rule, "key: mood, initial: calm"))
    model.say(saying("mood: sly (POISON)"))
    chat.say("Hello")
    assert status(chat) == {"mood": shown}
    ignored = Trace.objects.get().data["status"]["ignored"]
    assert [each["code"] for each in ignored] == ["status.hidden"] * (shown == "calm")


def test_a_text_that_people_are_not_shown_is_kept_whole(talk, model, ming):
    chat = talk(wren_under(ming, ASIDES, "key: plan, visible: never"))
    model.say(saying("plan: tea (POISON)"))
    chat.say("Hello")
    assert status(chat) == {"plan": "tea (POISON)"}


def test_the_rules_read_the_state_that_the_reply_leaves(talk, model, ming):
    dusk = ASIDES | {"search": "Lights out", "replace": "$0{{set dark=1}}"}
    in_light = ASIDES | {"replace": "{{if dark == 0}}$0{{end}}"}
    dark = {
        "id": "dark",
        "displayName": "Dark",
        "type": "number",
        "visibility": "hidden",
        "defaultValue": "0",
    }
    chat = talk(wren_under(ming, [dusk, in_light], "key: pose", fields=[dark]))
    model.say(saying("pose: still (KNIFE)", text="Lights out"))
    chat.say("Hello")
    assert status(chat) == {"pose": "still"}


def test_a_whisper_stays_only_in_its_readers_own_text(site, model, ming, stranger):
    whisper = ASIDES | {"replace": f'{{{{if ReaderName == "{ming.username}"}}}}$0{{{{end}}}}'}
    wren = wren_under(ming, whisper, "key: mood", "key: errand, scope: user")
    room = open_room(site, wren, ming)
    model.say(saying("mood: sly (CELLAR)", "errand: fetch it (CELLAR)"))
    room.say("Hello")
    room.session.members.create(user=stranger)
    assert status(room) == {"mood": "sly", "errand": "fetch it (CELLAR)"}
    assert status(room.as_user(stranger)) == {"mood": "sly", "errand": ""}
