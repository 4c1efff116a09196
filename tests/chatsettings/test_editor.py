import json

import pytest
from django.urls import reverse

from chatsettings.models import ChatSetting
from tests.chatsettings.playing import Chat, field, injection, rule, setting
from tests.chatting import make_persona

PURSE = setting(field("coins", 20), rule(r"spend (\d+)", "paid{{set coins=coins-Match1}}"))
CAST = {"user": "Ming", "characters": ["Mira", "Oren"]}


@pytest.fixture
def studio(client, ming):
    client.force_login(ming)
    return client


def address(row=None):
    stem = "studio:chatsettings_chatsetting"
    return reverse(f"{stem}_change", args=[row.pk]) if row else reverse(f"{stem}_add")


def save(studio, document, row=None, **more):
    form = studio.get(address(row)).context["adminform"].form
    data = {
        "name": "Harbour",
        "document": document if isinstance(document, str) else json.dumps(document),
        "rehearsals": form["rehearsals"].value(),
        "based_on": form["based_on"].value(),
        "visibility": "private",
    }
    return studio.post(address(row), data | more, follow=True)


def ask(studio, tool, document=PURSE, **question):
    body = {"source": json.dumps(document), **question}
    return studio.post(reverse(f"studio:setting_{tool}"), body, "application/json").json()


def check(studio, syntax, text, **options):
    body = {"syntax": syntax, "text": text, "options": options}
    return studio.post(reverse("studio:check"), body, "application/json").json()


def test_saving_keeps_keys_that_nobody_knows(studio):
    document = setting(rule("a", "b", origin={"id": 2**70}), mine=[None, 1.5])
    save(studio, f"```json\n{json.dumps(document)}\n```")
    row = ChatSetting.objects.get(name="Harbour")
    assert row.document == document
    shown = studio.get(address(row)).context["adminform"].form["document"].value()
    assert json.loads(shown) == document
    assert list(json.loads(shown))[:2] == ["version", "name"]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        (json.dumps(setting(rule("[oak", "", title="Oak"))), "Oak: This bracket is never closed."),
        ('{"version": 1,\n}', "Remove the comma"),
    ],
)
def test_a_refused_save_changes_nothing_and_keeps_what_was_typed(studio, ming, typed, said):
    row = ChatSetting.objects.create(owner=ming, document=PURSE)
    page = save(studio, typed, row)
    assert said in page.text
    assert page.context["adminform"].form["document"].value() == typed
    assert ChatSetting.objects.get(pk=row.pk).document == PURSE


def test_an_export_is_the_document_that_was_saved(studio):
    document = setting(field("n", "7", type="number"), rule(r"\d", "\\n$0", mine=1), extra=[None])
    link = save(studio, document).context["exports"][0]
    assert json.loads(studio.get(link.url).getvalue()) == document


def test_history_shows_a_change_in_the_words_of_the_form(studio, ming):
    row = ChatSetting.objects.create(owner=ming, document=setting(rule("a", "b")))
    save(studio, setting(rule("a", "b", ["user", "speech"])), row)
    stem = "studio:chatsettings_chatsetting_revision"
    page = studio.get(reverse(stem, args=[row.pk, row.history.first().pk]))
    assert "What the voice says" in page.text


def test_the_tools_are_for_those_who_are_signed_in(client, db):
    for tool in ("check", "paste", "play", "describe"):
        assert client.post(reverse(f"studio:setting_{tool}")).status_code == 302


@pytest.mark.parametrize("body", [b"", b"[]", b'{"source": 1}', b'{"source": "\\ud800"}', b"\xff"])
def test_a_tool_refuses_what_it_cannot_read(studio, body):
    answer = studio.post(reverse("studio:setting_play"), body, "application/json")
    assert answer.status_code == 422


