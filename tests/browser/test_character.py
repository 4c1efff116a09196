import re
from io import BytesIO

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.core.files.base import ContentFile
from django.utils import timezone
from PIL import Image
from playwright.sync_api import expect

from tests.chatting import make_persona
from tests.sessions.status.characters import noting
from tests.shared import SHARED, needs_shared

pytestmark = pytest.mark.browser

OWN = """---
mute: [别说话]
rhythm: {sleep: "23:00-07:30", busy: ["09:00-12:00"]}
status:
  - {key: mood, label: 心情, initial: 还好}
  - {key: energy, max: 100, initial: 80}
elements: [sticker, poke, react]
---
你开着一家花店。"""
#: How far each key of the outside sample is indented. It was saved with no indentation.
INDENTS = {"sleep": 2, "busy": 2, "greet": 2, "morning": 4, "night": 4, "- key": 2}
INDENTS |= dict.fromkeys(("label", "initial", "hint", "max"), 4)


def outside_sample():
    text = (SHARED / "spec" / "character-engine.txt").read_text("utf-8")
    lines = re.search(r"^---\nname:.*?……", text, re.DOTALL | re.MULTILINE)[0].splitlines()
    return "\n".join(" " * INDENTS.get(line.partition(":")[0], 0) + line for line in lines)


def zone_where_it_is(hour):
    offset = (hour - timezone.now().hour + 11) % 24 - 11
    return f"Etc/GMT{-offset:+}"


def send(page, text):
    page.locator("#box").fill(text)
    page.keyboard.press("Enter")


@pytest.mark.parametrize("source", [lambda: OWN, pytest.param(outside_sample, marks=needs_shared)])
def test_a_character_shows_all_that_it_has(open_page, talk, model, ming, source):
    persona = make_persona(ming, source(), name="小林", scene={"privateAfterthought": False})
    picture = BytesIO()
    Image.new("RGB", (96, 96), "salmon").save(picture, "PNG")
    persona.pictures.create(name="害羞", image=ContentFile(picture.getvalue(), "shy.png"))
    ming.time_zone = zone_where_it_is(2)
    ming.save()
    chat = talk(persona)
    gate = model.hold(
        "<think>他在夸我</think><message>你看到",
        "了？</message><message>还没画完呢，猫的尾巴总是画不好，改了好多遍</message>"
        '<sticker name="害羞"/><poke/><react emoji="🐱"/>'
        "<status>\n心情: 害羞\nenergy: -5\n</status>",
    )
    model.say(noting(memory="聊了猫的速写", impression="会夸人"), purpose="memory")
    page = open_page(ming, chat.url, timezone_id=ming.time_zone)
    expect(page.locator("#mood")).to_have_text("Asleep until 07:30")

    send(page, "你画的猫真好看")
    expect(page.locator("#draft .body")).to_have_text("你看到")
    gate.release()
    expect(page.locator("#typing")).to_contain_text("小林")
    expect(page.locator("#messages .message")).to_have_count(3)
    expect(page.locator("#messages img[alt*=害羞]")).to_have_js_property("naturalWidth", 96)
    expect(page.locator("#messages")).to_contain_text("小林 poked ming.")
    expect(page.locator("#messages").get_by_text("🐱")).to_have_count(int(source() == OWN))
    assert "他在夸我" not in page.content()

    expect(page.locator(".readings :is(dt, dd:not(.gauge))")).to_have_text(
        ["心情", "害羞", "energy", "75", "Favour", "50"]
    )
    send(page, "别说话")
    expect(page.locator("#mutes")).to_contain_text("muted for 10 more minutes")

    page.get_by_role("link", name="What 小林 remembers about me").click()
    expect(page.get_by_role("textbox", name="Memory of this chat")).to_have_value("聊了猫的速写")
    page.get_by_role("textbox", name="Impression").fill("也养猫")
    page.get_by_role("button", name="Save Impression").click()
    expect(page.get_by_role("status")).to_have_text("Saved.")
    assert chat.info["status"]["小林"]["impression"] == "也养猫"
    assert not Axe().run(page).violations_count
