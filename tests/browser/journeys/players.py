"""People who share a room, each at a device and in a language of their own."""

from axe_playwright_python.sync_playwright import Axe
from django.utils import translation
from playwright.sync_api import expect

DESKTOP = {"locale": "en"}
PHONE = {"locale": "zh-CN", "phone": True, "color_scheme": "dark"}


class Player:
    """Finds things on the page by their English words, in the player's own language."""

    def __init__(self, open_page, shot, user, device, address="/"):
        self.page, self.shot = open_page(user, address, **device), shot
        self.size = "phone" if device.get("phone") else "desktop"
        self.language = "zh-hans" if device["locale"] == "zh-CN" else "en"

    def reads(self, words):
        with translation.override(self.language):
            return translation.gettext(words)

    def press(self, words):
        self.page.get_by_role("button", name=self.reads(words)).first.click()

    def follow(self, words):
        self.page.get_by_role("link", name=self.reads(words)).first.click()

    def field(self, label):
        return self.page.get_by_label(self.reads(label))

    def write(self, text):
        self.page.locator("#box").fill(text)
        self.page.get_by_role("button", name=self.reads("Send"), exact=True).click()

    def hears(self, text):
        expect(self.page.locator("#messages .message .body").last).to_have_text(text)

    def look(self, name, *, audit=None):
        """The page fits its screen, and the part named in `audit` passes axe's checks."""
        self.page.wait_for_load_state()
        self.shot(self.page, f"{name}-{self.language}-{self.size}", full_page=True)
        assert self.page.evaluate("document.documentElement.scrollWidth <= screen.width"), name
        if audit:
            results = Axe().run(self.page, audit)
            assert not results.violations_count, results.generate_report()