def test_the_check_gives_each_problem_its_place(studio):
    (problem,) = ask(studio, "check", setting(rule("a", "$2", title="Echo"), name=""))["problems"]
    assert problem["path"] == "regexEntries[0].replace"
    assert problem["message"] == f"Echo: {problem['advice']}"


def test_a_live_text_is_linted_within_its_entry(studio):
    document = setting(field("tide", "low", enumOptions=["low"]), rule("a", "{{set tide='ebb'}}"))
    within = {"document": document, "entries": "regexEntries", "key": "replace"}
    reading = check(studio, "template", "{{set tide='ebb'}}", place="rule", within=within)
    assert [(p["code"], p["start"]) for p in reading["problems"]] == [("value.not-an-option", 11)]


def test_the_pattern_tester_uses_the_options_of_its_rule(studio):
    document = setting(rule("^(a).", "", multiLine=True, dotAll=True))
    within = {"document": document, "entries": "regexEntries", "key": "search"}
    reading = check(studio, "pattern", "^(a).", sample="b\nA\n", within=within)
    assert reading["matches"] == [["A\n", "A"]]


def test_a_condition_is_checked_as_it_is_typed(studio):
    assert [p["start"] for p in check(studio, "condition", "fog & (rain")["problems"]] == [6]


@pytest.mark.parametrize("wrapping", ["%s", "```json\n%s\n```"])
def test_the_source_tab_underlines_the_value_at_fault(studio, wrapping):
    document = setting(rule("]}", "ok"), rule("[oak", ""), {"template": "untitled"})
    text = wrapping % json.dumps(document, indent=1)
    starts = [problem["start"] for problem in check(studio, "setting", text)["problems"]]
    assert starts == [text.index('"[oak"'), text.rindex("{")]


def test_a_pasted_list_is_merged_in_unless_it_is_broken(studio):
    pasted = {"version": 1, "promptInjectionEntries": [injection("{{coins}} left")]}
    answer = ask(studio, "paste", pasted=f"Here:\n```json\n{json.dumps(pasted)}\n```")
    assert json.loads(answer["source"]) == PURSE | pasted
    refused = ask(studio, "paste", pasted=json.dumps([rule("(", "", title="Half")]))
    assert [problem["message"][:5] for problem in refused["refused"]] == ["Half:"]


def test_the_bench_shows_each_reader_the_change_and_the_injections(studio):
    document = setting(
        *PURSE["stateFieldDefinitions"],
        *PURSE["regexEntries"],
        rule("<i>.*</i>", "{{if ReaderName == SenderName}}$0{{end}}", ["character"]),
        injection("{{when coins < 18}}Worry about money.{{end}}"),
    )
    steps = [{"say": "spend 3<i>ouch</i>", "by": "Mira"}]
    html = ask(studio, "play", document, rehearsal={**CAST, "steps": steps})["html"]
    assert "paid&lt;i&gt;ouch" in html
    assert "<i>" not in html
    assert ">spend 3<" in html
    assert "coins: 20 → 17" in html
    assert html.count("Worry about money.") == 2


def test_the_bench_shows_option_links_as_buttons(studio):
    document = setting(rule("- (.+)", "[$1](rengeguan://chat/send?text=$1)"))
    steps = [{"say": "- Tea & <b>cake</b>", "by": "Mira"}]
    html = ask(studio, "play", document, rehearsal={**CAST, "steps": steps})["html"]
    assert '<span class="option">Tea &amp; &lt;b&gt;cake&lt;/b&gt;</span>' in html


@pytest.mark.parametrize(("speaker", "is_told"), [("Ming", True), ("Oren", False)])
def test_the_bench_says_whose_message_a_rule_waits_for(studio, speaker, is_told):
    rehearsal = {**CAST, "steps": [{"say": "spend 3", "by": speaker}]}
    assert ("Say this as Mira" in ask(studio, "play", rehearsal=rehearsal)["html"]) is is_told


