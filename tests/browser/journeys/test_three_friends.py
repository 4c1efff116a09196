"""Three friends play the starter mystery. One has no account, and comes by phone."""

import pytest
from playwright.sync_api import expect

from characters.models import SiteScene
from characters.starters import install_starters
from tests.browser.journeys.players import DESKTOP, PHONE, Player

pytestmark = pytest.mark.browser


def test_three_friends_solve_the_mystery(
    open_page, shot, ming, stranger, model, settings, tmp_path
):
    settings.MEDIA_ROOT = tmp_path
    install_starters()
    SiteScene.objects.update_or_create(defaults={"scene": {"batchMs": 0}})
    model.say(
        {
            "speakers": ["Odile"],
            "narration": "The newspaper is upside down.",
            "state": {"clues": 1},
        },
        {"speakers": ["Pip"]},
        {"speakers": ["Thrale"], "state": {"solved": True}},
        purpose="director",
    )
    model.say("I read it so.", "I swore not to say.", "No comment.", "It was I.", purpose="reply")

    host = Player(open_page, shot, ming, DESKTOP)
    host.follow("Groups")
    host.follow("Who Stopped the Town Clock?")
    host.press("Play with friends")
    link = host.field("Invitation link").input_value()
    host.look("link", audit="body")
    host.follow("Go to the room")

    newcomer = Player(open_page, shot, None, PHONE, link)
    expect(newcomer.page.get_by_text("Begin a message with (to Pip)")).to_be_visible()
    newcomer.look("welcome", audit="body")
    newcomer.follow("Create an account and join")
    newcomer.page.locator("[name=username]").fill("rook")
    for password in newcomer.page.locator("[type=password]").all():
        password.fill("a raven on the gate")
    newcomer.look("sign-up")
    newcomer.press("Sign up")
    newcomer.field("Your name in this room").fill("Pip")
    newcomer.press("Join the room")
    expect(newcomer.page.locator(".errorlist")).to_contain_text("Pip")
    newcomer.look("join", audit="body")
    newcomer.field("Your name in this room").fill("Rook")
    newcomer.press("Join the room")

    friend = Player(open_page, shot, stranger, DESKTOP, link)
    friend.field("Your name in this room").fill("Wren")
    friend.look("join")
    friend.press("Join the room")
    everyone = (host, newcomer, friend)
    for player in everyone:
        expect(player.page.locator("#presence")).to_contain_text("3")
    newcomer.look("arrival")

    newcomer.press("Look around the room")
    for player in everyone:
        player.hears("I read it so.")
    friend.page.locator("#box").press_sequentially("@P")
    expect(host.page.locator("#typists")).to_contain_text("Wren")
    friend.page.locator("#mentions").get_by_role("button", name="Pip").click()
    expect(friend.page.locator("#box")).to_have_value("@Pip ")
    friend.write("(to Pip) Whom are you shielding?")
    newcomer.hears("I swore not to say.")
    newcomer.page.locator("[data-do=speakNext]", has_text="Thrale").click()
    host.hears("No comment.")
    host.write("I accuse Thrale: it is in his umbrella.")
    for player in everyone:
        player.hears("It was I.")
    expect(friend.page.get_by_role("switch", name="Solved")).to_be_checked()
    whispered = ["Whom are you shielding?" in asked.text for asked in model.asked("reply")]
    assert whispered == [False, True, False, False]
    host.look("solved")
    newcomer.look("solved")

    newcomer.follow("People and invitations")
    newcomer.look("people")
    host.follow("People and invitations")
    host.page.on("dialog", lambda dialog: dialog.accept())
    host.page.get_by_label(host.reads("Options for %(name)s") % {"name": "Wren"}).click()
    host.look("people")
    room = friend.page.url
    host.page.get_by_role("button", name=host.reads("Remove from the room")).click()
    expect(friend.page).not_to_have_url(room)
    friend.page.goto(link)
    expect(friend.page.get_by_role("heading")).to_have_text(
        friend.reads("This link no longer works")
    )
    friend.look("closed")
