import pytest
from playwright.sync_api import expect

from tests.chatting import make_persona

pytestmark = pytest.mark.browser


def test_from_the_gallery_to_a_reply(open_page, ming, model):
    make_persona(ming, greetings=["The lamp is lit.", "Mind the stairs."], tagline="Keeps a light")
    model.say("*She looks up.* Evening.")
    page = open_page(ming)
    page.get_by_role("link", name="Isolde").click()
    page.get_by_role("button", name="Start a chat").click()
    page.locator("#box").fill("Hello")
    page.keyboard.press("Enter")
    expect(page.locator("#messages .body")).to_have_text(
        ["The lamp is lit.", "Hello", "She looks up. Evening."]
    )
