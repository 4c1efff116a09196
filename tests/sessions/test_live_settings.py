"""The chat-settings language in a running chat: what the rehearsal stage cannot show."""

import re
from zoneinfo import ZoneInfo

import pytest

from tests.chatsettings.playing import field, rule
from tests.chatting import make_setting
from tests.sessions.speaking.company import troupe

LIFELIKE = "---\nname: Isolde\n---\nYou keep a lighthouse."
QUICK = {"privateAfterthought": False}


@pytest.mark.parametrize("source", ["You keep a lighthouse.", LIFELIKE])
@pytest.mark.parametrize(
    ("aside", "shown", "stored"),
    [
        (rule("^psst$", "", ["character"], "user"), ["psst"], ["psst"]),
        (rule("^psst$", "", ["user", "character", "system"], "user"), [], ["psst"]),
        (rule("^psst$", "$0{{command stop}}", by="user"), ["psst"], ["psst"]),
        (rule("^psst$", "{{command delete}}", by="user"), [], []),
    ],
    ids=["unheard", "empty for all", "stop", "delete"],
)
def test_a_message_that_gets_no_reply(talk, model, ming, source, aside, shown, stored):
    chat = talk(source=source, settings=[make_setting(ming, rules=[aside])], scene=QUICK)
    chat.say("psst")
    assert (chat.texts, model.asked("reply")) == (shown, [])
    assert [entry.text for entry in chat.session.entries.messages()] == stored


@pytest.mark.parametrize(
    ("commands", "left"),
    [("{{command stop}}", ["cut"]), ("{{command stop}}{{command delete}}", [])],
)
def test_stop_drops_the_bubbles_after_it(talk, model, ming, commands, left):
    setting = make_setting(ming, rules=[rule("^cut$", f"$0{commands}")])
    model.say("<message>one</message><message>cut</message><message>three</message>")
    chat = talk(source=LIFELIKE, settings=[setting], scene=QUICK)
    chat.say("Hello")
    assert chat.texts == ["Hello", "one", *left]


def test_when_in_a_persona_prompt_waits_for_a_request_that_succeeds(talk, model, ming):
    setting = make_setting(ming, fields=[field("coins", 9)])
    chat = talk(source="Trade.{{when coins < 3}} Pity them.{{end}}", settings=[setting])
    chat.call("patch", "/state", {"values": {"coins": 1}})
    model.fail(400)
    model.always("Yes.")
    for text in ("One", "Two", "Three"):
        chat.say(text)
    assert ["Pity them." in asked.text for asked in model.asked("reply")] == [True, True, False]


def test_names_and_dates_are_the_persons_own(talk, model, ming):
    ming.time_zone, ming.language = "Pacific/Kiritimati", "zh-hans"
    ming.save()
    stamp = rule("$", " <{{SenderName}} {{MessageDate}} {{ReaderName}}>", ["character"], "user")
    told = {"template": "<{{User}} {{Target}} {{ReaderName}} {{Language}} {{HasKnowledge}}>"}
    model.say("Yes.")
    chat = talk(settings=[make_setting(ming, rules=[stamp], injections=[told])])
    chat.say("Hello")
    sent = chat.session.entries.messages().order_by("seq")[0].created_at
    day = sent.astimezone(ZoneInfo(ming.time_zone)).date()
    assert f"Hello <ming {day} Isolde>" in model.asked("reply")[0].text
    assert "<ming Isolde Isolde 简体中文 false>" in model.asked("reply")[0].text


def test_a_message_keeps_its_random_number_and_each_request_draws_anew(talk, model, ming):
    rules = [rule("$", " said={{Random}}", ["user", "character"], "user")]
    setting = make_setting(ming, rules=rules, injections=[{"template": "asked={{Random}}"}])
    model.always("Yes.")
    chat = talk(settings=[setting])
    chat.say("Hello")
    chat.regenerate()
    first, second = (dict(re.findall(r"(\w+)=([\d.]+)", r.text)) for r in model.asked("reply"))
    assert chat.texts[0] == f"Hello said={first['said']}" == f"Hello said={second['said']}"
    assert first["asked"] != second["asked"]


def test_the_voice_reads_its_own_channel(talk, ming):
    spoken = rule(r"\*.*?\*", "{{ReaderName}}", ["speech"])
    chat = talk(settings=[make_setting(ming, rules=[spoken])], greetings=["*bows* Evening."])
    [message] = chat.messages
    assert chat.call("get", f"/messages/{message['id']}/speech")["text"] == "Speech Evening."
    assert message["text"] == "*bows* Evening."


def test_the_directors_change_is_pending_and_injections_pass_it_by(talk, model, ming):
    told = {"template": "Lore for {{ReaderName}}.{{when alarm > 0}} Bells!{{end}}"}
    narrated = rule("lamp", "beacon", ["character"], "system")
    setting = make_setting(ming, fields=[field("alarm", 0)], rules=[narrated], injections=[told])
    cue = {"speakers": ["Ada", "Bo"], "narration": "The lamp fails.", "state": {"alarm": 1}}
    model.say(cue, purpose="director")
    model.always("Who?", purpose="reply")
    options = {"speaker_mode": "director", "director_edits_state": True, "settings": [setting]}
    talk(troupe(ming, "Ada", "Bo", **options)).say("I open the door")
    ada, bo = (asked.text for asked in model.asked("reply"))
    assert "Lore for Ada. Bells!" in ada
    assert ("Lore for Bo." in bo, "Bells!" in bo, "The beacon fails." in bo) == (True, False, True)
    assert not any("Lore for" in asked.text for asked in model.asked("director"))
