"""Answers that a browser saves as a file."""

from io import BytesIO
from typing import IO

from django.http import FileResponse

from rpstudio.transfer.core.text import file_name, json_bytes


def download(content: bytes | IO[bytes], name: str, extension: str) -> FileResponse:
    file = BytesIO(content) if isinstance(content, bytes) else content
    response = FileResponse(file, as_attachment=True, filename=f"{file_name(name)}.{extension}")
    response["Cache-Control"] = "private, no-store"
    return response


def json_download(value: object, name: str) -> FileResponse:
    return download(json_bytes(value, indent=2), name, "json")
