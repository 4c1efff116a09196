"""A running site inside the test process: Daphne, a dispatcher and a Celery worker.

def test_she_answers(talk, model):
    model.say("Evening.")
    chat = talk()
    chat.say("Hello")
    assert chat.texts == ["Hello", "Evening."]
"""

import asyncio
import threading
from functools import cache

import pytest
from celery import signals
from django.core.cache import cache as shared_cache

from tests.chatting import Chat, Tab, make_persona
from tests.waiting import wait_until


class Site:
    """One for the whole test process, since Twisted's reactor runs only once."""

    def __init__(self):
        from rpstudio import server

        self.tasks = set()
        signals.before_task_publish.connect(self._task_sent, weak=False)
        signals.task_postrun.connect(self._task_done, weak=False)
        server.start_worker()
        ready = threading.Event()
        web = server.WebServer("127.0.0.1", 0, signal_handlers=False, ready_callable=ready.set)
        threading.Thread(target=web.run, name="web", daemon=True).start()
        assert ready.wait(30)
        self.url = f"http://127.0.0.1:{web.listening_addresses[0][1]}"
        self.dispatcher = None

    def _task_sent(self, headers, **_):
        self.tasks.add(headers["id"])

    def _task_done(self, task_id, **_):
        self.tasks.discard(task_id)

    def _on_loop(self, work):
        from rpstudio.realtime import event_loop

        return asyncio.run_coroutine_threadsafe(work, event_loop()).result(30)

    def resume(self):
        """Run turns."""
        from sessions.turns.dispatcher import Dispatcher

        async def start():
            self.dispatcher = Dispatcher()
            self.dispatcher.start()

        self._on_loop(start())

    def pause(self):
        """Run no turns, as while the site is down."""
        if self.dispatcher:
            self._on_loop(self.dispatcher.stop())
            self.dispatcher = None

    def wait_for_jobs(self, timeout=30):
        """Until each turn that has begun, and each Celery task that was sent, is over."""
        wait_until(
            lambda: not (self.dispatcher and self.dispatcher.runs) and not self.tasks,
            "the end of background work",
            timeout=timeout,
        )


@pytest.fixture
def site(model, settings):
    from sessions import dice

    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, "127.0.0.1"]
    shared_cache.clear()
    dice.source.seed(1)
    running = _the_site()
    running.tasks.clear()
    running.resume()
    yield running
    running.pause()
    running.wait_for_jobs()


_the_site = cache(Site)


@pytest.fixture
def talk(site, ming):
    """Start a chat over the HTTP API: with a persona or a group, or with a new plain persona."""

    def start(subject=None, *, user=ming, scene=None, **persona):
        return Chat.start(site, user, subject or make_persona(user, **persona), scene)

    return start


@pytest.fixture
def socket(site):
    """`socket(chat)` opens that chat's socket as its user."""
    tabs = []

    def open_tab(chat, **options):
        tabs.append(Tab(chat, **options))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.close()
