"""The three things that a site runs: the web server with its dispatcher, a worker, and Beat."""

import asyncio
import gc
import sys
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context
from threading import Thread
from typing import Any

from celery.beat import EmbeddedService
from daphne import http_protocol
from daphne.endpoints import build_endpoint_description_strings
from daphne.server import Server, twisted_loop
from daphne.ws_protocol import WebSocketProtocol
from twisted.internet.defer import Deferred

from rpstudio import realtime
from rpstudio.asgi import application
from rpstudio.bodies import BoundedRequest, reading_bodies
from rpstudio.celery import app
from rpstudio.llm import transport
from sessions.turns.dispatcher import Dispatcher

#: How long a server that is stopping lets its replies finish. The rest are written again.
GRACE_SECONDS = 5
WORKER_THREADS = 4


class WebServer(Server):
    def __init__(self, host: str, port: int, **options: Any) -> None:
        endpoints = build_endpoint_description_strings(host, port)
        super().__init__(reading_bodies(application), endpoints, **options)
        http_protocol.WebRequest = BoundedRequest  # Daphne has no option for it.
        realtime.use_loop(twisted_loop)
        self.dispatcher = Dispatcher()
        self._ports: list[Any] = []
        self._is_stopping = False
        self.failure: OSError | None = None

    def listen_success(self, port: Any) -> None:
        super().listen_success(port)
        self._ports.append(port)

    def listen_error(self, failure: Any) -> None:
        # Daphne would only log it, and exit as if all were well.
        self.failure = failure.value.socketError
        self.stop()

    def run(self) -> None:
        super().run()
        if self.failure:
            raise self.failure

    def create_application(self, protocol: Any, scope: dict[str, Any]) -> Any:
        if scope["type"] == "http":
            scope["body"] = protocol.body
            if self._is_stopping:
                # A proxy keeps its connections open. This makes it send its next request elsewhere.
                protocol.channel.persistent = False
                protocol.setHeader(b"connection", b"close")
        return super().create_application(protocol, scope)

    def kill_all_applications(self) -> Deferred[None]:
        return Deferred.fromFuture(asyncio.ensure_future(self._wind_down()))

    async def _wind_down(self) -> None:
        """Daphne would cut requests off and keep taking new ones, whose threads then never end."""
        self._is_stopping = True
        for port in self._ports:
            port.stopListening()
        await self.dispatcher.stop(GRACE_SECONDS)
        for socket in self._applications(WebSocketProtocol):
            socket.serverClose()
        with suppress(TimeoutError):
            async with asyncio.timeout(GRACE_SECONDS):
                while running := self._applications().values():
                    await asyncio.wait(running)
        await super().kill_all_applications().asFuture(twisted_loop)

    def _applications(self, kind: type = object) -> dict[Any, asyncio.Task[None]]:
        tasks = {key: each.get("application_instance") for key, each in self.connections.items()}
        return {
            protocol: task
            for protocol, task in tasks.items()
            if isinstance(protocol, kind) and task and not task.done()
        }


def run_web(host: str, port: int, on_ready: Callable[[int], None], **options: Any) -> None:
    """Serve until a signal says to stop. `on_ready` gets the port. `options` are Daphne's."""

    def ready() -> None:
        twisted_loop.call_soon(server.dispatcher.start)
        twisted_loop.call_soon(transport.warm_up)
        # What is loaded by now stays for good, so collections need not look through it.
        gc.freeze()
        # A full collection stops every reply while it walks each open socket's objects. Turns
        # leave it nothing to find, so under load it can be minutes apart.
        gc.set_threshold(700, 10, 500)
        # A reply gives up the interpreter at every query, and waits this long behind busy threads.
        sys.setswitchinterval(0.001)
        on_ready(server.listening_addresses[0][1])

    server = WebServer(host, port, ready_callable=ready, **options)
    # Loading the URLs left dozens of context variables, which each hop to a thread would copy.
    Context().run(server.run)


def start_worker() -> None:
    """A Celery worker on threads of this process. Jobs keep their state in the database."""
    worker = app.WorkController(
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
    beat: Any = EmbeddedService(app, thread=True, scheduler_cls=app.conf.beat_scheduler)
    beat.start()
