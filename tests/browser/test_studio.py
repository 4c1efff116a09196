import json
from io import BytesIO

import pytest
from PIL import Image
from playwright.sync_api import expect

from characters.models import ChatGroup, Persona
from tests.chatting import make_persona, make_setting
from tests.studio.editing import url_of

pytestmark = pytest.mark.browser


def press(page, name):
    page.get_by_role("button", name=name, exact=True).locator("visible=true").click()


def submit(page, name="Save"):
    with page.expect_navigation():
        press(page, name)


def field(page, label):
    return page.get_by_label(label, exact=True).locator("visible=true")


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def test_a_creator_builds_and_publishes_with_forms_and_the_event_fires_once(
    open_page, ming, stranger, model, site
):
    page = open_page(ming)
    page.get_by_role("link", name="Make a character").click()
    field(page, "Name").fill("Mira")
    field(page, "Personality").fill("You repair clocks, and you are fond of {{Usr}}.")
    expect(page.locator(".live-problems:visible")).to_contain_text("Did you mean User?")
    field(page, "Personality").fill("You repair clocks, and you are fond of {{User}}.")
    expect(page.locator(".live-problems li")).to_have_count(0)
    press(page, "Add a greeting")
    page.keyboard.type("You're early.")
    submit(page)
    editor = page.url

    page.get_by_role("link", name="Recipes").first.click()
    page.get_by_role("link", name="Affection meter").click()
    field(page, "Starts at").fill("70")
    field(page, "Mount it on").select_option(label="Mira")
    submit(page, "Use this recipe")
    page.get_by_role("link", name="Recipes").first.click()
    page.get_by_role("link", name="One-time event").click()
    field(page, "Tell the character").fill("Confess about the tower clock.")
    field(page, "Add it to").select_option(label="Affection")
    submit(page, "Use this recipe")

    bench = page.locator("#bench")
    bench.get_by_label("Speak as").select_option(label="Mira")
    bench.get_by_label("A message to rehearse").fill("Thank you. [Affection +10]")
    press(page, "Say it")
    expect(bench).to_contain_text("Affection: 70 → 80")
    bench.get_by_label("Speak as").select_option(label="Ming")
    bench.get_by_label("A message to rehearse").fill("You look pensive.")
    press(page, "Say it")
    expect(bench.locator("[data-next]")).to_contain_text("Confess about the tower clock.")

    page.goto(editor)
    open_tab(page, "Sharing")
    field(page, "Visibility").select_option("public")
    submit(page, "Publish")
    expect(page.get_by_text("Published.", exact=True)).to_be_visible()

    model.always("Thank you. [Affection +10]")
    visitor = open_page(stranger)
    visitor.get_by_role("link", name="Mira").click()
    submit(visitor, "Start a chat")
    for turn in (1, 2, 3):
        visitor.locator("#box").fill(f"A gift, number {turn}.")
        visitor.keyboard.press("Enter")
        expect(visitor.locator("#messages .body", has_text="Thank you.")).to_have_count(turn)
        site.wait_for_jobs()
    told = ["tower clock" in json.dumps(request.messages) for request in model.asked("reply")]
    assert told == [False, True, False]
    expect(visitor.locator("#messages")).not_to_contain_text("[Affection")


