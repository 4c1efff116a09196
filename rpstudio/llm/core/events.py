"""Turns the bytes of a 200 response into chunks, including the errors that hide under a 200."""

import json
from collections.abc import Iterator
from typing import Any

from rpstudio.llm.core.diagnosis import diagnose
from rpstudio.llm.core.errors import Cause, ModelError

Chunk = dict[str, Any]

#: For one event, or for the whole of an answer that is not a stream.
MAX_EVENT_BYTES = 2_000_000


class EventReader:
    def __init__(self) -> None:
        #: The server said that the reply is over.
        self.done = False
        self._line = bytearray()
        self._unframed = bytearray()
        self._streamed = False

    def feed(self, received: bytes) -> Iterator[Chunk]:
        self._line += received
        if b"\n" in received:
            *lines, self._line = self._line.split(b"\n")
            for line in lines:
                yield from self._read(line)
        if len(self._line) + len(self._unframed) > MAX_EVENT_BYTES:
            raise ModelError(Cause.GARBLED)

    def close(self) -> Iterator[Chunk]:
        yield from self._read(self._line)
        body = self._unframed.strip()
        if body.startswith((b"{", b"[")):  # A whole reply or an error, from a server that
            yield _parse(body)  # ignored the request to stream.
            self.done = True
        elif not self._streamed:
            raise ModelError(Cause.WRONG_ADDRESS if body else Cause.INTERRUPTED)

    def _read(self, line: bytearray) -> Iterator[Chunk]:
        if self.done:
            return
        if line.startswith(b"data:"):
            self._streamed = True
            data = line[5:].strip()
            if data == b"[DONE]":
                self.done = True
            elif data:
                yield _parse(data)
        elif line.startswith(b"error:"):
            raise diagnose(200, line[6:].decode(errors="replace"))
        elif not line.startswith((b":", b"event:", b"id:", b"retry:")):
            self._unframed += line.strip()


def _parse(data: bytearray) -> Chunk:
    text = data.decode(errors="replace")
    try:
        chunk = json.loads(text)
    except (ValueError, RecursionError):
        raise ModelError(Cause.GARBLED) from None
    if not isinstance(chunk, dict) or chunk.get("error") or chunk.get("object") == "error":
        raise diagnose(200, text)
    return chunk
