import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse
from playwright.sync_api import expect

from rpstudio.accounts.models import SitePolicy
from tests.sessions.moderation.staff import list_of, make_moderator
from tests.sessions.speaking.company import troupe

pytestmark = pytest.mark.browser


def write(page, text):
    page.locator("#box").fill(text)
    page.get_by_role("button", name="Send", exact=True).click()


def last_said(page):
    return page.locator("#messages .message .body").last


def run_action(desk, row, action):
    desk.locator("#result_list tr", has_text=row).get_by_role("checkbox").check()
    desk.locator("select[name=action]").select_option(label=action)
    desk.get_by_role("button", name="Run").click()
    expect(desk.get_by_text("Done for 1 row.")).to_be_visible()


def assert_accessible(page):
    results = Axe().run(page)
    assert not results.violations_count, results.generate_report()


def test_two_people_two_characters_and_a_moderator(open_page, talk, ming, model):
    SitePolicy.objects.update_or_create(defaults={"sign_up": "open"})
    model.say("Ada here.", "Bo here.", "Back again.", purpose="reply")
    chat = talk(troupe(ming, "Ada", "Bo"))
    host = open_page(ming, reverse("rooms:people", args=[chat.id]))
    host.get_by_role("button", name="Make an invitation link").click()
    link = host.get_by_label("Invitation link").input_value()
    assert_accessible(host)
    host.goto(chat.url)

    guest = open_page(None, link, phone=True)
    guest.locator("[name=username]").fill("rook")
    for field in guest.locator("[type=password]").all():
        field.fill("a raven on the gate")
    guest.keyboard.press("Enter")
    guest.get_by_label("Your name in this room").fill("Rook")
    assert_accessible(guest)
    guest.get_by_role("button", name="Join the room").click()
    expect(host.get_by_text("Rook joined.").first).to_be_visible()
    expect(host.locator("#presence")).to_have_text("2 here now")

    guest.locator("#box").press_sequentially("@A")
    expect(host.locator("#typists")).to_contain_text("Rook")
    guest.locator("#mentions").get_by_role("button", name="Ada").click()
    guest.get_by_role("button", name="Send", exact=True).click()
    for page in (host, guest):
        expect(last_said(page)).to_have_text("Ada here.")

    desk = open_page(make_moderator(), list_of("moderatedseat"))
    run_action(desk, "Ada", "Mute in that chat")
    for page in (host, guest):
        expect(page.locator("#mutes")).to_contain_text("Ada is muted for 10 more minutes.")
        expect(page.get_by_role("button", name="Unmute")).to_be_hidden()
    write(host, "@Ada @Bo who is there?")
    expect(last_said(guest)).to_have_text("Bo here.")
    guest.get_by_label("Chat menu").click()
    guest.get_by_role("button", name="Why the silence?").click()
    expect(guest.locator("#answer-text")).to_contain_text("It is muted. Minutes left: 10.")

    desk.goto(list_of("moderatedmute"))
    run_action(desk, "Ada", "Lift")
    expect(host.locator("#mutes")).to_be_empty()
    write(host, "@Ada and now?")
    expect(last_said(guest)).to_have_text("Back again.")
    assert len(model.asked("reply")) == 3

    host.goto(reverse("rooms:people", args=[chat.id]))
    host.on("dialog", lambda dialog: dialog.accept())
    host.get_by_label("Options for Rook").click()
    host.get_by_role("button", name="Remove from the room").click()
    expect(guest).not_to_have_url(chat.url)