@pytest.mark.parametrize(
    ("entries", "fault"),
    [
        ([rule("3", "three")], "What Ming gets was “spend 3”, and is now “spend three”."),
        ([rule("3", "", ["character"])], "What Mira gets was “spend 3”, and is now “spend ”."),
        ([rule("3", "!", ["speech"])], "What the voice says was “spend 3”, and is now “spend !”."),
        ([rule("3", "3{{command stop}}")], "The round stops here was “off”, and is now “on”."),
        ([injection("x")], "What the character is told was “—”, and is now “Lore”."),
    ],
)
def test_a_failing_test_is_explained_in_the_editors_words(studio, entries, fault):
    rehearsal = {**CAST, "steps": [{"say": "spend 3", "by": "Mira"}]}
    recording = ask(studio, "play", setting(), rehearsal=rehearsal)["recording"]
    [outcome] = ask(studio, "play", setting(*entries), saved=[recording])["saved"]
    assert fault in outcome["faults"]


def test_each_field_has_a_button_that_changes_it(studio):
    tide = field("f3", "low", enumOptions=["low", 'so "high"'], displayName="潮汐")
    fields = (field("f1", 1), field("f2", False), tide, field("f4", "text"))
    within = {"document": setting(*fields, rule("a", "")), "entries": "regexEntries"}
    reading = check(studio, "template", "", place="rule", within=within | {"key": "replace"})
    assert (reading["words"]["f3"], reading["tags"][2][0]) == ("潮汐", "Set 潮汐")
    chat = Chat(*fields, rule("a", "".join(tag[1] for tag in reading["tags"][:4])))
    assert chat.say("a")["state"] == {"f1": 2, "f2": True, "f3": 'so "high"', "f4": "f4"}


def test_a_setting_is_mounted_as_it_is_saved_and_only_on_ones_own(studio, ming, stranger):
    theirs = make_persona(stranger, visibility="public", allow_reuse=True)
    save(studio, PURSE, host=theirs.pk)
    assert not ChatSetting.objects.filter(name="Harbour").exists()
    own = make_persona(ming)
    assert "It is mounted on Isolde." in save(studio, PURSE, host=own.pk).text
    assert own.mounts.get().setting.name == "Harbour"


def test_the_bench_says_why_a_change_failed(studio):
    document = setting(field("n", 1), rule("a", "{{set n=n/0}}", title="Split"))
    steps = [{"say": "a", "by": "Mira"}, {"set": {"n": "many"}}]
    html = ask(studio, "play", document, rehearsal={**CAST, "steps": steps})["html"]
    assert "Split: A number cannot be divided by zero." in html
    assert "is not a number" in html


def test_a_rehearsal_that_takes_too_long_is_refused(studio, monkeypatch):
    monkeypatch.setattr("chatsettings.core.limits.REHEARSAL_SECONDS", 0)
    assert ask(studio, "play")["refused"][0]["code"] == "rehearsal.too-slow"


def test_a_saved_rehearsal_runs_on_each_save(studio):
    rehearsal = {**CAST, "name": "Shopping", "steps": [{"say": "spend 3", "by": "Mira"}]}
    recording = ask(studio, "play", rehearsal=rehearsal)["recording"]
    page = save(studio, PURSE, rehearsals=json.dumps([recording]))
    assert "no longer goes" not in page.text

    richer = PURSE | {"stateFieldDefinitions": [field("coins", 30), field("new", 1)]}
    assert ask(studio, "play", richer, saved=[recording])["saved"] == [
        {"name": "Shopping", "faults": ["coins was “17”, and is now “27”."]}
    ]
    page = save(studio, richer, ChatSetting.objects.get(name="Harbour"))
    assert "“Shopping” no longer goes as it did. coins was “17”" in page.text


def test_rehearsals_that_cannot_be_read_are_not_saved(studio):
    save(studio, PURSE, rehearsals='[{"steps": 3}]')
    assert not ChatSetting.objects.filter(name="Harbour").exists()
