"""The text chunks of a PNG, which is where a card lives."""

import struct
import zlib
from collections.abc import Iterator, Mapping

from rpstudio.transfer.core import limits
from rpstudio.transfer.core.text import damaged

SIGNATURE = b"\x89PNG\r\n\x1a\n"
TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
#: The length and type before a chunk's data, and the checksum after it.
HEAD, TAIL = struct.Struct(">I4s"), struct.Struct(">I")


def texts_in(png: bytes) -> dict[str, bytes]:
    """By keyword, in lower case. Of two with one keyword, the first counts."""
    texts: dict[str, bytes] = {}
    room = limits.FILE_BYTES
    for kind, chunk in _chunks(png):
        if kind in TEXT_CHUNKS:
            keyword, _zero, rest = bytes(chunk[HEAD.size : -TAIL.size]).partition(b"\0")
            text = _text(kind, rest, room)
            room -= len(text)
            limits.require_size(limits.FILE_BYTES - room, limits.FILE_BYTES)
            texts.setdefault(keyword.decode("latin-1").lower(), text)
    return texts


def with_texts(png: bytes, texts: Mapping[str, bytes]) -> bytes:
    """The same picture with these texts, and no other text or camera data."""
    *kept, end = (chunk for kind, chunk in _chunks(png) if kind not in (*TEXT_CHUNKS, b"eXIf"))
    added = (chunk_of(b"tEXt", key.encode() + b"\0" + text) for key, text in texts.items())
    return b"".join([SIGNATURE, *kept, *added, end])


def chunk_of(kind: bytes, data: bytes) -> bytes:
    return HEAD.pack(len(data), kind) + data + TAIL.pack(zlib.crc32(data, zlib.crc32(kind)))


def _chunks(png: bytes) -> Iterator[tuple[bytes, memoryview]]:
    start, count = len(SIGNATURE), 0
    while start + HEAD.size + TAIL.size <= len(png):
        length, kind = HEAD.unpack_from(png, start)
        if (end := start + HEAD.size + length + TAIL.size) > len(png):
            break
        limits.require_count(count := count + 1, limits.PNG_CHUNKS)
        yield kind, memoryview(png)[start:end]
        if kind == b"IEND":
            return
        start = end
    raise damaged()


def _text(kind: bytes, rest: bytes, room: int) -> bytes:
    if kind == b"tEXt":
        return rest
    # An iTXt chunk has two flags, a language and a translated keyword before its text.
    text = rest[1:] if kind == b"zTXt" else rest[2:].split(b"\0", 2)[-1]
    if kind == b"iTXt" and not rest.startswith(b"\1"):
        return text
    try:
        return zlib.decompressobj().decompress(text, room + 1)
    except zlib.error:
        raise damaged() from None
