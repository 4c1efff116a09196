"""The text of an uploaded file."""

import time
from io import BytesIO

from django.core.files.uploadedfile import UploadedFile

from rpstudio.decoding import decoded
from rpstudio.problems import Problem, Refused
from rpstudio.problems import gettext_noop as _

MAX_MEGABYTES = 30
MAX_CHARACTERS = 3_000_000
MAX_PDF_SECONDS = 120

_WORDING = {
    "too-large": _("%(name)s is over %(megabytes)s MB. Split it, and upload the parts."),
    "too-long": _(
        "%(name)s has more text than can be read at once. Split it, and upload the parts."
    ),
    "not-text": _("%(name)s is not a text, Markdown or PDF file."),
    "locked": _("%(name)s is locked with a password. Save a copy without one."),
    "damaged": _("%(name)s is a damaged PDF, and could not be read."),
    "empty": _("%(name)s has no text in it. A scan needs text recognition (OCR) first."),
}


def text_of(upload: UploadedFile) -> str:
    name = str(upload.name)
    if (upload.size or 0) > MAX_MEGABYTES * 2**20:
        raise _refusal("too-large", name)
    data = upload.read()
    text = _pdf_text(data, name) if b"%PDF-" in data[:1024] else _plain_text(data, name)
    if len(text) > MAX_CHARACTERS:
        raise _refusal("too-long", name)
    # A PDF's own table of characters can yield what no database stores.
    text = "\n".join(text.encode(errors="ignore").decode().replace("\0", "").splitlines()).strip()
    if not text:
        raise _refusal("empty", name)
    return text


def _plain_text(data: bytes, name: str) -> str:
    if (found := decoded(data)) is None:
        raise _refusal("not-text", name)
    return found.text


def _pdf_text(data: bytes, name: str) -> str:
    # Slow to import, and seldom needed.
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError

    pages, size, deadline = [], 0, time.monotonic() + MAX_PDF_SECONDS
    try:
        for page in PdfReader(BytesIO(data)).pages:
            pages.append(page.extract_text())
            size += len(pages[-1])
            if size > MAX_CHARACTERS or time.monotonic() > deadline:
                break
        else:
            return "\n\n".join(pages)
    except FileNotDecryptedError:
        raise _refusal("locked", name) from None
    except Exception:  # A broken file can make the reader fail in any way at all.
        raise _refusal("damaged", name) from None
    raise _refusal("too-long", name)


def _refusal(code: str, name: str) -> Refused:
    blanks = {"name": name, "megabytes": MAX_MEGABYTES}
    return Refused(Problem(f"knowledge.{code}", _WORDING[code], blanks))
