"""The chat page, as a person uses it."""

import re

import pytest
from playwright.sync_api import expect

from sessions.attachments.sending import MOST
from sessions.pages.chat import PROSE_AT_FIRST
from sessions.posting import MESSAGE_LIMIT
from tests.chatting import fill_history, make_persona, make_setting

pytestmark = pytest.mark.browser


def said(page):
    return page.locator("#messages .message .body")


def send(page, text):
    page.locator("#box").fill(text)
    page.get_by_role("button", name="Send", exact=True).click()


def choose(page, action, message=-1):
    page.locator("#messages .message").nth(message).locator(".options").click()
    page.locator("#message-menu").get_by_role("button", name=action).click()


@pytest.mark.parametrize("phone", [False, True])
def test_from_signing_in_to_a_streamed_reply(open_page, ming, model, phone):
    make_persona(ming, greetings=["The lamp is lit.", "Mind the stairs."], tagline="Keeps a light")
    make_persona(ming, name="Bram")
    page = open_page(None, phone=phone)
    page.locator("[name=login]").fill("ming")
    page.locator("[name=password]").fill("a lantern by the door")
    page.keyboard.press("Enter")
    page.get_by_role("searchbox").fill("light")
    page.keyboard.press("Enter")
    expect(page.locator(".gallery h2")).to_have_text(["Isolde"])
    page.get_by_role("link", name="Isolde").click()
    page.get_by_role("button", name="Start a chat").click()
    page.get_by_label("Next version").click()
    expect(said(page)).to_have_text(["Mind the stairs."])

    gate = model.hold("*She looks up.*", " Evening.")
    send(page, "Hello <b>there</b>")
    expect(page.locator("#draft em")).to_have_text("She looks up.")
    gate.release()
    expect(said(page)).to_have_text(
        ["Mind the stairs.", "Hello <b>there</b>", "She looks up. Evening."]
    )
    expect(page.locator("#draft li, #pending li")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    # The last rule of a style sheet arrives too.
    assert page.locator("#toast").evaluate("e => getComputedStyle(e).borderRadius") == "12px"


def test_stop_fail_retry_steer_and_page_through_variants(open_page, ming, talk, model):
    page = open_page(ming, talk().url)
    model.hold("Once upon")
    send(page, "A story")
    expect(page.locator("#draft")).to_contain_text("Once upon")
    page.get_by_label("Stop").click()
    expect(said(page)).to_have_text(["A story", "Once upon"])

    model.fail(402, "No credit.")
    page.get_by_role("button", name="Continue").click()
    expect(page.locator("#failure")).to_contain_text("No credit.")
    model.say("a time.", "In a whisper.")
    page.locator("#failure").get_by_role("button", name="Retry").click()
    expect(said(page).last).to_have_text("Once upon a time.")

    page.get_by_role("button", name="Steer").click()
    page.get_by_label("What should be different?").fill("Whisper.")
    page.keyboard.press("Enter")
    expect(page.locator("#variant-count")).to_have_text("3 / 3")
    assert "Whisper." in model.requests[-1].text
    page.get_by_label("Previous version").click()
    expect(said(page).last).to_have_text("Once upon a time.")


def test_the_enter_that_accepts_a_candidate_does_not_send(open_page, ming, talk):
    def compose_and_press_enter():
        keys = page.context.new_cdp_session(page)
        keys.send("Input.imeSetComposition", {"text": "ni", "selectionStart": 2, "selectionEnd": 2})
        keys.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
        keys.send("Input.insertText", {"text": "你好"})

    chat = talk()
    page = open_page(ming, chat.url)
    compose_and_press_enter()
    expect(page.locator("#box")).to_have_value("你好")
    page.keyboard.press("Enter")
    expect(said(page)).to_have_count(2)

    choose(page, "Edit", 0)
    editor = page.locator("#edit-dialog textarea")
    expect(editor).to_be_focused()
    page.keyboard.press("End")
    compose_and_press_enter()
    expect(editor).to_have_value("你好你好")
    page.keyboard.press("Enter")
    expect(said(page).first).to_have_text("你好你好")


def test_what_is_too_long_or_unsent_stays_in_the_box(open_page, ming, talk):
    page, text = open_page(ming, talk().url), "x" * (MESSAGE_LIMIT + 1)
    send(page, text)
    expect(page.locator("#toast")).to_contain_text(str(MESSAGE_LIMIT))
    page.reload()
    expect(page.locator("#box")).to_have_value(text)
    expect(said(page)).to_have_count(0)


def test_what_is_sent_while_the_connection_is_down_arrives_once(open_page, ming, talk, model):
    chat, page, cut = talk(), open_page(ming, "/chats/"), [True]
    page.route_web_socket(
        re.compile("socket"), lambda route: route.close() if cut else route.connect_to_server()
    )
    page.goto(chat.url)
    send(page, "Are you there?")
    expect(page.locator("#offline")).to_be_visible()
    model.say("Now I am.")
    cut.clear()
    page.reload()
    expect(said(page)).to_have_text(["Are you there?", "Now I am."])
    expect(page.locator("#pending li")).to_have_count(0)


def test_older_messages_load_on_scrolling_even_after_a_failure(open_page, ming, talk):
    chat = talk()
    fill_history(
        chat.id, texts := [f"Message {number}" + " and so on" * 40 for number in range(40)]
    )
    page = open_page(ming, chat.url)
    expect(said(page)).to_have_count(PROSE_AT_FIRST)
    page.route("**/page?*", lambda route: route.abort(), times=1)
    page.locator("#scroller").evaluate("e => e.scrollTop = 0")
    expect(page.locator("#toast")).to_contain_text("cannot be reached")
    page.get_by_role("button", name="Earlier messages").click()
    expect(said(page)).to_have_text(texts)


def test_options_are_buttons_and_the_panel_follows_the_story(open_page, ming, talk, model):
    fields = [
        {"id": "trust", "displayName": "Trust", "type": "number", "minValue": 0, "maxValue": 10},
        {"id": "lit", "displayName": "Lamp lit", "type": "boolean", "defaultValue": False},
        {"id": "sky", "displayName": "Sky", "type": "enum", "enumOptions": ["clear", "storm"]},
    ]
    rules = [
        {"search": r"\[\[(.+?)\]\]", "replace": "[$1](rengeguan://chat/send?text=$1)"},
        {"search": r"\[trust (\d)\]", "replace": "{{set trust = Match1}}"},
    ]
    option = "Salt & tea (100%) #1"
    setting = make_setting(ming, fields=fields, rules=rules)
    chat = talk(settings=[setting], greetings=[f"Well? [[{option}]] [trust 2]"])
    page = open_page(ming, chat.url)
    model.say("Good. [trust 7]")
    page.get_by_role("button", name=option).click()
    expect(said(page).nth(1)).to_have_text(option)
    expect(page.get_by_label("Trust")).to_have_value("7")
    page.get_by_text("What changed it").click()
    expect(page.locator(".changes li").first).to_contain_text("Trust 2 → 7")

    page.get_by_label("Lamp lit").check()
    expect(page.locator(".changes li").first).to_contain_text("Set by ming")
    page.get_by_label("Sky").select_option("storm")
    expect(page.locator(".changes li").first).to_contain_text("storm")
    page.on("dialog", lambda question: question.accept())
    choose(page, "Rewind to here", 0)
    expect(page.get_by_label("Trust")).to_have_value("2")
    assert chat.state == {"trust": 2, "lit": True, "sky": "storm"}


def test_the_voice_reads_the_speech_view(open_page, ming, talk):
    rule = {"search": r"\(.*?\)", "replace": "", "targetChannels": ["speech"]}
    chat = talk(settings=[make_setting(ming, rules=[rule])], greetings=["(sighs) *Come* in."])
    page = open_page(ming, chat.url)
    page.evaluate("() => { speechSynthesis.speak = ({ text }) => (document.body.title = text) }")
    choose(page, "Read aloud")
    expect(page.locator("body")).to_have_attribute("title", "Come in.")


def test_write_my_reply_branch_rename_and_delete(open_page, ming, talk, model):
    chat = talk(greetings=["Lost?"])
    page = open_page(ming, chat.url)
    model.say("A little.", purpose="assistant")
    page.get_by_label("More ways to write").click()
    page.get_by_role("button", name="Write my reply").click()
    expect(page.locator("#box")).to_have_value("A little.")

    choose(page, "Branch from here")
    expect(page.locator("#title")).to_have_text("Isolde (branch)")
    page.get_by_label("Chat menu").click()
    page.get_by_role("button", name="Rename").click()
    page.locator("#rename-dialog input").fill("The other road")
    page.keyboard.press("Enter")
    expect(page.locator("#title")).to_have_text("The other road")

    page.get_by_label("Chat menu").click()
    page.get_by_role("button", name="Delete chat").click()
    page.locator("#delete-dialog .primary").click()
    page.wait_for_url("**/chats/")
    expect(page.locator(".chat-links b")).to_have_text(["Isolde"])


def test_a_refused_message_comes_back_with_its_quote_and_files(open_page, ming, talk):
    page = open_page(ming, talk(greetings=["Lost?"]).url)
    choose(page, "Reply to this")
    note = {"name": "note.txt", "mimeType": "text/plain", "buffer": b"A note"}
    page.locator("#file-picker").set_input_files([note] * (MOST + 1))
    expect(page.locator("#tray [data-id]")).to_have_count(MOST + 1)
    send(page, "Read these")
    expect(page.locator("#toast")).to_contain_text("files at most")
    expect(page.locator("#box")).to_have_value("Read these")
    expect(page.locator("#quoting")).to_be_visible()
    expect(page.locator("#tray [data-id]")).to_have_count(MOST + 1)
