"""The text of a file that a person saved."""

from io import BytesIO, TextIOWrapper
from typing import NamedTuple

import chardet

ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "gb18030", "big5", "cp1252",
)  # fmt: skip


class Decoded(NamedTuple):
    text: str
    encoding: str


def opened(data: bytes) -> TextIOWrapper | None:
    """To read line by line, with every kind of line break as `\\n`. None if it is no text."""
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)
    encoding = found["encoding"]
    return TextIOWrapper(BytesIO(data), encoding, errors="replace") if encoding else None


def decoded(data: bytes) -> Decoded | None:
    """None if it is no text, or none that a database can keep."""
    file = opened(data)
    return Decoded(text, file.encoding) if file and "\0" not in (text := file.read()) else None
