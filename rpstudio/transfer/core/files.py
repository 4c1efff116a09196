"""Tells what a file is by its content, and reads it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from io import SEEK_END, BytesIO
from typing import IO
from zipfile import is_zipfile

from characters.core.frontmatter import split_document
from chatsettings.core.documents import LISTS
from chatsettings.core.shapes import OPENING_FENCE
from rpstudio.problems import Problem, Refused
from rpstudio.problems import gettext_noop as _
from rpstudio.transfer.core import archives, backups, chats, limits, ours, png, presets
from rpstudio.transfer.core.archives import Archive
from rpstudio.transfer.core.characters import no_card, read_card, read_png
from rpstudio.transfer.core.chatluna import read_chatluna
from rpstudio.transfer.core.contents import Content
from rpstudio.transfer.core.json_files import read_json_file
from rpstudio.transfer.core.names import short_name, stem_of
from rpstudio.transfer.core.reading import Reading
from rpstudio.transfer.core.text import load_json, load_yaml, open_text, unrecognised

JPEG = b"\xff\xd8\xff"
OTHER_PICTURES = re.compile(rb"\xff\xd8\xff|RIFF....WEBP|GIF8[79]a", re.DOTALL)
#: A comment is no JSON either, but the reader can say where it is.
JSON = re.compile(r"\s*+(?://.*\s*+)*+(?:\{(?!\{)|\[\s*+[\[{\]])")
#: A file that was copied from a chat, with the code fence around it.
FENCED = re.compile(r"\A(\s*+)```\w*+(?=\s*\n)((?:(?!\n```).)*+)\n```\s*+\Z", re.DOTALL)
FRONTMATTER = re.compile(r"\s*+---+[ \t]*\n(.*?)^---", re.DOTALL | re.MULTILINE)
TOP_KEY = re.compile(r"""^["']?(\w+)["']? *[:：]""", re.MULTILINE)
#: A prompt with no frontmatter is prose like any other, and only its name says what it is.
MARKDOWN = (".md", ".markdown")
#: Lorebooks come before the cards that name them, and cards before their groups and chats.
TURNS = {".json": 0, ".md": 2, backups.SETTINGS: 2, ours.GROUP_SUFFIX: 3, ".jsonl": 4}
CHATLUNA = ({"keywords", "prompts"}, {"name", "system"}, {"input", "system"})
BESIDE_A_CARD = re.compile(r"(?i)(?!card\.json|assets/|x_meta/).+\.(?:jsonl?|ya?ml|png|charx)")
RISU_MODULE, RISU_BOOKKEEPING = "module.risum", "x_meta/"


@dataclass(frozen=True, slots=True)
class File:
    path: str
    #: Raises `Refused`.
    load: Callable[[], bytes]


def files_in(file: IO[bytes]) -> list[File] | None:
    """What a ZIP holds, in the order to import it. None for any other file, a CHARX included."""
    size = file.seek(0, SEEK_END)
    file.seek(0)
    if file.read(len(archives.SIGNATURE)) != archives.SIGNATURE:
        return None
    limits.require_size(size, limits.ARCHIVE_BYTES)
    if not (archive := Archive(file)).files:
        raise unrecognised()
    paths = sorted(backups.worth_bringing(archive.files), key=turn_of)
    files = [File(path, partial(archive.read, path)) for path in paths]
    return None if _is_charx(archive, files) else files


def _is_charx(archive: Archive, files: list[File]) -> bool:
    """A `card.json` that uses no other file may be just one of many that somebody packed."""
    if not archive.is_card:
        return False
    if b"embeded://" in (archive.find(archives.CARD) or b""):
        return True
    return not any(read_file(one).content for one in files if BESIDE_A_CARD.fullmatch(one.path))


def turn_of(path: str) -> int:
    """Sorts files before any is read, so by their names."""
    if path.split("/")[-2:-1] == ["groups"]:
        return TURNS[ours.GROUP_SUFFIX]
    return max((turn for end, turn in TURNS.items() if path.lower().endswith(end)), default=1)


def whole(name: str, file: IO[bytes]) -> File:
    def load() -> bytes:
        limits.require_size(file.seek(0, SEEK_END), limits.FILE_BYTES)
        file.seek(0)
        return file.read()

    return File(name, load)


def read_file(file: File) -> Reading:
    """It never raises: a file that cannot be used has errors among its problems."""
    reading = Reading(short_name(stem_of(file.path)) or "?")
    try:
        reading.content = _read(reading, file.path, file.load())
    except Refused as refusal:
        reading.refusal = refusal.problems
    return reading


def _read(reading: Reading, path: str, data: bytes) -> Content:
    if data.startswith(png.SIGNATURE):
        return read_png(reading, data)
    # RisuAI also puts a CHARX behind a JPEG, so that it has a preview.
    if data.startswith(archives.SIGNATURE) or (data.startswith(JPEG) and is_zipfile(BytesIO(data))):
        return _read_charx(reading, Archive(BytesIO(data)))
    if OTHER_PICTURES.match(data):
        raise no_card()
    file = open_text(data, reading.notes)
    is_chat = chats.starts_as_chat(file)
    file.seek(0)
    if is_chat:
        reading.kind = "chat"
        return chats.read_chat(reading, chats.lines_of(file))
    if not (text := FENCED.sub(r"\1\2", file.read())).strip():
        raise Refused(Problem("file.empty", _("The file is empty.")))
    if "\0" in text:
        raise unrecognised()
    return _read_text(reading, path, text)


def _read_charx(reading: Reading, archive: Archive) -> Content:
    if not (source := archive.find(archives.CARD)):
        wording = _("A ZIP inside a ZIP is not opened. Import it by itself.")
        raise Refused(Problem("archive.nested", wording))
    reading.kind = "card"
    if RISU_MODULE in archive.files:
        wording = _("RisuAI's own module, with its scripts and triggers, cannot be read.")
        reading.notes.left_out("module", wording)
    character = read_card(reading, load_json(open_text(source, reading.notes).read()), archive.find)
    for path in archive.unused:
        if not path.startswith((RISU_MODULE, RISU_BOOKKEEPING)):
            reading.notes.left_out("file", _("The card does not use these files: %(names)s."), path)
    return character


def _read_text(reading: Reading, path: str, text: str) -> Content:
    frontmatter = FRONTMATTER.match(text)
    names_our_lists = any(f'"{key}"' in text for key in LISTS)
    if JSON.match(text) or (not frontmatter and names_our_lists and OPENING_FENCE.search(text)):
        reading.kind = "chat-setting" if names_our_lists and '"spec"' not in text else None
        return read_json_file(reading, text, load_json(text))
    keys = set(TOP_KEY.findall(frontmatter[1] if frontmatter else text))
    if frontmatter and "label" in keys and "name" not in keys:
        reading.kind = "memory-block"
        return presets.read_memory_block(reading, text)
    reading.kind = "preset"
    if not frontmatter and any(keys >= signs for signs in CHATLUNA):
        return read_chatluna(reading, load_yaml(text))
    if path.lower().endswith(MARKDOWN) or (
        text.lstrip().startswith("---") and split_document(text).header is not None
    ):
        return presets.read_preset(reading, text)
    reading.kind = None
    raise unrecognised()
