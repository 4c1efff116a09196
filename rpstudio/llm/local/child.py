"""The process that runs the built-in model, as an OpenAI-compatible server on loopback.

It takes its orders as one line on standard input, and ends when that pipe closes, so it never
outlives the site, however the site is stopped.
"""

import json
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from secrets import compare_digest, token_urlsafe
from typing import Any

import psutil

from rpstudio.llm.local import weights
from rpstudio.llm.local.status import Phase, Status

#: The process for background calls gives its memory back after this long without one.
BACKGROUND_IDLE_SECONDS = 600

_PASSED_ON = (
    *("messages", "temperature", "top_p", "top_k", "min_p", "enable_thinking"),
    *("frequency_penalty", "presence_penalty", "repetition_penalty"),
)
# Left to themselves, small models take the likeliest word each time, and soon go round in circles.
_DEFAULTS = {"temperature": 0.7, "top_p": 0.9, "repetition_penalty": 1.1}


class Engine:
    def __init__(self, folder: Path, max_output: int) -> None:
        import mistralrs

        size = sum(file.stat().st_size for file in folder.glob("*.safetensors"))
        self._max_output = max_output
        self._runner = mistralrs.Runner(
            which=mistralrs.Which.Plain(model_id=str(folder)),  # type: ignore[arg-type]
            # Four bits a weight would ruin a small model, and eight would slow a large one.
            in_situ_quant="Q4K" if size > 2 * 10**9 else "Q8_0",
            prefix_cache_n=4,
        )

    def answer(self, body: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """Dropping the iterator stops the model."""
        import mistralrs

        options: dict[str, Any] = _DEFAULTS | {k: body[k] for k in _PASSED_ON if k in body}
        if "response_format" in body:
            options |= {"grammar": '{"type": "object"}', "grammar_type": "json_schema"}
        request = mistralrs.ChatCompletionRequest(
            model="default",
            stream=True,
            max_tokens=body.get("max_tokens", self._max_output),
            stop_seqs=body.get("stop"),
            **options,
        )
        chunks: Any = self._runner.send_chat_completion_request(request)
        for chunk in chunks:
            [choice] = chunk.choices
            delta = {name: getattr(choice.delta, name) for name in ("content", "reasoning_content")}
            usage = chunk.usage and {
                name: getattr(chunk.usage, name) for name in ("prompt_tokens", "completion_tokens")
            }
            yield {
                "choices": [{"delta": delta, "finish_reason": choice.finish_reason}],
                "usage": usage,
            }


class Server(ThreadingHTTPServer):
    def __init__(self, engine: Engine) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.engine, self.key = engine, token_urlsafe()
        self.calls: set[Handler] = set()
        self.last_used = time.monotonic()

    def is_idle_for(self, seconds: float) -> bool:
        return not self.calls and time.monotonic() - self.last_used > seconds


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_POST(self) -> None:
        if not compare_digest(self.headers.get("Authorization", ""), f"Bearer {self.server.key}"):
            return self.send_error(401)
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.add(self)
        try:
            with suppress(ConnectionError):
                self._stream(body)
        finally:
            self.server.last_used = time.monotonic()
            self.server.calls.discard(self)

    def _stream(self, body: dict[str, Any]) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        try:
            for chunk in self.server.engine.answer(body):
                self._send(json.dumps(chunk))
        except ValueError as refusal:
            self._send(json.dumps({"error": {"code": 400, "message": str(refusal)}}))
        self._send("[DONE]")

    def _send(self, event: str) -> None:
        self.wfile.write(f"data: {event}\n\n".encode())

    def log_message(self, *arguments: Any) -> None:
        pass


class Reporter:
    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self.status = Status.read(path)

    def update(self, **changes: Any) -> None:
        with self._lock:
            self.status = replace(self.status, **changes)
            self.status.write(self._path)

    def downloading(self, received: int, size: int) -> None:
        # Several counters report, and each learns of the files one by one.
        received, size = max(received, self.status.received), max(size, self.status.size)
        self.update(phase=Phase.DOWNLOADING, received=received, size=size)

    def end_with_parent(self) -> None:
        sys.stdin.read()
        with self._lock:
            self._path.unlink(missing_ok=True)
            os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent, who then hangs up.
    orders = json.loads(sys.stdin.readline())
    if orders["background"]:  # Before any thread starts, since threads inherit it.
        psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    reporter = Reporter(Path(orders["status"]))
    threading.Thread(target=reporter.end_with_parent, daemon=True).start()
    try:
        model = reporter.status.model
        folder = weights.on_disk(model) or weights.download(model, reporter.downloading)
        reporter.update(phase=Phase.LOADING)
        server = Server(Engine(folder, orders["max_output"]))
    except Exception as error:
        reporter.update(phase=Phase.FAILED, failure=str(error))
    else:
        reporter.update(phase=Phase.READY, port=server.server_port, key=server.key)
        server.timeout = 10
        while not (orders["background"] and server.is_idle_for(BACKGROUND_IDLE_SECONDS)):
            server.handle_request()
    os._exit(0)  # The thread that reads standard input would hold up an orderly exit.


if __name__ == "__main__":
    main()
