"""History that a script rewrote in SillyTavern is not rewritten a second time."""

import pytest

from characters.models import Persona
from chatsettings.core.documents import parse_setting
from chatsettings.models import ChatSetting
from rpstudio.transfer.core.lore_writing import scripts_of
from rpstudio.transfer.exports.chats import ChatFile
from sessions.access import Visit
from sessions.ledger.reading import DIRECTOR, Reader, view, view_key
from sessions.models import Session
from sessions.posting import post_message
from tests.chatting import make_persona, make_setting
from tests.transfer.making import bring, bring_persona, card, jsonl, line, read, script

WRAP = script("/gull/g", "({{match}})", placement=[1, 2])


def wren(user, *scripts):
    return bring_persona(user, card(extensions={"regex_scripts": scripts}))


def imported(user, persona, content):
    made = bring(user, content, "chat.jsonl", persona_id=persona.pk)
    return Visit(Session.objects.get(pk=made["session_id"]), user)


def texts(chat, reader=None):
    entries = chat.session.entries.messages().order_by("seq")
    return [view(chat, one, reader or Reader.person(chat.member)).safe_text for one in entries]


def test_every_reader_gets_it_as_it_was_at_no_cost(ming, django_assert_num_queries):
    persona = wren(ming, WRAP, script("tern", "TERN", markdownOnly=True))
    chat = imported(ming, persona, jsonl(line("A (gull)?", "Ming"), line("A (gull), a tern.")))
    assert texts(chat) == ["A (gull)?", "A (gull), a TERN."]
    for reader in (Reader.character(chat.seats[0]), DIRECTOR):
        with django_assert_num_queries(1):
            assert texts(chat, reader) == ["A (gull)?", "A (gull), a tern."]


def test_a_script_for_both_views_left_the_stored_text_alone(ming):
    persona = wren(ming, WRAP | {"markdownOnly": True, "promptOnly": True})
    assert texts(imported(ming, persona, jsonl(line("A gull.")))) == ["A (gull)."]


def test_new_messages_are_rewritten_and_an_export_keeps_the_two_apart(ming, model):
    persona = wren(ming, WRAP)
    chat = imported(ming, persona, jsonl(line("An old (gull).")))
    post_message(chat, "A new gull.")
    again = imported(ming, persona, b"".join(ChatFile(chat)))
    assert texts(chat) == texts(again) == ["An old (gull).", "A new (gull)."]


@pytest.mark.parametrize("is_hider_open", [False, True])
def test_it_gets_past_no_rule_that_guards_another_creators_secret(ming, stranger, is_hider_open):
    shared = {"visibility": "public", "allow_reuse": True}
    teller = make_setting(stranger, rules=[{"search": "door", "replace": "door[code 4711]"}])
    hiding = {"search": r"\[.*?\]", "replace": "", "skipsImported": True}
    hider = make_setting(stranger, rules=[hiding], **shared if is_hider_open else {})
    persona = make_persona(stranger, name="Wren", settings=[teller, hider], visibility="public")
    own = {"rpstudio": {"settings": [read([WRAP]).content.document]}}
    chat = imported(ming, persona, jsonl(line("A (gull) at the door."), chat_metadata=own))
    assert ChatSetting.objects.owned_by(ming).get() in chat.settings
    assert texts(chat) == ["A (gull) at the door."]


def test_another_creators_script_is_skipped_only_while_its_source_is_open(ming, stranger):
    persona = wren(stranger, WRAP)
    Persona.objects.update(visibility="public")
    ChatSetting.objects.update(visibility="public", allow_reuse=True)
    chat = imported(ming, persona, jsonl(line("A (gull).")))
    assert texts(chat) == ["A (gull)."]
    key = view_key(chat, DIRECTOR)
    ChatSetting.objects.update(allow_reuse=False)
    chat = Visit(Session.objects.get(), ming)
    assert texts(chat) == ["A ((gull))."]
    assert view_key(chat, DIRECTOR) != key


def test_the_script_leaves_as_one_that_rewrites():
    rule = parse_setting(read([WRAP]).content.document).rules[0]
    [left] = scripts_of(rule)
    assert (left["markdownOnly"], left["promptOnly"]) == (False, False)
