"""Reading a long chat a page at a time."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.chatting import fill_history, make_setting


def numbers(page):
    return [int(item["html"][3:-4]) for item in page["items"]]


def test_pages_join_up_in_both_directions(talk):
    chat = talk()
    fill_history(chat.id, map(str, range(70)))
    newest = chat.call("get", "/page")
    assert (numbers(newest), newest["older"], newest["newer"]) == (list(range(40, 70)), True, False)

    middle = chat.call("get", "/page", {"before": newest["items"][0]["seq"]})
    oldest = chat.call("get", "/page", {"before": middle["items"][0]["seq"]})
    assert (numbers(oldest) + numbers(middle), oldest["older"]) == (list(range(40)), False)
    again = chat.call("get", "/page", {"after": middle["items"][-1]["seq"]})
    assert (numbers(again), again["newer"]) == (numbers(newest), False)


def test_messages_that_are_empty_for_the_reader_take_no_room(talk, ming):
    chat = talk(settings=[make_setting(ming, rules=[{"search": r"\d+", "replace": " "}])])
    fill_history(chat.id, map(str, range(200)))
    assert numbers(chat.call("get", "/page")) == list(range(140, 200, 2))
    found = chat.call("get", "/messages", {"limit": 3})["items"]
    assert [each["text"] for each in found] == ["194", "196", "198"]


def test_a_list_needs_no_limit(talk):
    chat = talk()
    fill_history(chat.id, map(str, range(70)))
    assert len(chat.call("get", "/messages")["items"]) == 50
    assert [each["id"] for each in chat.client.get("/api/sessions").json()] == [chat.id]
    assert [each["name"] for each in chat.client.get("/api/personas").json()] == ["Isolde"]


def test_a_chat_opens_with_as_many_queries_at_any_length(talk, ming, client):
    client.force_login(ming)

    def queries_at(length):
        chat = talk()
        fill_history(chat.id, map(str, range(length)))
        client.get(chat.url)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(chat.url).status_code == 200
        return len(queries)

    assert queries_at(2) == queries_at(500) <= 20
