from random import Random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from sessions.recall import indexing, pages
from sessions.recall.models import IndexedMessage, Shelf
from sessions.recall.tasks import sweep_shelves
from tests.chatting import make_setting
from tests.sessions.recall.pasts import FILLER, give_past

SECRET = {"search": r"\[\[.*?\]\]", "replace": "", "targetChannels": ["user"]}


def found(chat, query, **more):
    return [item["text"] for item in chat.call("get", "/search", {"q": query, **more})["items"]]


def test_the_best_match_comes_first_and_then_its_neighbours(talk):
    chat = talk()
    past = ["Where did you hide the keys?", "Under the mat.", "灯塔的钥匙是黄铜的。"]
    give_past(chat.id, [*[FILLER] * 9, past[0], past[1], *[FILLER] * 300, past[2]])
    assert found(chat, "hiding a key") == [past[0], past[1], FILLER]
    assert found(chat, "黄铜钥匙", limit=1) == [past[2]]
    assert len(found(chat, "gulls", limit=200)) == 200


@pytest.mark.parametrize("query", ["", " ", '"', "a' OR \\ NEAR(", "*", "\0", "%s {x}", "x" * 999])
def test_any_query_is_only_words(talk, query):
    chat = talk()
    give_past(chat.id, ["Hello there."])
    assert found(chat, query) == []


def test_it_follows_edits_deletions_variants_and_rewinds(talk, model):
    chat = talk()
    model.say("A fine bridge.", "The bridge burns.", "The bridge stands.")
    first = chat.say("The key is brass.")
    second = chat.say("Go on.")
    assert found(chat, "burns")[0] == "The bridge burns."

    chat.regenerate()
    assert (found(chat, "burns"), found(chat, "stands")[0]) == ([], "The bridge stands.")
    chat.do("put", "/variant", {"index": 0})
    assert (found(chat, "burns")[0], found(chat, "stands")) == ("The bridge burns.", [])

    chat.do("patch", f"/messages/{first}", {"text": "The key is glass."})
    assert not IndexedMessage.objects.filter(terms__contains="brass").exists()
    assert (found(chat, "brass"), found(chat, "glass")[0]) == ([], "The key is glass.")

    chat.do("delete", f"/messages/{first}")
    chat.do("post", f"/messages/{second}/rewind")
    assert found(chat, "glass") == found(chat, "burns") == []


def test_after_any_changes_it_finds_exactly_what_is_shown(talk, model, monkeypatch):
    monkeypatch.setattr(indexing, "BATCH", 3)
    dice, words, chat = Random(4), ["anchor", "buoy", "cleat"], talk()
    model.always(lambda request: dice.choice(words))
    give_past(chat.id, dice.choices(words, k=20))
    for _ in range(15):
        message = f"/messages/{dice.choice(chat.messages[-8:])['id']}"
        dice.choice(
            [
                lambda at: chat.say(dice.choice(words)),
                lambda at: chat.do("patch", at, {"text": dice.choice(words)}),
                lambda at: chat.do("delete", at),
                lambda at: chat.do("post", f"{at}/rewind"),
            ]
        )(message)
        word = dice.choice(words)
        assert found(chat, word).count(word) == chat.texts.count(word)


def test_text_hidden_from_a_person_cannot_be_probed_for(talk, ming):
    chat = talk()
    give_past(chat.id, ["Who did it?", "Nobody knows. [[the butler]]"])
    assert found(chat, "butler")
    setting = make_setting(ming, rules=[SECRET])
    chat.session.seats.get().persona.mounts.create(setting=setting)
    assert found(chat, "butler") == []
    assert found(chat, "nobody")[0].strip() == "Nobody knows."

    setting.document["regexEntries"][0]["replace"] = "someone"
    setting.save()
    assert found(chat, "someone")[0] == "Nobody knows. someone"
    sweep_shelves()
    assert Shelf.objects.exclude(view="").count() == 1


def test_nor_can_text_that_is_hidden_only_while_it_is_new(talk, ming):
    chat = talk(settings=[make_setting(ming, rules=[SECRET | {"maxDepth": 1}])])
    give_past(chat.id, ["Who did it?", "Nobody knows. [[the butler]]"])
    assert found(chat, "butler") == []
    give_past(chat.id, ["Well?", "Well."])
    assert "butler" in found(chat, "butler")[0]


def test_a_chat_is_searched_by_its_members_alone(talk, stranger, client):
    mine, theirs = talk(), talk(user=stranger)
    give_past(mine.id, ["The key is brass."])
    assert found(mine, "brass")
    assert found(theirs, "brass") == []
    mine.as_user(stranger).call("get", "/search", {"q": "brass"}, status=404)
    client.force_login(stranger)
    assert client.get(reverse("recall:chat", args=[mine.id])).status_code == 404
    assert "<mark>" not in client.get(reverse("recall:all"), {"q": "brass"}).text
    mine.call("delete")
    sweep_shelves()
    assert not IndexedMessage.objects.exists()


def test_the_pages_mark_matches_and_go_on_to_older_chats(talk, ming, client, monkeypatch):
    older, newer = talk(), talk()
    told, _ = give_past(older.id, ["One **brass** key.", "Quite."])
    give_past(newer.id, [f"`<b>` Brass number {n}" for n in range(60)])
    client.force_login(ming)
    monkeypatch.setattr(pages, "CHATS_A_PAGE", 1)

    page = client.get(reverse("recall:all"), {"q": "brass"}).text
    assert (page.count("<mark>Brass</mark>"), "<b>" in page, "start=1" in page) == (3, False, True)
    page = client.get(reverse("recall:all"), {"q": "brass", "start": 1}).text
    assert "One <mark>brass</mark> key." in page
    assert (f"{older.id}/?at={told.seq}" in page, "Quite" in page) == (True, False)
    page = client.get(reverse("recall:chat", args=[newer.id]), {"q": "brass", "start": 50}).text
    assert page.count("<mark>") == 10


def test_a_short_chat_is_never_indexed_and_a_long_branch_is_indexed_in_the_background(talk):
    chat = talk()
    chat.say("Hello")
    assert not Shelf.objects.exists()
    *_, last = give_past(chat.id, ["Tick."] * 300)
    with CaptureQueriesContext(connection) as queries:
        branch = chat.do("post", f"/messages/{last.pk}/branch")
    assert not any("recall_" in query["sql"] for query in queries)
    assert IndexedMessage.objects.filter(shelf__session=branch["id"]).count() == 302
