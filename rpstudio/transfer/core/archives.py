"""ZIP files: a CHARX, which is one card, and a bundle of many files. Nothing is ever extracted."""

import zlib
from contextlib import suppress
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from rpstudio.problems import Problem, Refused
from rpstudio.problems import gettext_noop as _
from rpstudio.transfer.core import limits
from rpstudio.transfer.core.text import damaged

SIGNATURE = b"PK\3\4"
CARD = "card.json"
#: What zipfile raises for an archive that it cannot read.
UNREADABLE = (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)
ENCRYPTED = 0x1
#: What a file manager leaves in a folder.
LITTER = {"__macosx", "thumbs.db", "desktop.ini"}


class Archive:
    def __init__(self, file: IO[bytes]) -> None:
        try:
            self._zip = _opened(file)
        except UNREADABLE:
            raise damaged() from None
        limits.require_count(len(self._zip.filelist), limits.ARCHIVE_FILES)
        self.files = {
            one.filename.replace("\\", "/"): one for one in self._zip.filelist if _is_wanted(one)
        }
        self.size = sum(one.file_size for one in self.files.values())
        self._folded = {path.casefold(): path for path in self.files}
        self.is_card = CARD in self._folded
        #: The paths that `find` has not been asked for.
        self.unused = dict.fromkeys(self.files)
        limits.require_size(self.size, limits.FILE_BYTES if self.is_card else limits.ARCHIVE_BYTES)

    def find(self, path: str) -> bytes | None:
        found = path if path in self.files else self._folded.get(path.lstrip("/").casefold())
        self.unused.pop(found or "", None)
        return self.read(found) if found else None

    def read(self, path: str) -> bytes:
        info = self.files[path]
        limits.require_size(info.file_size, limits.FILE_BYTES)
        # The other methods unpack all that they are given at once, whatever size was declared.
        if info.flag_bits & ENCRYPTED or info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            wording = _("Make an ordinary ZIP, with no password and the usual compression.")
            raise Refused(Problem("archive.unusual", wording))
        try:
            with self._zip.open(info) as file:
                return file.read(info.file_size)
        except UNREADABLE:
            raise damaged() from None


def _opened(file: IO[bytes]) -> ZipFile:
    """A ZIP need not say how its names are encoded: macOS uses UTF-8, Chinese Windows GBK."""
    for encoding in ("utf-8", "gb18030"):
        with suppress(UnicodeDecodeError):
            return ZipFile(file, metadata_encoding=encoding)
    return ZipFile(file)


def _is_wanted(info: ZipInfo) -> bool:
    parts = info.filename.casefold().split("/")
    is_hidden = any(part.startswith(".") and part.strip(".") for part in parts)
    return bool(parts[-1]) and not is_hidden and LITTER.isdisjoint(parts)
