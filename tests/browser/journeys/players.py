"""People who share a room, each at a device and in a language of their own."""

import os
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from django.utils import translation
from playwright.sync_api import expect

DESKTOP = {"locale": "en"}
PHONE = {"locale": "zh-CN", "phone": True, "color_scheme": "dark"}


class Player:
    """Finds things on the page by their English words, in the player's own language."""

    def __init__(self, open_page, user, device, address="/"):
        self.page = open_page(user, address, **device)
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
        """The page fits its screen, and the part named in `audit` passes axe's checks.

        With RPSTUDIO_SHOTS set to a folder, a screenshot goes there.
        """
        self.page.wait_for_load_state()
        if folder := os.environ.get("RPSTUDIO_SHOTS"):
            self.page.screenshot(path=Path(folder, f"{name}-{self.language}.png"), full_page=True)
        assert self.page.evaluate("document.documentElement.scrollWidth <= screen.width"), name
        if audit:
            results = Axe().run(self.page, audit)
            assert not results.violations_count, results.generate_report()
