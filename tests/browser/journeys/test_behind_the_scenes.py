"""A creator looks into a long chat: status, memory, the summary and the trace."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.utils import translation
from django.utils.translation import gettext as _
from playwright.sync_api import expect

from tests.chatting import make_persona, make_setting
from tests.sessions.context.stories import AT_ONCE, fill
from tests.waiting import wait_until

pytestmark = pytest.mark.browser

ODILE = """---
status:
  - {key: mood, label: Mood, initial: content}
  - {key: energy, label: Energy, initial: 70, max: 100}
  - {key: trust, label: Trust, scope: person, writer: judge, initial: 20, max: 100}
---
You are Odile, who bakes for the whole street."""
SUMMARY = "Ming comes for rye every morning. Odile has promised a loaf for the fair on Sunday."


@pytest.fixture(
    params=[("en", {}), ("zh-hans", {"color_scheme": "dark", "phone": True, "locale": "zh-CN"})],
    ids=["desktop", "phone"],
)
def device(request, ming):
    ming.language, options = request.param
    ming.save()
    with translation.override(ming.language):
        yield options


@pytest.fixture
def chat(talk, model, ming):
    weather = make_setting(ming, injections=[{"title": "Weather", "template": "It is raining."}])
    scene = AT_ONCE | {"context": {"standard": {"maxTokens": 3000}}}
    chat = talk(make_persona(ming, ODILE, name="Odile", settings=[weather], scene=scene))
    said = fill(
        chat, [f"Day {day}: the rye was dark and the queue was long. " * 4 for day in range(60)]
    )
    chat.do("patch", f"/messages/{said[2].pk}", {"pinned": True})
    model.always(SUMMARY, purpose="summary")
    model.always({"trust": "+3"}, purpose="judge")
    model.always({"memory": "The fair is on Sunday.", "impression": "Loyal."}, purpose="memory")
    chat.say("Morning!")
    model.call("delegate", {"task": "Roll 2d6 for the raffle."}, purpose="reply")
    model.call("roll_dice", {"notation": "2d6"}, purpose="delegate")
    model.say(
        "<think>He wants the raffle.</think><message>floury hands, one moment</message><poke/>"
        "<status>\nmood: flustered\nenergy: -5\n</status>",
        "<message>you won a bun</message>",
        purpose="reply",
    )
    chat.say("Draw my raffle ticket?")
    wait_until(lambda: chat.texts[-1] == "you won a bun")
    chat.wait()
    return chat


def test_a_look_behind_the_scenes(chat, device, open_page, ming, shot):
    page = open_page(ming, chat.url, **device)

    def follow(name):
        page.get_by_role("link", name=name).click()

    def open_panel():
        if device.get("phone"):  # A wide screen opens it unasked.
            page.get_by_role("button", name=_("About this chat")).click()

    def from_menu(name):
        page.get_by_label(_("Chat menu")).click()
        follow(name)

    open_panel()
    expect(page.locator(".readings")).to_contain_text("flustered")
    shot(page, "panel")
    follow(_("Change status"))
    page.get_by_label("Energy").fill("30")
    shot(page, "status")
    page.get_by_role("button", name=_("Save")).click()
    open_panel()
    expect(page.get_by_role("meter", name="Energy")).to_have_js_property("value", 30)

    follow(_("What %(name)s remembers about me") % {"name": "Odile"})
    expect(page.get_by_role("textbox", name=_("Impression"))).to_have_value("Loyal.")
    shot(page, "memory", full_page=True)
    follow("‹ Odile")

    from_menu(_("Summary and pins"))
    page.get_by_role("textbox").fill(SUMMARY.replace("Sunday", "Saturday"))
    page.get_by_role("button", name=_("Save")).click()
    expect(page.get_by_role("status")).to_be_visible()
    expect(page.get_by_text("Day 2:")).to_be_visible()
    shot(page, "summary", full_page=True)
    assert not Axe().run(page).violations_count
    follow("‹ Odile")

    from_menu(_("Trace"))
    follow(_("Earlier turn"))
    expect(page.get_by_text("He wants the raffle.", exact=True)).to_be_visible()
    expect(page.get_by_text("roll_dice", exact=True).first).to_be_visible()
    shot(page, "trace", full_page=True)
    assert not Axe().run(page).violations_count