def test_tags_are_written_by_touch_on_a_phone(open_page, ming):
    coins = {"id": "coins", "displayName": "Coins", "type": "number", "defaultValue": 3}
    persona = make_persona(ming, "", settings=[make_setting(ming, fields=[coins])])
    page = open_page(ming, url_of(persona), phone=True)
    text = field(page, "Personality")
    text.tap()
    page.get_by_role("button", name="Person's name").tap()
    page.keyboard.type(" 🌙 {{co")
    page.get_by_role("option", name="coins").tap()
    page.keyboard.insert_text(" {{if （1＞2）}}，{{end}}")
    expect(page.locator(".live-box .is-error").first).to_have_text("（")
    page.get_by_role("button", name="Fix the full-width punctuation").tap()
    expect(text).to_have_value("{{User}} 🌙 {{coins}} {{if (1>2)}}，{{end}}")
    for tab in page.get_by_role("tab").all():
        tab.tap()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_unsaved_work_is_back_after_a_reload_and_is_dropped_once_saved(open_page, ming):
    persona = make_persona(ming)
    page = open_page(ming, url_of(persona))
    encoded = BytesIO()
    Image.new("RGB", (30, 30), "teal").save(encoded, "PNG")
    picture = {"name": "face.png", "mimeType": "image/png", "buffer": encoded.getvalue()}
    page.locator("[data-field=picture] [type=file]").set_input_files(picture)
    expect(page.locator("[data-field=picture] img")).to_be_visible()
    field(page, "Personality").fill("Typed, not saved.")
    press(page, "Add a greeting")
    page.keyboard.type("Evening.")

    page.reload()
    expect(page.get_by_text("What you had not saved is back.")).to_be_visible()
    expect(field(page, "Personality")).to_have_value("Typed, not saved.")
    expect(field(page, "Greeting")).to_have_value("Evening.")
    submit(page)
    saved = Persona.objects.get()
    assert (saved.greetings, bool(saved.avatar)) == (["Evening."], True)
    assert page.evaluate("Object.keys(localStorage).filter((k) => k.startsWith('unsaved'))") == []

    field(page, "Name").fill("Typed over an old version")
    Persona.objects.update(tagline="Changed elsewhere")
    page.reload()
    submit(page)
    expect(page.get_by_role("alert").first).to_contain_text("changed somewhere else")


def test_the_form_the_markdown_and_the_json_follow_each_other(open_page, ming):
    source = "---\nvoice: low  # for another program\n---\nYou keep a light.\n"
    page = open_page(ming, url_of(make_persona(ming, source)))
    page.locator(".fold summary", has_text="Daily rhythm").click()
    press(page, "Add sleeping hours")
    field(page, "From").fill("23:00")
    field(page, "Until").fill("07:30")
    press(page, "Markdown")
    markdown = page.locator("[name=source-source]")
    written = source.replace("\n---", '\nrhythm:\n  sleep: ["23:00-07:30"]\n---')
    expect(markdown).to_have_value(written)
    markdown.fill(written.replace("07:30", "late"))
    expect(page.locator(".live-problems:visible")).to_contain_text("Line 4")
    markdown.fill(written.replace("07:30", "06:00"))
    press(page, "Form")
    expect(field(page, "Until")).to_have_value("06:00")

    open_tab(page, "Source")
    expect(field(page, "JSON")).to_be_editable()
    field(page, "JSON").fill(field(page, "JSON").input_value().replace("Isolde", "Ysolt"))
    open_tab(page, "Character")
    expect(field(page, "Name")).to_have_value("Ysolt")
    submit(page)
    assert Persona.objects.get(name="Ysolt").preset.source == written.replace("07:30", "06:00")


def test_a_cast_is_ordered_and_offered_the_settings_that_it_brings(open_page, ming):
    make_persona(ming, name="Al")
    make_persona(ming, name="Bo", settings=[make_setting(ming)])
    page = open_page(ming, url_of(ChatGroup, "add"))
    field(page, "Name").fill("The Inn")
    for name in ("Al", "Bo"):
        press(page, "Add a persona")
        field(page, "Persona").last.select_option(label=name)
    page.get_by_label("Move up").last.click()
    press(page, "Mount it here")
    submit(page, "Try it")
    group = ChatGroup.objects.get()
    assert ([str(each) for each in group.castings.all()], group.mounts.count()) == (["Bo", "Al"], 1)
    assert page.url.endswith(group.sessions.get().get_absolute_url())


def test_light_or_dark_is_one_choice_for_the_chats_and_the_studio(open_page, ming):
    page = open_page(ming, color_scheme="light")
    page.locator("[data-toggle-theme]").dispatch_event("click")
    page.goto("/studio/")
    expect(page.locator("html")).to_contain_class("dark")
    page.get_by_text("Light", exact=True).dispatch_event("click")
    expect(page.locator("html")).to_contain_class("light")
    page.goto("/")
    expect(page.locator("html")).to_have_attribute("data-theme", "light")
