"""The lists of chats show each one's newest message, and never more of it than the chat does."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from sessions.models import PersonalMount
from sessions.starting import start_session
from tests.chatting import fill_history, make_group, make_persona, make_setting
from tests.sessions.speaking.company import admit, browser_of

LISTS = ["/chats/", "/chats/recent/"]
HIDING = {"search": " secret", "replace": "", "sourceType": "character", "targetChannels": ["user"]}


def preview_for(user):
    pages = [browser_of(user).get(address) for address in LISTS]
    [preview] = {chat.preview for page in pages for chat in page.context["chats"]}
    return preview


def chat_of(user, subject, *texts):
    session = start_session(user, subject).session
    fill_history(session.pk, texts)
    return session


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("*She nods.*\n\n**Come in.** I <3 rain", "She nods. Come in. I <3 rain"),
        ("[Knock](rengeguan://chat/send?text=I knock)", "Knock"),
        ("Guess.<details><summary>Answer</summary>The butler</details>", "Guess."),
        ("<div style='display:none'>The butler</div>", ""),
        ("long " * 500, "long " * 23 + "long…"),
    ],
    ids=["markdown", "option", "folded", "unseen", "long"],
)
def test_it_is_one_plain_line(ming, written, shown):
    chat_of(ming, make_persona(ming), "Hello", written)
    assert preview_for(ming) == shown


def test_it_stays_text(ming):
    chat_of(ming, make_persona(ming), "&lt;b&gt;Hi")
    assert "You: &lt;b&gt;Hi" in browser_of(ming).get("/chats/").text


@pytest.mark.parametrize("mounted_on", ["persona", "group", "chat", "every chat"])
def test_it_follows_the_rules_in_force(ming, mounted_on):
    setting = make_setting(ming, rules=[HIDING])
    subject = make_persona(ming, settings=[setting] if mounted_on == "persona" else [])
    if mounted_on == "group":
        subject = make_group(ming, subject, settings=[setting])
    session = chat_of(ming, subject, "Hello", "A secret door.")
    if "chat" in mounted_on:
        here = session if mounted_on == "chat" else None
        PersonalMount.objects.create(user=ming, setting=setting, session=here)
    assert preview_for(ming) == ("Isolde: A door." if mounted_on == "group" else "A door.")


def test_what_a_deleted_rule_hid_stays_hidden(ming, stranger):
    setting = make_setting(stranger, rules=[HIDING])
    greeter = {"greetings": ["A secret door."], "visibility": "public"}
    start_session(ming, make_persona(stranger, settings=[setting], **greeter))
    setting.delete()
    assert preview_for(ming) == "A door."


def test_each_member_has_their_own(ming, stranger):
    for_ming = HIDING | {"search": "[^]+", "replace": '{{if ReaderName == "ming"}}$0{{end}}'}
    persona = make_persona(ming, settings=[make_setting(ming, rules=[for_ming])])
    session = chat_of(ming, persona, "Hello", "For your ears.")
    admit(ming, session.pk, stranger)
    assert (preview_for(ming), preview_for(stranger)) == ("Isolde: For your ears.", "")


@pytest.mark.parametrize(
    "unseen",
    [
        {"reveal_at": timezone.now() + timedelta(days=1)},
        {"active": False},
        {"erased": True},
        {"kind": "thought"},
    ],
    ids=lambda unseen: next(iter(unseen)),
)
def test_it_passes_over_what_the_chat_does_not_show(ming, unseen):
    session = chat_of(ming, make_persona(ming), "Hello", "Not yet.")
    session.entries.filter(text="Not yet.").update(**unseen)
    assert preview_for(ming) == "You: Hello"


@pytest.mark.parametrize("address", LISTS)
def test_more_chats_take_no_more_queries(ming, stranger, address):
    browser = browser_of(ming)

    def queries_with_more(chats):
        for _ in range(chats):
            changed, kept = (make_setting(stranger, rules=[HIDING]) for _ in range(2))
            greeter = {"greetings": ["A secret door."], "visibility": "public"}
            persona = make_persona(stranger, settings=[changed, kept], **greeter)
            start_session(ming, persona)
            chat_of(ming, make_group(ming, persona, settings=[kept]), "Hello", "Yes?")
            changed.delete()
        browser.get(address)
        with CaptureQueriesContext(connection) as queries:
            assert "A door." in browser.get(address).text
        return len(queries)

    assert queries_with_more(1) == queries_with_more(5)
