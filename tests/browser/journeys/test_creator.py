"""A creator who does not program builds a character, tries it and publishes it."""

import json
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import pgettext
from playwright.sync_api import expect

from characters.models import Persona

pytestmark = pytest.mark.browser

REPLY = """<message>It isn't broken. It's sulking.</message>
<message>Leave it with me?
>> Yes, keep it.
>> What will it cost?</message>
<status>
{mood}: curious
</status>"""


def press(page, name):
    page.get_by_role("button", name=_(name), exact=True).locator("visible=true").click()


def submit(page, name):
    with page.expect_navigation():
        press(page, name)


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=_(name)).locator("visible=true").last.click()


def field(page, label):
    exactly = re.compile(f"^{re.escape(_(label))}$", re.IGNORECASE)
    return page.get_by_label(exactly).locator("visible=true")


def open_tab(page, name):
    page.get_by_role("tab", name=_(name)).click()


def unfold(page, title):
    page.locator("summary", has_text=_(title)).locator("visible=true").first.click()


def check(page):
    """Of the studio's own part of the page: the rest is the admin theme's."""
    found = Axe().run(page, context=".studio").response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []
    assert page.evaluate("document.documentElement.scrollWidth <= screen.width")


@pytest.fixture(params=[("en", False), ("zh-hans", True)], ids=["desktop", "phone"])
def device(request):
    language, phone = request.param
    with translation.override(language):
        yield {"locale": {"en": "en", "zh-hans": "zh-CN"}[language], "phone": phone}


def test_a_mood_a_bedtime_and_an_option_menu(open_page, shot, device, ming, stranger, model):
    model.always(REPLY.format(mood=_("mood")))
    page = open_page(ming, **device)
    follow(page, "Make a character")
    shot(page, "empty", full_page=True)
    field(page, "name").fill("Mira")
    field(page, "personality").fill("You are Mira, who repairs clocks in a harbour town.")
    page.locator("[name=source-kind][value=character]").check()
    unfold(page, "Moods and other status")
    press(page, "Add a mood")
    unfold(page, "Daily rhythm")
    press(page, "Add sleeping hours")
    page.get_by_label(pgettext("of hours", "from")).locator("visible=true").first.fill("23:00")
    page.get_by_label(pgettext("of hours", "until")).locator("visible=true").first.fill("07:30")
    press(page, "Add a greeting")
    page.keyboard.type("You're early.")
    shot(page, "filled", full_page=True)
    check(page)
    submit(page, "Save")

    open_tab(page, "Abilities")
    shot(page, "abilities")
    follow(page, "Pick a recipe")
    follow(page, "Option menu")
    expect(field(page, "Mount it on").locator(":checked")).to_have_text("Mira")
    shot(page, "recipe")
    submit(page, "Use this recipe")
    shot(page, "mounted")

    with page.expect_navigation():
        page.locator(".used-by").get_by_role("link", name="Mira").click()
    open_tab(page, "Behaviour")
    unfold(page, "Bubbles and typing")
    field(page, "Longest wait for a bubble").fill("0.2")
    shot(page, "behaviour", full_page=True)
    submit(page, "Try it")
    page.locator("#box").fill("My watch runs backwards.")
    page.locator("#box").evaluate("box => box.form.requestSubmit()")
    expect(page.locator("#messages").get_by_text("What will it cost?", exact=True)).to_be_visible()
    shot(page, "tried")

    page.get_by_label(_("Chat menu")).click()
    follow(page, "Edit in the studio")
    press(page, "Share…")
    field(page, "tagline").fill("She mends what runs backwards.")
    field(page, "visibility").select_option("public")
    shot(page, "sharing", full_page=True)
    submit(page, "Publish")
    expect(page.locator(".share-link")).to_contain_text(Persona.objects.get().get_absolute_url())
    shot(page, "published")

    visitor = open_page(stranger, **device)
    shot(visitor, "gallery")
    visitor.get_by_role("link", name="Mira").click()
    submit(visitor, "Start a chat")
    visitor.locator("#box").fill("Can you mend this?")
    visitor.locator("#box").evaluate("box => box.form.requestSubmit()")
    visitor.locator("#messages").get_by_text("What will it cost?", exact=True).click()
    expect(visitor.locator("#messages .body", has_text="sulking")).to_have_count(2)
    shot(visitor, "chatting")

    prompt = json.dumps(model.asked("reply")[-1].messages, ensure_ascii=False)
    assert "repairs clocks" in prompt
    assert "curious" in prompt
    [hours] = Persona.objects.get().preset.text.rhythm.sleep
    assert f"{hours.start:%H:%M}" == "23:00"
