"""History that a script rewrote in SillyTavern is not rewritten a second time."""

import pytest

from characters.models import Persona
from chatsettings.core.documents import parse_setting
from chatsettings.models import ChatSetting
from rpstudio.transfer.core.lore_writing import scripts_of
from rpstudio.transfer.exports.chats import ChatFile
from sessions.access import Visit
from sessions.editing import source_of
from sessions.ledger.reading import DIRECTOR, Reader, view, view_key
from sessions.models import Session
from sessions.posting import post_message
from tests.chatting import Chat, make_persona, make_setting
from tests.llm.fake import Reply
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


def test_nor_with_the_help_of_the_persons_own_rules(ming, stranger):
    teller = {"search": "door", "replace": "door[4711]"}
    hiding = {"search": r"\[.*?\]", "replace": "", "skipsImported": True}
    settings = [make_setting(stranger, rules=[teller, hiding])]
    persona = make_persona(stranger, name="Wren", settings=settings, visibility="public")
    guesses = script("/^door$/", "door[4710][4711][4712]", markdownOnly=True)
    own = {"rpstudio": {"settings": [read([guesses]).content.document]}}
    chat = imported(ming, persona, jsonl(line("door"), chat_metadata=own))
    assert texts(chat) == ["door[4710][4711][4712]"]


def closed_wren(owner, *scripts):
    persona = wren(owner, *scripts)
    Persona.objects.update(visibility="public")
    return persona


@pytest.mark.parametrize(
    ("rewriting", "stored", "shown"),
    [
        (WRAP, "A (gull), a tern.", "A (gull), a TERN."),
        (script("/^\\w+ /", ""), "grey gull.", "grey gull."),
    ],
)
def test_nor_does_a_closed_script_run_twice(ming, stranger, rewriting, stored, shown):
    persona = closed_wren(stranger, rewriting, script("tern", "TERN", markdownOnly=True))
    assert texts(imported(ming, persona, jsonl(line(stored)))) == [shown]


def test_a_closed_script_still_guards_the_rules_after_it(ming, stranger):
    answer = script("sesame", "The code is 4711.", markdownOnly=True)
    persona = closed_wren(stranger, script("/sesame/g", ""), answer)
    chat = imported(ming, persona, jsonl(line("The code is 4710. The code is 4711. sesame")))
    assert texts(chat) == ["The code is 4710. The code is 4711. "]
    key = view_key(chat, DIRECTOR)
    ChatSetting.objects.update(visibility="public", allow_reuse=True)
    assert view_key(Visit(Session.objects.get(), ming), DIRECTOR) != key


@pytest.fixture(params=["own", "closed"])
def continued(request, site, ming, stranger, model, socket):
    """An imported message, continued twice, under rules that move the place where it ended."""
    longer, shorter = script("/tern/g", "arctic tern", markdownOnly=True), script("/Well, /", "")
    scripts = (longer, shorter | {"markdownOnly": True}, WRAP)
    persona = wren(ming, *scripts) if request.param == "own" else closed_wren(stranger, *scripts)
    old = imported(ming, persona, jsonl(line("Well, a tern, a tern, a (gull)")))
    chat = Chat(site, ming, old.session.pk)
    chat.tab = socket(chat)
    model.say(Reply(["gull one", 0.2, "."]), "A tern, gull two.")
    for _ in range(2):
        chat.do("post", "/continue")
    return chat


OLD = "a arctic tern, a arctic tern, a (gull)"
ADDED = "\n\n(gull) one.\n\nA arctic tern, (gull) two."


def test_continuing_rewrites_only_what_is_added(continued):
    assert continued.texts == [OLD + ADDED]
    draft = str(continued.tab.until("draft"))
    assert ("(gull) one" in draft, "((" in draft) == (True, False)


def test_an_edit_of_either_part_keeps_the_two_apart(continued):
    for before, after in (("Well, ", "Well, so, "), ("two", "three")):
        entry = continued.session.entries.messages().get()
        source = source_of(Visit(continued.session, continued.user), entry.pk)
        edited = source.replace(before, after) if before in source else f"so, {source}"
        continued.do("patch", f"/messages/{entry.pk}", {"text": edited})
    assert continued.texts == [f"so, {OLD}{ADDED.replace('two', 'three')}"]


def test_so_does_an_export_in_every_variant(continued, ming):
    chat = Visit(continued.session, ming)
    copy = imported(ming, chat.seats[0].persona, b"".join(ChatFile(chat)))
    again = Chat(continued.site, ming, copy.session.pk)
    assert again.texts == [OLD + ADDED]
    again.do("put", "/variant", {"index": 0})
    assert again.texts == [OLD]


def test_the_script_leaves_as_one_that_rewrites():
    rule = parse_setting(read([WRAP]).content.document).rules[0]
    [left] = scripts_of(rule)
    assert (left["markdownOnly"], left["promptOnly"]) == (False, False)
