"""Chromium, pointed at the running site. Any script error on a page fails its test."""

import asyncio
import os
from itertools import count
from pathlib import Path

import pytest
from django.test.client import ClientHandler

from tests.chatting import sign_in_cookie
from tests.services import program

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
#: Playwright outruns any person, and would press a button before its script has arrived. It does
#: wait for whatever is marked as disabled.
WAIT_FOR_SCRIPTS = """
new MutationObserver((_, observer) => {
  if (!document.documentElement) return;
  observer.disconnect();
  if (document.readyState === "loading") document.documentElement.ariaDisabled = true;
}).observe(document, { childList: true });
addEventListener("DOMContentLoaded", () => (document.documentElement.ariaDisabled = null));
"""


def _outside_the_loop(handle):
    def handle_request(*arguments):
        loop = asyncio._get_running_loop()
        asyncio._set_running_loop(None)
        try:
            return handle(*arguments)
        finally:
            asyncio._set_running_loop(loop)

    return handle_request


@pytest.fixture
def chromium(monkeypatch):
    from playwright.sync_api import sync_playwright

    path = program("chromium", "chromium")
    # Playwright keeps an event loop on this thread, which Django takes for asynchronous code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    monkeypatch.setattr(ClientHandler, "__call__", _outside_the_loop(ClientHandler.__call__))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture
def open_page(site, chromium):
    """`open_page(user, address)`, each in a browser profile of its own. `user` may be None."""
    from playwright.sync_api import expect

    expect.set_options(timeout=20_000)
    errors = []

    def open_as(user, address="/", *, phone=False, **options):
        options = {"timezone_id": "UTC", **(PHONE if phone else {}), **options}
        context = chromium.new_context(base_url=site.url, **options)
        context.add_init_script(WAIT_FOR_SCRIPTS)
        if user:
            cookie = sign_in_cookie(user)
            context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": site.url}])
        page = context.new_page()
        page.on("pageerror", errors.append)
        page.goto(address)
        return page

    yield open_as
    assert not errors


@pytest.fixture
def shot(request):
    """`shot(page, name)` saves a screenshot, if `RPSTUDIO_SCREENSHOTS` names a folder for them."""
    folder, numbers = os.environ.get("RPSTUDIO_SCREENSHOTS"), count(1)
    case = request.node.callspec.id if hasattr(request.node, "callspec") else "all"

    def save(page, name, **options):
        if folder:
            journey = request.path.stem.removeprefix("test_")
            path = Path(folder, journey, f"{case}-{next(numbers):02}-{name}.png")
            page.screenshot(path=path, animations="disabled", **options)

    return save
