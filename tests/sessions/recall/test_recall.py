import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from rpstudio.fulltext.core.terms import telling_terms
from sessions.models import Entry
from sessions.recall import passages
from sessions.recall.models import Shelf
from sessions.recall.passages import recall, recall_unasked
from sessions.recall.plugin import RECALLED
from sessions.recall.tasks import index_chat
from sessions.stage import Stage
from tests.chatting import make_group, make_persona, make_setting
from tests.sessions.context.stories import AT_ONCE, CHARACTER
from tests.sessions.recall.pasts import FILLER, give_past
from tests.sessions.speaking.company import troupe

KEY = "The cellar key is brass."
LONG_AGO = [FILLER * 3] * 200


def recalled(chat, model, text):
    chat.say(text)
    return model.asked("reply")[-1].last.partition(RECALLED)[2]


def asked_for(chat, query, seat=0):
    stage = Stage.load(chat.id)
    return recall(stage, stage.seats[seat], query, characters=1000)


@pytest.mark.parametrize(
    ("fact", "question"),
    [(KEY, "What are the cellar keys made of?"), ("我的猫叫团子。", "你还记得我的猫叫什么吗？")],
)
def test_what_has_left_the_prompt_comes_back_when_it_matters(talk, model, fact, question):
    chat = talk()
    give_past(chat.id, [fact, *LONG_AGO])
    assert recalled(chat, model, "More rain over the harbour.") == ""
    assert fact in recalled(chat, model, question)


def test_it_can_be_switched_off(talk, model):
    chat = talk(scene={"recall": {"enabled": False}})
    give_past(chat.id, [KEY, *LONG_AGO])
    assert recalled(chat, model, "The cellar key?") == ""


def test_five_hundred_matches_stay_within_the_budget(talk, model):
    chat = talk()
    give_past(chat.id, [f"{FILLER} Crate {n} holds amber." for n in range(500)] + [FILLER] * 400)
    text = recalled(chat, model, "Is there amber in crate 7?")
    assert "Crate 7 holds" in text
    assert len(RECALLED + text) <= 0.015 * 32_000 * 4
    assert "Is there amber" in model.asked("reply")[-1].text


def test_only_the_edited_wording_is_recalled(talk, model):
    chat = talk()
    told, *_ = give_past(chat.id, [KEY, *LONG_AGO])
    assert "brass" in recalled(chat, model, "The cellar key?")
    chat.do("patch", f"/messages/{told.pk}", {"text": "The cellar key is glass."})
    assert "glass" in recalled(chat, model, "The cellar key?")
    assert "brass" not in model.asked("reply")[-1].text
    chat.do("patch", f"/messages/{told.pk}", {"hidden": True})
    assert "glass" not in recalled(chat, model, "The cellar key?")


def test_each_character_recalls_its_own_view(talk, ming):
    whisper = {
        "search": r"\[(\w+):(.*?)\]",
        "replace": "{{if ReaderName == Match1}}$2{{end}}",
        "sourceType": "user",
        "targetChannels": ["character"],
    }
    cast = [make_persona(ming, name=name) for name in ("Isolde", "Bram")]
    chat = talk(make_group(ming, *cast, settings=[make_setting(ming, rules=[whisper])]))
    give_past(chat.id, [f"Good evening. [Bram:{KEY}]"])
    assert KEY in asked_for(chat, "cellar", seat=1)
    assert asked_for(chat, "cellar") == ""
    assert "brass" not in asked_for(chat, "evening")


def test_nothing_is_recalled_from_before_a_reset(talk):
    chat = talk()
    give_past(chat.id, [KEY])
    assert asked_for(chat, "cellar")
    chat.say("/reset")
    assert chat.session.entries.filter(kind=Entry.Kind.RESET).exists()
    give_past(chat.id, ["The cellar is damp."])
    text = asked_for(chat, "cellar")
    assert ("damp" in text, "brass" in text) == (True, False)


def test_a_turn_leaves_a_large_backlog_to_a_worker(talk, model, monkeypatch):
    monkeypatch.setattr(passages, "INDEXED_IN_A_TURN", 150)
    chat = talk()
    give_past(chat.id, [KEY, *LONG_AGO])
    assert recalled(chat, model, "The cellar key?") == ""
    assert KEY in recalled(chat, model, "The cellar key?")


def test_after_a_change_of_rules_the_old_index_stands_in_and_gives_nothing_away(talk, ming):
    setting = make_setting(ming, rules=[{"search": "amber", "replace": "resin"}])
    chat = talk(settings=[setting])
    give_past(chat.id, [KEY, FILLER, FILLER, "Mind the step. (The vault is jade.)", *LONG_AGO])
    index_chat(chat.id)
    setting.document["regexEntries"][0] |= {"search": r"\(.*\)", "replace": ""}
    setting.save()

    def unasked(words):
        stage = Stage.load(chat.id)
        weights = telling_terms(words)
        return recall_unasked(stage, stage.seats[0], weights, characters=700, before=100)

    assert (KEY in unasked("cellar key"), unasked("jade vault")) == (True, "")
    assert Shelf.objects.filter(revision__gte=0).count() == 1
    index_chat(chat.id)
    assert (KEY in unasked("cellar key"), unasked("jade vault")) == (True, "")
    assert Shelf.objects.filter(session=chat.id).count() == 1


def test_a_turn_makes_a_few_queries_and_no_writes(talk):
    chat = talk()
    give_past(chat.id, [KEY, *LONG_AGO])
    asked_for(chat, "cellar")
    chat.say("Hello")
    stage = Stage.load(chat.id)
    assert stage.book and stage.seats and stage.host  # noqa: PT018
    with CaptureQueriesContext(connection) as queries:
        weights = telling_terms("cellar key harbour")
        assert KEY in recall_unasked(stage, stage.seats[0], weights, characters=700, before=100)
    assert [query["sql"].lstrip("(").split()[0] for query in queries] == ["SELECT"] * 5


def test_what_this_very_turn_cuts_can_be_recalled(talk, model):
    chat = talk(source=CHARACTER, scene=AT_ONCE | {"context": {"standard": {"maxTokens": 8000}}})
    give_past(chat.id, [*[FILLER] * 100, KEY, *[FILLER] * 31])
    assert KEY in recalled(chat, model, "The cellar key?")
    assert model.asked("reply")[-1].text.count(KEY) == 1


def test_what_a_character_sat_out_is_recalled_and_its_pins_stay(talk, model, ming):
    chat = talk(troupe(ming, "Ada", "Bo", scene=AT_ONCE, speaker_mode="manual"))
    _, pin, *_ = give_past(chat.id, [KEY, "Mind the step.", *[FILLER] * 50, "A cellar, you say."])
    chat.do("patch", f"/messages/{pin.pk}", {"pinned": True})
    assert KEY in recalled(chat, model, "@Bo what of the cellar key?")
    prompt = model.asked("reply")[-1].text
    assert [prompt.count(text) for text in (KEY, "Mind the step.", "you say.")] == [1, 1, 1]
