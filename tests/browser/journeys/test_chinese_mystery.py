"""Somebody who reads Chinese opens the mystery on a phone, and finds it again in their chats."""

import pytest
from playwright.sync_api import expect

from characters.starters import install_starters
from tests.browser.journeys.players import DESKTOP, PHONE, Player

pytestmark = pytest.mark.browser

TITLE, ANSWER = "戏开场前，凤冠丢了", "我、我昨晚一觉睡到大天亮，哪儿也没去。"


def test_the_opening_and_the_way_back_to_it(open_page, shot, ming, talk, model, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    install_starters()
    other = talk(greetings=["*She trims the lamp.* You are late, and the tide is not."])
    finding = {"speakers": ["小满"], "narration": "箱角落着一根红头绳。", "state": {"clues": 1}}
    model.say(finding, purpose="director")
    model.say(ANSWER, purpose="reply")

    player = Player(open_page, shot, ming, PHONE)
    player.follow("Groups")
    expect(player.page.get_by_role("link", name=TITLE)).to_be_visible()
    player.look("gallery")
    player.follow(TITLE)
    player.look("introduction")
    player.press("Start a chat")
    expect(player.page.locator("#messages")).to_contain_text("腊月二十三")
    player.look("opening")
    player.press("查看那口箱子")
    player.hears(ANSWER)
    player.look("clue")

    player.page.goto("/chats/")
    expect(player.page.get_by_role("link", name=TITLE)).to_contain_text(ANSWER)
    player.look("chats", audit="body")
    at_a_desk = Player(open_page, shot, ming, DESKTOP, other.url)
    expect(at_a_desk.page.locator("#recent").get_by_role("link", name=TITLE)).to_contain_text(
        ANSWER
    )
    at_a_desk.look("sidebar")
