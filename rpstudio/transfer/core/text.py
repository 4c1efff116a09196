"""From bytes to text, and from text to JSON or YAML values."""

import base64
import binascii
import json
import math
import re
from dataclasses import replace
from typing import Any, TextIO

from characters.core.frontmatter import Document, header_values
from chatsettings.core.shapes import read_json
from rpstudio.decoding import opened
from rpstudio.problems import Problem, Refused
from rpstudio.problems import gettext_noop as _
from rpstudio.transfer.core import limits
from rpstudio.transfer.core.notes import Notes

#: A null, or half of a surrogate pair, which JSON can spell and a database cannot keep. The
#: escapes before the group are sound, and are matched so that they are passed over whole.
BROKEN_ESCAPE = re.compile(r"(?i)\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..|u0000))")

YAML_WORDINGS = {
    "character-md.bad-yaml": _(
        "The YAML cannot be read here. Indent with spaces, put a plain colon and a space after "
        "each name, and put quotes around text that holds a colon."
    ),
    "character-md.too-complex": _(
        "The YAML is too intricate. It may nest %(depth)s levels deep and use %(aliases)s "
        "aliases, none of them inside an anchor."
    ),
}


def unrecognised() -> Refused:
    wording = _(
        "This is not a file that can be imported. Bring a character card, a lorebook, regex "
        "scripts, a chat, a preset, a chat setting, or a ZIP of them."
    )
    return Refused(Problem("file.unrecognised", wording))


def damaged() -> Refused:
    wording = _("The file is cut off or damaged. Download or export it again.")
    return Refused(Problem("file.damaged", wording))


def open_text(data: bytes, notes: Notes) -> TextIO:
    if not (file := opened(data)):
        raise unrecognised()
    if not file.encoding.lower().startswith(("utf", "ascii")):
        wording = _("The file was read as %(names)s. If its text looks wrong, save it as UTF-8.")
        notes.approximated("encoding", wording, file.encoding.upper())
    return file


def from_base64(text: str | bytes) -> bytes | None:
    data = text.encode() if isinstance(text, str) else text
    try:
        # Some writers use the alphabet for URLs, or leave the padding off. More does no harm.
        return base64.urlsafe_b64decode(data + b"==")
    except binascii.Error:
        return None


def plain_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _finite(number: str) -> float | None:
    return value if math.isfinite(value := float(number)) else None


_decoder = json.JSONDecoder(strict=False, parse_float=_finite, parse_constant=_finite)


def load_json(text: str) -> Any:
    limits.require_size(len(text), limits.JSON_BYTES)
    limits.require_count(sum(map(text.count, "{[,")), limits.JSON_PARTS)
    text = BROKEN_ESCAPE.sub(lambda escape: "\ufffd" if escape[1] else escape[0], text)
    text = text.replace("\0", "\ufffd")
    try:
        return _decoder.decode(text)
    except (ValueError, RecursionError):
        # It says what is wrong in plain words, unless a code fence is all that was.
        return read_json(text)[0]


def load_yaml(text: str) -> dict[str, Any]:
    """Every value is the text that was typed, so that `22:30` and `no` stay what they are."""
    limits.require_size(len(text), limits.YAML_BYTES)
    limits.require_count(sum(map(text.count, "\n,")), limits.YAML_PARTS)
    try:
        return header_values(Document(text, header=text))
    except Refused as refusal:
        problem = refusal.problems[0]
        wording = YAML_WORDINGS.get(problem.code, problem.wording)
        code = problem.code.replace("character-md", "yaml")
        raise Refused(replace(problem, code=code, wording=wording)) from None


def json_bytes(value: object, indent: int | None = None) -> bytes:
    return json.dumps(value, ensure_ascii=False, indent=indent).encode()
