"""The text of a file that a person saved."""

from typing import NamedTuple

from charset_normalizer import from_bytes

ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb18030", "big5", "cp1252"]


class Decoded(NamedTuple):
    text: str
    encoding: str


def decoded(data: bytes) -> Decoded | None:
    """None if it is no text."""
    # A `charset=` in the text is passed over: it belongs to some HTML inside the file.
    fits = from_bytes(data, cp_isolation=ENCODINGS, preemptive_behaviour=False, threshold=100)
    # Likeliest first, except that valid UTF-8 is no accident, however odd its characters are.
    # Nor is everyday Chinese, which the library takes for Latin-1 when there is little of it.
    certain = ("utf_8", "gb18030") if _is_gb2312(data) else ("utf_8",)
    best = min(
        fits, key=lambda fit: (fit.encoding != "utf_8", fit.encoding not in certain), default=None
    )
    if best is None or "\0" in str(best):
        return None
    return Decoded(str(best).removeprefix("\ufeff"), best.encoding)


def _is_gb2312(data: bytes) -> bool:
    return data.decode("gb2312", "ignore").encode("gb2312") == data
