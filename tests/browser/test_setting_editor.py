import json

import pytest
from django.utils.translation import gettext as _
from playwright.sync_api import expect

from chatsettings.core.guide import EXAMPLE
from chatsettings.models import ChatSetting
from tests.benchmarks.chat_settings import large_setting
from tests.chatsettings.playing import field, injection, rule, setting
from tests.chatting import make_persona

pytestmark = pytest.mark.browser

SETTINGS = "/studio/chatsettings/chatsetting"


class Editor:
    def __init__(self, page):
        self.page = page
        self.bench = page.locator("#bench")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).locator("visible=true").click()

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()

    @property
    def rows(self):
        return self.page.locator(".entry:visible")

    def add(self, tab, button, values):
        self.tab(tab)
        self.press(button)
        row = self.rows.nth(self.rows.count() - 1)
        for label, value in values.items():
            self.set(row, label, value)
        return row

    def set(self, row, label, value):
        control = row.get_by_label(label, exact=True).locator("visible=true")
        if control.evaluate("control => control.tagName") == "SELECT":
            control.select_option(label=value)
        else:
            control.fill(value)

    def say(self, speaker, text):
        self.bench.get_by_label(_("Speak as")).select_option(label=speaker)
        self.bench.get_by_label(_("A message to rehearse")).fill(text)
        self.press(_("Say it"))
        expect(self.bench.locator(".spoken").last).to_contain_text(text)

    def save(self):
        with self.page.expect_navigation():
            self.press(_("Save"))

    @property
    def document(self):
        return json.loads(self.page.locator("[name=document]").input_value())


@pytest.fixture
def edit(open_page, ming):
    def open_editor(document=None, **options):
        row = document and ChatSetting.objects.create(owner=ming, document=document)
        path = f"{row.pk}/change/" if row else "add/"
        return Editor(open_page(ming, f"{SETTINGS}/{path}", **options))

    return open_editor


def test_a_meter_and_an_event_are_made_with_forms_and_fire_once(edit, ming, talk, model):
    editor = edit()
    page = editor.page
    page.locator("[name=name]").fill("Warmth")
    editor.add("Fields", "Add a field", {"Label": "Affection", "Starts at": "70"})
    secret = {"Label": "Told", "Kind": "Switch", "In the chat": "Hidden from people"}
    editor.add("Fields", "Add a field", secret)

    typo = {
        "Title": "Smile",
        "Look for": "smiles",
        "Replace it with": "$0{{set afection=affection+10}}",
    }
    row = editor.add("Rules", "Add a rule", typo)
    expect(row.locator(".live-problems").last).to_contain_text("Did you mean affection?")
    editor.set(row, "Replace it with", "$0{{set affection=affection+10}}")
    latch = "{{if affection ＞= 80}}{{set told=true}}{{end}}"
    editor.add("Rules", "Add a rule", {"Title": "Latch", "Look for": "$", "Replace it with": latch})
    editor.press("Fix the full-width punctuation")
    event = {"Title": "Secret", "Tell the character": "{{when told}}Confess.{{end}}"}
    editor.add("Injections", "Add an injection", event)
    expect(page.locator("#problems")).to_be_empty()

    editor.say("Mira", "She smiles.")
    expect(editor.bench).to_contain_text("Affection: 70 → 80")
    expect(editor.bench.locator("[data-next]")).to_contain_text("Confess.")
    editor.bench.get_by_label("A name for this rehearsal").fill("First smile")
    editor.press("Keep as a test")
    expect(editor.bench.get_by_text("Passes")).to_be_visible()
    editor.save()
    expect(page.get_by_text("Passes")).to_be_visible()

    model.always("She smiles.")
    chat = talk(settings=[ChatSetting.objects.get(name="Warmth")])
    for text in ("One", "Two", "Three"):
        chat.say(text)
    told = ["Confess." in json.dumps(request.messages) for request in model.asked("reply")]
    assert told == [False, True, False]


