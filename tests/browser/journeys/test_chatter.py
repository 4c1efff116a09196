"""A newcomer meets a starter character, plays, runs into trouble, and comes back."""

from io import BytesIO

import pytest
from django.utils import translation
from django.utils.translation import gettext as _
from PIL import Image
from playwright.sync_api import expect

from characters.starters import install_starters
from tests.browser.test_chat import choose, said
from tests.llm.calling import set_policy

pytestmark = pytest.mark.browser

CROSSING = """*He pushes off, and the jetty is gone in three strokes.*

"Most people look back," *he says.* "You may trail a hand in the water, if you can spare it." \
[trust +2]

[option: Ask about the bell under the water]
[option: Keep both hands in the boat]"""


@pytest.fixture(
    params=[
        ("en", {"color_scheme": "light"}),
        ("zh-hans", {"color_scheme": "dark", "phone": True, "locale": "zh-CN"}),
    ],
    ids=["desktop", "phone"],
)
def page(request, open_page):
    language, device = request.param
    install_starters()
    with translation.override(language):
        yield open_page(None, permissions=["clipboard-read", "clipboard-write"], **device)


def press(page, label, role="button"):
    page.get_by_role(role, name=label, exact=True).click()


def test_a_first_evening(page, ming, model, shot):
    shot(page, "landing")
    page.locator("[name=login]").fill("ming")
    page.locator("[name=password]").fill("a lantern by the door")
    page.keyboard.press("Enter")
    press(page, _("Chats"), "link")
    shot(page, "no-chats")
    press(page, _("Meet a character"), "link")
    shot(page, "gallery")
    press(page, "Corvin the Ferryman", "link")
    press(page, _("Start a chat"))
    expect(page.locator("#variant-count")).to_have_text("1 / 2")
    page.locator("#box").press("ArrowRight")
    expect(said(page)).to_contain_text(["You wake"])
    page.locator("#box").press("ArrowLeft")

    model.say(CROSSING)
    press(page, "Step into the boat without a word")
    expect(said(page)).to_have_count(3)
    press(page, _("Steer…"))
    expect(page.get_by_label(_("What should be different?"))).to_be_focused()
    shot(page, "steer")
    press(page, _("Cancel"))
    shot(page, "chat")

    choose(page, _("Pin: always keep in mind"), 1)
    expect(page.locator("#messages .pinned")).to_have_count(1)
    choose(page, _("Hide from the model"), 1)
    expect(page.locator("#messages .hidden")).to_have_count(1)
    page.locator("#messages .options").last.click()
    shot(page, "message-menu")
    press(page, _("Copy"))
    expect(page.locator("#toast")).to_have_text(_("Copied."))
    assert page.evaluate("navigator.clipboard.readText()").startswith("He pushes off")
    page.locator("#box").press("ArrowUp")
    expect(page.locator("#edit-dialog textarea")).to_have_value("Step into the boat without a word")
    shot(page, "edit")
    press(page, _("Cancel"))

    Image.new("RGB", (400, 300), "teal").save(picture := BytesIO(), "PNG")
    files = {"map.png": picture.getvalue(), "letter.txt": b"Do not cross.", "a.pdf": b"%PDF-1.7"}
    page.locator("#file-picker").set_input_files(
        [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    )
    expect(page.locator("#toast")).to_contain_text("a.pdf")
    expect(page.locator("#tray li[data-id]")).to_have_count(2)
    page.locator("#box").fill("I brought these.")
    shot(page, "attaching")
    model.fail(503, "Upstream is down.")
    press(page, _("Send"))
    expect(page.locator("#failure")).to_contain_text("Upstream is down.")
    expect(page.get_by_role("img", name="map.png")).to_be_visible()
    shot(page, "provider-down")
    set_policy(person_tokens=1)
    press(page, _("Retry"))
    expect(page.get_by_role("link", name=_("Your own key"))).to_be_visible()
    shot(page, "quota-spent")

    page.get_by_label(_("Chat menu")).click()
    shot(page, "chat-menu")
    press(page, _("Chat options"), "link")
    page.locator("[name=note]").fill("It is raining.")
    shot(page, "options", full_page=True)
    press(page, _("Save"))
    page.get_by_label(_("Chat menu")).click()
    press(page, _("Search this chat"), "link")
    page.get_by_role("searchbox").fill("elbow")
    page.keyboard.press("Enter")
    page.locator(".matches a").click()
    expect(page.locator(".found")).to_be_in_viewport()
    if page.viewport_size["width"] < 1200:
        press(page, _("About this chat"))
        expect(page.get_by_label("His trust")).to_have_value("5")
        shot(page, "panel")
        press(page, _("Close"))
        press(page, _("Chats"))
    shot(page, "found")

    press(page, _("New chat"), "link")
    press(page, "Corvin the Ferryman", "link")
    expect(page.locator(".chat-links a")).to_have_count(1)
    shot(page, "persona", full_page=True)
    page.locator(".chat-links a").click()
    page.on("dialog", lambda question: question.accept())
    choose(page, _("Delete"))
    expect(said(page)).to_have_count(3)
