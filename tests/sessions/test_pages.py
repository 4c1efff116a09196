"""What the server draws of the chat page and the lists of chats."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sessions.display.markup import to_html
from sessions.starting import start_session
from sessions.templatetags.chats import ago
from tests.chatting import fill_history, make_group, make_persona


@pytest.fixture
def client(client, ming):
    client.force_login(ming)
    return client


@pytest.mark.parametrize("part", ["", "opening/"])
def test_fetching_a_chat_neither_reads_nor_wakes_it(client, ming, part):
    session = start_session(ming, make_persona(ming)).session
    fill_history(session.pk, ["One", "Two"])
    with CaptureQueriesContext(connection) as queries:
        assert b"Two" in client.get(session.get_absolute_url() + part).content
    assert [each["sql"] for each in queries if each["sql"].startswith(("UPDATE", "INSERT"))] == []


@pytest.mark.parametrize("part", ["", "opening/"])
def test_opening_costs_the_same_however_many_messages_and_chats(client, ming, part):
    def queries_to_open(messages):
        session = start_session(ming, make_persona(ming)).session
        fill_history(session.pk, ["Hello"] * messages)
        client.get(session.get_absolute_url() + part)
        with CaptureQueriesContext(connection) as queries:
            client.get(session.get_absolute_url() + part)
        return len(queries)

    assert queries_to_open(2) == queries_to_open(200)


def test_a_character_s_page_lists_only_my_own_chats_with_them(client, ming, stranger):
    isolde = make_persona(ming, visibility="public")
    inn = make_group(ming, isolde)
    alone, together = (start_session(ming, each).session for each in (isolde, inn))
    start_session(ming, make_persona(ming, name="Bram"))
    start_session(stranger, isolde)
    assert list(client.get(isolde.get_absolute_url()).context["chats"]) == [alone]
    assert list(client.get(inn.get_absolute_url()).context["chats"]) == [together]


def test_a_chat_whose_character_is_gone_says_so(client, ming):
    isolde = make_persona(ming)
    address = start_session(ming, isolde).session.get_absolute_url()
    assert b"No character can answer" not in client.get(address).content
    isolde.delete()
    assert b"No character can answer" in client.get(address).content


@pytest.mark.parametrize(("minutes", "words"), [(0.5, "Just now"), (200, "3\xa0hours ago")])
def test_how_long_ago(minutes, words):
    assert ago(timezone.now() - timedelta(minutes=minutes)) == words


@settings(max_examples=400)
@given(
    st.text("a好1 .!#-+=|:\"'()<>&*_`~[]\\\xa0\u3000\t\ufeff", min_size=1, max_size=6),
    st.booleans(),
)
@example("Good evening, 小满!", True)
def test_a_line_reads_the_same_with_the_parser_as_without(line, has_html):
    # A line that ends in a break always goes to the parser.
    assert to_html(line, has_html=has_html) == to_html(f"{line}\n", has_html=has_html)


def test_only_its_creator_is_led_from_a_chat_to_the_editor(client, ming, stranger):
    for owner in (ming, stranger):
        persona = make_persona(owner, visibility="public")
        page = client.get(start_session(ming, persona).session.get_absolute_url()).text
        assert (persona.editor_url in page) == (owner == ming)
