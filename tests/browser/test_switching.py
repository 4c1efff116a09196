"""Going from chat to chat within one page."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_chat import choose, said, send
from tests.chatting import fill_history, make_setting
from tests.waiting import wait_until

pytestmark = pytest.mark.browser


def go_to(page, title):
    if page.viewport_size["width"] < 1200:
        page.get_by_role("button", name="Chats", exact=True).click()
    page.locator("#recent").get_by_role("link", name=title).click()
    expect(page.locator("#title")).to_have_text(title)


@pytest.mark.parametrize("phone", [False, True])
def test_each_chat_keeps_its_own_reply_and_typing(open_page, ming, talk, model, phone):
    isolde, bram = talk(), talk(name="Bram", greetings=["Ale?"])
    page = open_page(ming, isolde.url, phone=phone)
    page.evaluate("window.firstLoad = true")
    gate = model.hold("The lamp", " is lit.")
    send(page, "Is it lit?")
    expect(page.locator("#draft")).to_contain_text("The lamp")
    page.locator("#box").fill("And the")

    go_to(page, "Bram")
    expect(page).to_have_url(bram.url)
    expect(page.locator("#box")).to_have_value("")
    gate.release()
    isolde.wait()
    model.say("Here.")
    send(page, "Please")
    expect(page.locator(".message .body")).to_have_text(["Ale?", "Please", "Here."])
    if not phone:
        expect(page.locator("#recent b")).to_have_text(["Bram", "Isolde"])
    assert isolde.session.members.get().read_seq < isolde.session.last_message_seq

    page.go_back()
    expect(said(page)).to_have_text(["Is it lit?", "The lamp is lit."])
    expect(page.locator("#box")).to_have_value("And the")
    wait_until(lambda: isolde.session.members.get().read_seq == isolde.session.last_message_seq)
    assert page.evaluate("window.firstLoad")


def test_nothing_begun_in_one_chat_lands_in_the_next(open_page, ming, talk, model):
    fields = [{"id": "trust", "displayName": "Trust", "type": "number"}]
    isolde = talk(settings=[make_setting(ming, fields=fields)], greetings=["Lost?"])
    bram = talk(name="Bram")
    fill_history(bram.id, [f"Round {number}" for number in range(60)])
    page = open_page(ming, isolde.url)
    expect(page.get_by_label("Trust")).to_be_visible()
    choose(page, "Reply to this")
    note = {"name": "note.txt", "mimeType": "text/plain", "buffer": b"For Isolde"}
    page.locator("#file-picker").set_input_files(note)
    held = []
    page.route("**/suggestion", lambda route: held.append(route))
    page.get_by_label("More ways to write").click()
    page.get_by_role("button", name="Write my reply").click()

    go_to(page, "Bram")
    expect(said(page).last).to_be_in_viewport()
    with page.expect_request_finished(lambda request: request.url.endswith("suggestion")):
        held[0].fulfill(json={"text": "A little."})
    expect(page.locator("body[data-connected]")).to_be_attached()
    expect(page.locator("#panel, #quoting, #tray li").filter(visible=True)).to_have_count(0)
    expect(page.locator("#box")).to_have_value("")


def test_a_chat_that_cannot_be_opened_says_so_and_opens_whole_next_time(open_page, ming, talk):
    isolde, bram, gone = talk(), talk(name="Bram"), talk(name="Wren")
    fill_history(bram.id, ["One", "Two"])
    page = open_page(ming, isolde.url)
    page.route("**/opening/", lambda route: route.abort(), times=1)
    go_to(page, "Bram")
    expect(said(page)).to_have_text(["One", "Two"])

    page.route("**/recent/", lambda route: route.abort())
    gone.call("delete")
    with page.expect_response(gone.url) as answer:
        page.locator("#recent").get_by_role("link", name="Wren").click()
    assert answer.value.status == 404


def test_a_tap_beside_the_drawer_only_closes_it(open_page, ming, talk):
    option = "[Take the very long way round by the cliffs](rengeguan://chat/send?text=Go)"
    page = open_page(ming, talk(greetings=[option]).url, phone=True)
    box = page.locator("[data-send]").bounding_box()
    page.get_by_role("button", name="Chats", exact=True).tap()
    page.touchscreen.tap(box["x"] + box["width"] - 20, box["y"] + 20)
    expect(page.locator("#sidebar")).to_be_hidden()
    expect(page.locator(".message")).to_have_count(1)


def test_a_value_being_typed_is_saved_to_its_own_chat_on_going_back(open_page, ming, talk):
    fields = [{"id": "coins", "displayName": "Coins", "type": "number", "defaultValue": 1}]
    settings = [make_setting(ming, fields=fields)]
    isolde, bram = talk(settings=settings), talk(name="Bram", settings=settings)
    page = open_page(ming, isolde.url)
    go_to(page, "Bram")
    page.get_by_label("Coins").press_sequentially("7")
    typed = float(page.get_by_label("Coins").input_value())
    with page.expect_response("**/state"):
        page.go_back()
    assert (isolde.state, bram.state) == ({"coins": 1}, {"coins": typed})
    expect(page.get_by_label("Coins")).to_have_value("1")


def test_late_answers_and_open_dialogs_stay_with_the_chat_that_was_left(open_page, ming, talk):
    isolde, bram = talk(greetings=["Lost?"]), talk(name="Bram")
    fill_history(bram.id, [f"Round {number}" for number in range(60)])
    page, held = open_page(ming, isolde.url), []
    for address in ("**/page?*", "**/attachments"):
        page.route(address, lambda route: held.append(route))
    go_to(page, "Bram")
    page.locator("#scroller").evaluate("e => e.scrollTop = 0")
    note = {"name": "note.txt", "mimeType": "text/plain", "buffer": b"For Bram"}
    page.locator("#file-picker").set_input_files(note)
    wait_until(lambda: page.wait_for_timeout(20) or len(held) == 2)
    choose(page, "Edit")
    page.locator("#edit-dialog textarea").fill("Unsaved")

    page.go_back()
    expect(page.locator("#title")).to_have_text("Isolde")
    for route in held:
        with page.expect_response(route.request.url):
            route.continue_()
    send(page, "Yes")
    expect(said(page)).to_have_count(3)
    expect(page.locator("#tray li, #messages .files, dialog[open]")).to_have_count(0)
    assert "Unsaved" not in isolde.texts + bram.texts
