"""A request's body is bounded, and waits on disk.

Left alone, Twisted takes any amount and parses forms on the event loop, and Daphne then copies it
all into memory, before anything has asked who sent it.
"""

from collections.abc import Awaitable, Callable
from io import BytesIO
from typing import Any

from daphne.http_protocol import WebRequest

Application = Callable[..., Awaitable[None]]

#: The largest ZIP that can be imported, and the form around it.
MEGABYTES = 2_050
_CHUNK_BYTES = 256 * 1024


class BoundedRequest(WebRequest):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs | {"parsePOSTFormSubmission": False})
        self._is_refused = False

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length)
        self._admits(length or 0)

    def handleContentChunk(self, data: bytes) -> None:
        if self._admits(self.content.tell() + len(data)):
            super().handleContentChunk(data)

    def process(self) -> None:
        if not self._is_refused:
            # Daphne gets an empty body to pass on, and `reading_bodies` puts this one before it.
            self.body: Any = self.content
            self.content: Any = BytesIO()
            super().process()

    def _admits(self, size: int) -> bool:
        if size > MEGABYTES * 1024 * 1024 and not self._is_refused:
            self._is_refused = True
            text = f"A request may hold at most {MEGABYTES:,} MB."
            head = f"HTTP/1.1 413 Content Too Large\r\nContent-Length: {len(text)}\r\n"
            self.channel.write(f"{head}Connection: close\r\n\r\n{text}".encode())
            self.channel.loseConnection()
        return not self._is_refused


def reading_bodies(application: Application) -> Application:
    """Hands over the file in an HTTP scope's `body`, as fast as the application asks for it."""

    async def read(scope: dict[str, Any], receive: Any, send: Any) -> None:
        if scope["type"] != "http":
            await application(scope, receive, send)
            return

        async def next_message() -> Any:
            if chunk := body.read(_CHUNK_BYTES):
                return {"type": "http.request", "body": chunk, "more_body": True}
            return await receive()

        with scope.pop("body") as body:
            await application(scope, next_message, send)

    return read
