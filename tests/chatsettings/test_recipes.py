import pytest
from django import forms
from django.urls import reverse
from django.utils import translation

from chatsettings.core.documents import parse_setting
from chatsettings.core.linter import lint
from chatsettings.models import ChatSetting
from chatsettings.studio.gallery import cook
from chatsettings.studio.recipes import RECIPES
from tests.chatsettings.playing import Chat, field, setting
from tests.chatting import make_persona

BLANK = {"version": 1, "name": "New"}


def usual(slug):
    return {name: str(blank.initial or "") for name, blank in RECIPES[slug].base_fields.items()}


def cooked(slug, base=BLANK, **blanks):
    recipe = RECIPES[slug](usual(slug) | blanks)
    assert recipe.is_valid(), recipe.errors
    return cook(recipe, base)


def chat_with(slug, **blanks):
    return Chat(rulebook=cooked(slug, **blanks)[1])


@pytest.mark.parametrize("language", ["en", "zh-hans"])
@pytest.mark.parametrize("slug", RECIPES)
def test_a_recipe_is_sound_and_its_rehearsal_shows_something(slug, language):
    with translation.override(language):
        document, _book, performance = cooked(slug)
    assert not lint(parse_setting(document))
    steps = [step for played in performance.lines for step in played.result.get("rules", ())]
    assert steps or all(request["injections"] for request in performance.next_requests.values())
    assert not any("failures" in step for step in steps)


@pytest.mark.parametrize("odd", [r"a(b[+ $1 {{x}} \n 50%", "好感", "end", "{"])
@pytest.mark.parametrize("slug", RECIPES)
def test_a_blank_takes_any_text_as_plain_text(slug, odd):
    texts = [
        n for n, blank in RECIPES[slug].base_fields.items() if isinstance(blank, forms.CharField)
    ]
    blanks = {name: f"{odd}, other" if name == "phases" else odd for name in texts}
    assert not lint(parse_setting(cooked(slug, **blanks)[0]))


def test_the_meter_reads_marks_of_either_width_and_hides_them():
    chat = chat_with("meter", label="好感")
    assert chat.shown("Yes. [好感 +5]【好感：-2】") == "Yes."
    assert list(chat.values.values()) == [23]
    assert "23 of 100" in chat.injected()[0]


def test_the_event_happens_once_however_the_meter_moves():
    chat, told = chat_with("event", event="SECRET", threshold=25), []
    for change in ("+4", "+4", "+4", "-10", "+10"):
        chat.say(f"[Affection {change}]")
        told.append("SECRET" in chat.hears("And?"))
    assert told == [False, True, False, False, False]


def test_the_event_uses_a_meter_that_the_setting_has():
    base = setting(field("trust", 0, displayName="Trust"))
    document = cooked("event", base, label="trust")[0]
    assert [f["id"] for f in document["stateFieldDefinitions"]] == ["trust", "trust_reached_80"]


def test_phases_move_on_a_mark():
    chat = chat_with("phases")
    assert (chat.shown("Come. [Chapter: Allies]"), chat.values) == ("Come.", {"chapter": "Allies"})


def test_the_die_decides_by_the_number_that_it_shows():
    chat = chat_with("dice")
    rolls = [chat.shown("/roll", "Ming", random=random) for random in (0.49, 0.5)]
    assert rolls == ["🎲 10/20, failure", "🎲 11/20, success"]


def test_an_unclosed_thought_stays_private():
    views = chat_with("thoughts").say("Hi ((a)) there ((b")["views"]
    assert views["characters"] == {"Mira": "Hi ((a)) there ((b", "Oren": "Hi  there "}


def test_options_become_links_and_are_not_spoken():
    views = chat_with("options").say("So?\n>> Go on")["views"]
    assert "[Go on](rengeguan://chat/send?text=Go on)" in views["user"]
    assert views["speech"] == "So?\n"


def test_a_command_reaches_the_character_as_its_instruction():
    chat = chat_with("command", instruction="Sum up.")
    assert chat.say("/recap briefly", "Ming")["views"]["memory"] == "[Sum up.] briefly"
    assert chat.say("/recapture", "Ming")["views"]["memory"] == "/recapture"


def test_the_voice_skips_directions_and_keeps_emphasis():
    views = chat_with("voice").say("*bows* I am **Siobhan**（笑）")["views"]
    assert views["speech"] == " I am **Shiv-awn**"


def test_the_gallery_previews_every_recipe_without_saving(client, ming):
    client.force_login(ming)
    gallery = client.get(reverse("studio:recipes"))
    for slug in RECIPES:
        assert (address := reverse("studio:recipe", args=[slug])) in gallery.text
        assert "How it plays" in client.post(address, usual(slug)).text
    assert not ChatSetting.objects.owned_by(ming).exists()


def test_a_recipe_is_saved_with_its_test_and_mounted(client, ming):
    client.force_login(ming)
    persona = make_persona(ming)
    choices = {"host": persona.pk, "_save": ""}
    client.post(reverse("studio:recipe", args=["meter"]), usual("meter") | choices)
    row = persona.mounts.get().setting
    choices["setting"] = row.pk
    page = client.post(
        reverse("studio:recipe", args=["event"]), usual("event") | choices, follow=True
    )
    row = persona.mounts.get().setting
    assert (row.name, len(row.document["regexEntries"]), len(row.rehearsals)) == ("Affection", 2, 2)
    assert "no longer goes" not in page.text


def test_one_recipe_does_not_fail_the_test_of_another(client, ming):
    client.force_login(ming)
    row = ChatSetting.objects.create(owner=ming, document=setting())
    for slug in ("dice", "options", "clock"):
        choices = usual(slug) | {"setting": row.pk, "_save": ""}
        page = client.post(reverse("studio:recipe", args=[slug]), choices, follow=True)
        assert [str(message) for message in page.context["messages"]] == ["Saved."]


def test_the_gallery_remembers_where_the_creator_came_from(client, ming):
    client.force_login(ming)
    persona, address = make_persona(ming), reverse("studio:recipe", args=["dice"])
    gallery = client.get(reverse("studio:recipes"), {"host": persona.pk})
    assert f"{address}?host={persona.pk}" in gallery.text
    assert f'value="{persona.pk}" selected' in client.get(address, {"host": persona.pk}).text


def test_a_die_has_to_be_able_to_succeed():
    assert RECIPES["dice"](usual("dice") | {"sides": 6}).errors.keys() == {"target"}


def test_a_recipe_cannot_go_into_somebody_elses_work(client, ming, stranger):
    client.force_login(ming)
    shared = {"visibility": "public", "allow_reuse": True}
    theirs = ChatSetting.objects.create(owner=stranger, document=setting(), **shared)
    persona = make_persona(stranger, **shared)
    for choice in ({"setting": theirs.pk}, {"host": persona.pk}):
        page = client.post(
            reverse("studio:recipe", args=["dice"]), usual("dice") | choice | {"_save": ""}
        )
        assert page.context["destination"].errors
        assert persona.name not in page.text
    assert not ChatSetting.objects.owned_by(ming).exists()
