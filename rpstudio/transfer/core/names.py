"""The names of things, and of their files."""

import re
from unicodedata import normalize

from rpstudio.transfer.core import limits


def short_name(text: str) -> str:
    return " ".join(normalize("NFC", text).split())[: limits.NAME_CHARACTERS]


def stem_of(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name


def file_name(name: str) -> str:
    """A name that every file system takes, without an extension."""
    return re.sub(r'[\\/:*?"<>|\x00-\x1f\x7f]', "_", name)[:60].strip(" .") or "_"
