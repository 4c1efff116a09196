"""A moderator finds out why a character went quiet, and lifts the mute."""

import pytest
from playwright.sync_api import expect

from sessions.moderation.models import AuditRecord
from tests.browser.journeys.players import DESKTOP, PHONE, Player
from tests.sessions.moderation.staff import make_moderator
from tests.sessions.speaking.company import admit, troupe

pytestmark = pytest.mark.browser


def open_list(desk, name):
    desk.page.goto("/admin/")
    desk.page.locator(f"#content a[href='/admin/moderation/{name}/']").first.click()


def run_action(desk, row, action):
    desk.page.locator("#result_list tr", has_text=row).get_by_role("checkbox").check()
    desk.page.locator("select[name=action]").select_option(label=desk.reads(action))
    desk.look("action")
    desk.page.locator("button[name=index]").click()


def test_a_moderator_finds_the_mute_and_lifts_it(open_page, shot, talk, ming, stranger, model):
    model.say("Ada here.", "Back again.", purpose="reply")
    chat = talk(troupe(ming, "Ada", "Bo"))
    admit(ming, chat.id, stranger)
    host = Player(open_page, shot, ming, PHONE, chat.url)
    host.write("@Ada good evening")
    host.hears("Ada here.")
    chat.as_user(stranger).say("oh, hush")
    host.write("@Ada are you there?")
    expect(host.page.locator("#mutes")).to_contain_text("Ada")
    host.field("Chat menu").click()
    host.press("Why the silence?")
    expect(host.page.locator("#answer-text")).to_contain_text("10")
    host.look("complaint")
    host.page.keyboard.press("Escape")
    rude = next(each for each in chat.messages if each["sender"] == "stranger")
    reporter = Player(
        open_page, shot, ming, PHONE, f"/report/chats/{chat.id}/?message={rude['id']}"
    )
    reporter.field("Something else").check()
    reporter.page.locator("[name=note]").fill("Ada has said nothing since this.")
    reporter.look("report")
    reporter.press("Send the report")
    expect(reporter.page.get_by_role("heading")).to_have_text(reporter.reads("Thank you"))

    desk = Player(open_page, shot, make_moderator(), DESKTOP)
    desk.field("Account and appearance").click()
    desk.follow("Admin")
    desk.look("index")
    open_list(desk, "report")
    desk.follow("stranger")
    desk.look("verdict", audit=".desk-page")
    desk.follow("The Inn")
    expect(desk.page.get_by_text("oh, hush")).to_be_visible()
    desk.look("messages")
    open_list(desk, "moderatedseat")
    desk.look("characters")
    row = desk.page.locator("#result_list tr", has_text="Ada")
    row.get_by_role("link", name=desk.reads("Why the silence?")).click()
    expect(desk.page.locator(".card")).to_contain_text(f"{desk.reads('A mute phrase')} · stranger")
    desk.look("silence", audit=".desk-page")
    desk.press("Lift the mute")
    expect(host.page.locator("#mutes")).to_be_empty()
    desk.look("lifted")
    host.write("@Ada and now?")
    host.hears("Back again.")

    desk.follow("Mute in that chat")
    desk.look("new-mute")
    desk.page.locator("[name=_save]").click()
    expect(host.page.locator("#mutes")).to_contain_text("Ada")
    expect(host.page.get_by_role("button", name=host.reads("Unmute"))).to_be_hidden()
    run_action(desk, "Ada", "Lift")
    expect(host.page.locator("#mutes")).to_be_empty()
    desk.look("no-mutes")
    done = AuditRecord.objects.order_by("pk").values_list("action", flat=True)
    assert list(done) == ["read", "lifted", "muted", "lifted"]
