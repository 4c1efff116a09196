"""What a chat asks of the database, counted and never timed."""

import gc
from collections import Counter
from uuid import uuid4

import pytest
from django.db import connection
from django.db.backends.utils import CursorWrapper
from websockets.exceptions import ConnectionClosed

from characters.models import Persona
from rpstudio.accounts.models import User
from sessions import loading
from sessions.models import Session
from sessions.recall.tasks import index_chat
from sessions.stage import Stage
from sessions.turns import leases
from sessions.turns.play import Play
from tests.chatting import fill_history, make_persona, make_setting
from tests.sessions.context.stories import AT_ONCE, CHARACTER, SCENES, Actor, every_engine
from tests.waiting import wait_until

FILLER = "The tide came in over the flats, and the gulls went up. " * 5


@pytest.fixture
def spent(monkeypatch):
    """Counts the queries of every thread and, on SQLite, the steps that it takes to answer them."""
    counts, execute = Counter(), CursorWrapper._execute

    def counted(cursor, sql, *arguments):
        counts["queries"] += sql.split()[0] in ("SELECT", "INSERT", "UPDATE", "DELETE")
        if cursor.db.vendor == "sqlite":
            cursor.db.connection.set_progress_handler(lambda: counts.update(steps=10), 10)
        return execute(cursor, sql, *arguments)

    monkeypatch.setattr(CursorWrapper, "_execute", counted)
    return counts


@pytest.fixture
def no_polling(monkeypatch):
    """A turn then runs only if it is handed over, and no background query is counted."""
    monkeypatch.setattr(leases, "_coming", lambda before: [])
    monkeypatch.setattr(leases, "renew", set)


def send(chat, tab, text="Hello"):
    tab.send(type="send", text=text, client_id=uuid4().hex)
    tab.until("sent")
    tab.until("changes", lambda frame: not frame["chat"]["busy"])
    chat.site.wait_for_jobs()


def test_few_queries_stand_between_send_and_the_model(talk, model, ming, spent, no_polling):
    chat = talk(settings=[make_setting(ming, rules=[{"search": "tide", "replace": "sea"}])])
    chat.say("Hello")
    seen = []
    model.say(lambda request: seen.append(spent["queries"]) or "Evening.")
    spent.clear()
    chat.send("Hello")
    wait_until(lambda: seen)
    assert seen[0] <= 24


@pytest.mark.skipif(connection.vendor != "sqlite", reason="SQLite counts its own steps")
def test_nothing_done_at_the_end_of_a_chat_reads_more_as_it_grows(talk, socket, ming, spent):
    persona = make_persona(ming)

    def steps_at(length):
        chat = talk(persona)
        fill_history(chat.id, [FILLER] * length)
        index_chat(chat.id)
        tab, steps = socket(chat), {}
        for _ in range(2):
            send(chat, tab)

        def count(name, method, path, body=None):
            spent.clear()
            answer = chat.call(method, path, body)
            if name in ("send", "regenerate"):
                tab.until("changes", lambda frame: frame.get("items") and not frame["chat"]["busy"])
            chat.site.wait_for_jobs()
            steps[name] = spent["steps"]
            return answer

        sent = count("send", "post", "/messages", {"text": "Any gulls?"})["id"]
        count("regenerate", "post", "/regenerate", {})
        count("page", "get", "/page")
        count("pin", "patch", f"/messages/{sent}", {"pinned": True})
        count("edit", "patch", f"/messages/{sent}", {"text": "Any terns?"})
        count("rewind", "post", f"/messages/{sent}/rewind")
        count("delete", "delete", f"/messages/{sent}")
        return steps

    short, long = steps_at(600), steps_at(6000)
    # To look at each further message once would take more steps than this.
    assert {name: steps for name, steps in long.items() if steps > short[name] + 15_000} == {}


def test_a_rooms_pages_share_one_loading_and_each_gets_its_own_view(
    talk, socket, ming, monkeypatch
):
    whisper = {"search": "psst", "replace": "for {{ReaderName}}", "targetChannels": ["user"]}
    chat = talk(settings=[make_setting(ming, rules=[whisper])], greetings=["psst"])
    Session.objects.update(is_room=True)
    guests = [User.objects.create_user(f"guest{number}") for number in range(8)]
    for guest in guests:
        chat.session.members.create(user=guest)
    *staying, removed = [socket(chat.as_user(guest)) for guest in guests]
    chat.session.members.filter(user=guests[-1]).delete()
    loads, load = [], loading.members
    monkeypatch.setattr(loading, "members", lambda of: loads.append(of) or load(of))

    chat.call("patch", f"/messages/{chat.messages[0]['id']}", {"text": "psst!"})
    for guest, tab in zip(guests, staying, strict=False):
        tab.until("changes")
        assert tab.shown[0] == f"<p>for {guest.username}!</p>"
    with pytest.raises(ConnectionClosed, match="4404"):
        removed.until("changes")
    assert len(loads) == 3  # Two requests, and the pages.


@every_engine
def test_a_finished_turn_leaves_nothing_for_the_garbage_collector(talk, socket, model, engine):
    """Under load a full collection stops every reply, so memory must not depend on one."""
    Actor(model, engine)
    chat = talk(source=CHARACTER, scene=AT_ONCE | SCENES[engine])
    tab = socket(chat)
    send(chat, tab)
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        for _ in range(2):
            send(chat, tab)
        gc.collect()
        left = {type(each) for each in gc.garbage}
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert chat.messages[-1]["source"] == "character"
    assert not left & {Play, Stage, Persona, Session}
