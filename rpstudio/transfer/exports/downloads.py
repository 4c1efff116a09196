"""Answers that a browser saves as a file."""

from collections.abc import AsyncIterator, Iterable
from tempfile import TemporaryFile
from typing import IO

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.http import FileResponse, HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from rpstudio.transfer.core.names import file_name
from rpstudio.transfer.core.text import json_bytes

TYPES = {
    "charx": "application/zip",
    "html": "text/html; charset=utf-8",
    "json": "application/json",
    "jsonl": "application/jsonl",
    "md": "text/markdown; charset=utf-8",
    "png": "image/png",
    "zip": "application/zip",
}
BLOCK_BYTES = 1 << 20


def download(content: bytes, name: str, extension: str) -> HttpResponse:
    return HttpResponse(content, headers=_headers(name, extension))


def json_download(value: object, name: str) -> HttpResponse:
    return download(json_bytes(value, indent=2), name, "json")


def spooled(pieces: Iterable[bytes]) -> IO[bytes]:
    """On disk, so that a slow download holds neither memory nor a database connection."""
    file = TemporaryFile()  # noqa: SIM115
    file.writelines(pieces)
    return file


def file_download(request: HttpRequest, file: IO[bytes], name: str, extension: str) -> FileResponse:
    """The file is closed once it has been sent."""
    file.seek(0)
    response = FileResponse(file)
    for header, value in _headers(name, extension).items():
        response[header] = value
    if isinstance(request, ASGIRequest):
        # Django would otherwise read all of it before it sends any.
        response.streaming_content = _blocks(file)
    return response


async def _blocks(file: IO[bytes]) -> AsyncIterator[bytes]:
    while block := await sync_to_async(file.read)(BLOCK_BYTES):
        yield block


def _headers(name: str, extension: str) -> dict[str, str]:
    return {
        "Content-Type": TYPES[extension],
        "Content-Disposition": str(
            content_disposition_header(True, f"{file_name(name)}.{extension}")
        ),
        "Cache-Control": "private, no-store",
    }
