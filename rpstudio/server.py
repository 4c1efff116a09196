"""The three things that a site runs: the web server with its dispatcher, a worker, and Beat."""

import asyncio
from collections.abc import Callable
from threading import Thread
from typing import Any

from celery.beat import EmbeddedService
from daphne.endpoints import build_endpoint_description_strings
from daphne.server import Server, twisted_loop
from twisted.internet import reactor
from twisted.internet.defer import Deferred

from rpstudio import realtime
from rpstudio.asgi import application
from rpstudio.celery import app
from sessions.turns.dispatcher import Dispatcher

#: How long a server that is stopping lets its replies finish. The rest are written again.
GRACE_SECONDS = 5
WORKER_THREADS = 4


class WebServer(Server):
    def __init__(self, host: str, port: int, **options: Any) -> None:
        super().__init__(application, build_endpoint_description_strings(host, port), **options)
        realtime.use_loop(twisted_loop)

    def listen_error(self, failure: Any) -> None:
        # Daphne would only log it, and exit as if all were well.
        self.failure = failure.value.socketError
        self.stop()

    def run(self) -> None:
        self.failure: OSError | None = None
        super().run()
        if self.failure:
            raise self.failure


def run_web(host: str, port: int, on_ready: Callable[[int], None], **options: Any) -> None:
    """Serve until a signal says to stop. `on_ready` gets the port. `options` are Daphne's."""
    dispatcher = Dispatcher()

    def ready() -> None:
        twisted_loop.call_soon(dispatcher.start)
        on_ready(server.listening_addresses[0][1])

    def finish_turns() -> Deferred[None]:
        return Deferred.fromFuture(asyncio.ensure_future(dispatcher.stop(GRACE_SECONDS)))

    server = WebServer(host, port, ready_callable=ready, **options)
    reactor.addSystemEventTrigger("before", "shutdown", finish_turns)  # type: ignore[attr-defined]
    server.run()


def start_worker() -> None:
    """A Celery worker on threads of this process. Jobs keep their state in the database."""
    worker = app.WorkController(  # type: ignore[attr-defined]
        pool_cls="threads",
        concurrency=WORKER_THREADS,
        # The memory transport hands over no more tasks for two seconds once a limit is reached.
        prefetch_multiplier=0,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
        use_eventloop=False,
    )
    Thread(target=worker.start, name="worker", daemon=True).start()


def start_beat() -> None:
    EmbeddedService(app, thread=True, scheduler_cls=app.conf.beat_scheduler).start()