def test_rows_and_source_follow_each_other_and_lose_nothing(edit):
    odd = rule("a", "b", title="Odd", origin={"id": 2**70}, minDepth="2")
    lore = injection("x", keys=["a, b"], title="Keyed")
    document = setting(odd, rule("c", "d", title="Plain"), lore, mine=[None])
    editor = edit(document, phone=True)
    editor.tab("Rules")
    editor.rows.first.get_by_role("button", name="Odd").tap()
    editor.set(editor.rows.first, "Replace it with", "new")
    editor.rows.first.get_by_role("switch").uncheck()
    editor.rows.first.get_by_label("Move down").tap()
    document["regexEntries"] = [
        document["regexEntries"][1],
        odd | {"replace": "new", "enabled": False},
    ]
    assert editor.document == document
    assert editor.page.evaluate("document.documentElement.scrollWidth") <= 390

    editor.tab("Source")
    source = editor.page.locator("[name=document]")
    source.fill("{")
    editor.tab("Rules")
    expect(editor.page.get_by_text("The source cannot be read").nth(1)).to_be_visible()
    editor.tab("Source")
    document["name"] = document["regexEntries"][0]["title"] = "Renamed"
    source.fill(f"```json\n{json.dumps(document)}\n```")
    editor.tab("Rules")
    expect(editor.rows.first).to_contain_text("Renamed")
    editor.save()
    assert ChatSetting.objects.get(name="Renamed").document == document


def test_a_problem_leads_to_its_place_and_typing_survives_a_reload(edit):
    editor = edit(setting(field("n", 1), rule("a", "b", title="Oak")))
    editor.tab("Rules")
    editor.rows.first.get_by_role("button", name="Oak").click()
    editor.set(editor.rows.first, "Look for", "[oak")
    editor.page.reload()
    editor.tab("Fields")
    editor.save()
    editor.page.locator("#problems").get_by_text("Oak: This bracket is never closed.").click()
    search = editor.rows.first.get_by_label("Look for")
    expect(search).to_be_focused()
    expect(search).to_have_value("[oak")

    search.fill(r"(\d+) oaks")
    editor.rows.first.get_by_text("Try the pattern").first.click()
    editor.rows.first.get_by_label("A message to try it on").first.fill("12 OAKS")
    expect(editor.rows.first.locator(".live-tester li")).to_contain_text("$1 12")


def test_a_thousand_injections_are_searched_edited_and_saved_whole(edit):
    document = large_setting()
    editor = edit(document)
    editor.tab("Injections")
    editor.page.get_by_role("searchbox").locator("visible=true").fill("isle777x")
    editor.rows.get_by_role("button", name="Place 777").click()
    editor.rows.get_by_text("Lorebook options").click()
    editor.set(editor.rows, "Lore keys", "owl, /ho{1,3}t/")
    editor.press("Paste JSON")
    editor.page.locator("#pasted").fill(json.dumps([injection("last", title="Pasted")]))
    editor.press("Add these")
    expect(editor.page.locator("#paste")).to_be_hidden()
    editor.save()
    document["promptInjectionEntries"][777]["keys"] = "owl, /ho{1,3}t/"
    document["promptInjectionEntries"].append(injection("last", title="Pasted"))
    assert ChatSetting.objects.get(name=document["name"]).document == document


def test_a_described_setting_is_seen_before_it_is_taken(open_page, ming, model):
    model.say(EXAMPLE)
    editor = Editor(open_page(ming, "/studio/"))
    editor.page.locator(".shelves").get_by_role("link", name="Describe it").click()
    editor.page.get_by_label("What should happen?").fill("He lends me money")
    editor.press("Draft it")
    expect(editor.page.locator("[data-proposal]")).to_contain_text("Debt: 0 → 60")
    assert editor.document == {"version": 1, "name": ""}
    editor.press("Use this")
    expect(editor.rows).to_have_count(2)
    editor.save()
    assert ChatSetting.objects.filter(name="Debts").exists()


def test_recipes_play_in_a_chat(open_page, ming, talk, model):
    persona = make_persona(ming)
    page = open_page(ming)
    for slug in ("meter", "dice", "options"):
        page.goto(f"{SETTINGS}/recipes/{slug}/")
        page.get_by_label("Mount it on").select_option(label=persona.name)
        page.get_by_role("button", name="Use this recipe").click()
        expect(page.get_by_text(f"It is mounted on {persona.name}.")).to_be_visible()
    model.say("Well done. [Affection +5]\n>> Rest & eat (100%)\n>> Go on", "Sit, then.")
    chat = talk(persona)
    page.goto(chat.url)
    page.locator("#box").fill("I jump. /roll")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Rest & eat (100%)").click()
    expect(page.locator("#messages .body").last).to_have_text("Sit, then.")
    assert "🎲" in chat.texts[0]
    assert "Affection" not in chat.texts[1]
    assert (chat.texts[2], chat.state) == ("Rest & eat (100%)", {"affection": 25})
