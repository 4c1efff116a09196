"""Published chat settings for affection, dice and an option menu, played in the page."""

import json
import re

import pytest
from playwright.sync_api import expect

from chatsettings.models import ChatSetting
from tests.browser.test_chat import said, send
from tests.shared import SHARED, needs_shared

pytestmark = [pytest.mark.browser, needs_shared]


def test_affection_dice_and_options(open_page, ming, talk, model):
    scripts = (json.loads((SHARED / f"cases/example-0{n}.json").read_bytes()) for n in (1, 4, 6))
    documents = (document for script in scripts for document in script["settings"])
    chat = talk(settings=[ChatSetting.objects.create(owner=ming, document=d) for d in documents])
    page = open_page(ming, chat.url)
    model.say(
        "她笑了。【好感度上升】\n\n- 递上热茶\n- 转身 (慢慢地) 离开", "她别过脸。【好感度下降】"
    )
    send(page, "晚上好")
    expect(said(page).first).to_have_text(re.compile(r"晚上好\s+本次骰点：[1-6]\s*$"))
    expect(page.get_by_label("好感度")).to_have_value("55")

    page.get_by_role("button", name="转身 (慢慢地) 离开").click()
    expect(said(page).nth(2)).to_contain_text("转身 (慢慢地) 离开")
    expect(page.get_by_label("好感度")).to_have_value("50")
    assert "隐藏检定值" in model.requests[-1].text
    assert "隐藏检定值" not in page.content()
