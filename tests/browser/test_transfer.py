"""The drop zone, and status panels as a browser draws them."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from tests.transfer.making import bring_persona, card, jsonl, line, picture, png, script, zipped

pytestmark = pytest.mark.browser

PANEL = """<style>
  :root { --gold: rgb(200, 160, 0) }
  :host { contain: none !important; overflow: visible !important }
  body, p, .message, .composer { letter-spacing: 3px }
  .hud { background: rgb(20, 20, 40); background-image: url(https://far.invalid/a.png) }
  .hud b { color: var(--gold) }
  #more:not(:checked) ~ .more { display: none }
</style>
<div class="hud" onclick="window.ran = true">
  <b>HP</b> <span style="display: inline-block; width: $1px">$1</span>
  <img src="smile"> <img src="https://far.invalid/b.png" onerror="window.ran = true">
  <label for="more">More</label><input id="more" type="checkbox" hidden><p class="more">Rope</p>
  [Rest](rengeguan://chat/send?text=I rest)
  <script>window.ran = true</script>
</div>"""


def upload(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def test_from_a_selection_of_files_to_a_chat(open_page, ming):
    page = open_page(ming, reverse("transfer:import"), phone=True)
    files = [
        upload("evening.jsonl", jsonl(line("The tide is out."))),
        upload("cut.png", png(chara=card(name="Orla"))[:60]),
        upload("wren.png", png(chara=card(extensions={"hat": "red"}))),
    ]
    page.locator("[type=file]").set_input_files(files)
    expect(page.locator(".report h2")).to_have_text(["cut.png", "Wren", "Wren"])
    expect(page.locator(".report.refused")).to_contain_text("cut off or damaged")
    expect(page.locator(".report").nth(1)).to_contain_text("hat")
    page.get_by_role("link", name="Open the chat").click()
    expect(page.locator("#messages .body")).to_have_text(["The tide is out."])


def test_a_panel_looks_as_meant_and_keeps_to_its_message(open_page, talk, model, ming):
    given = card(
        first_mes="She nods. [hp 70]",
        assets=[{"type": "emotion", "name": "smile", "uri": "embeded://1.png"}],
        extensions={"regex_scripts": [script(r"\[hp (\d+)\]", PANEL, markdownOnly=True)]},
    )
    chat = talk(bring_persona(ming, zipped({"card.json": given, "1.png": picture()})))
    page, asked = open_page(ming, "/"), []
    page.route(
        "https://far.invalid/**", lambda route: (asked.append(route.request.url), route.abort())
    )
    page.goto(chat.url)

    hud = page.locator(".hud")
    expect(hud).to_have_css("background-color", "rgb(20, 20, 40)")
    expect(hud).to_have_css("color", "rgb(243, 239, 232)")
    expect(hud.locator("b")).to_have_css("color", "rgb(200, 160, 0)")
    expect(hud.locator("span")).to_have_css("width", "70px")
    expect(hud.locator("img").first).to_have_js_property("naturalWidth", 8)
    expect(page.locator("#messages .message")).to_have_css("letter-spacing", "normal")
    hud.get_by_text("More").click()
    expect(hud.get_by_text("Rope")).to_be_visible()
    assert (page.evaluate("window.ran"), asked) == (None, [])

    with page.expect_request("https://far.invalid/b.png"):
        page.get_by_role("button", name="far.invalid").click()

    model.say("<div style='position: fixed; inset: -100vh; z-index: 9999'>Gotcha</div>Sleep.")
    hud.get_by_role("button", name="Rest").click()
    expect(page.locator("#messages .message")).to_have_count(3)
    page.locator("#box").click(timeout=5_000)
    assert chat.texts[1] == "I rest"
