"""Every bound on what may be imported. `docs/imports.md` states them."""

from rpstudio.problems import Problem, Refused
from rpstudio.problems import gettext_noop as _

MEGABYTE = 1024 * 1024

#: One file, and all that one card unpacks to.
FILE_BYTES = 256 * MEGABYTE
#: A ZIP of many files, packed and unpacked. Its files are read one at a time.
ARCHIVE_BYTES = 2048 * MEGABYTE
ARCHIVE_FILES = 10_000
#: One JSON value: a card, a lorebook, or a line of a chat.
JSON_BYTES = 64 * MEGABYTE
#: Its brackets and commas: each value takes far more memory and time than its few characters.
JSON_PARTS = 3_000_000
YAML_BYTES = 1 * MEGABYTE
#: Lines and commas.
YAML_PARTS = 20_000

PIXELS = 40_000_000
PNG_CHUNKS = 100_000
PICTURES = 2_000
GREETINGS = 500
MEMORY_BLOCKS = 200
MOUNTS = 200
ARTICLES = 20_000
ACCOUNT_ROWS = 1_000
NAME_CHARACTERS = 200

MESSAGES = 500_000
MESSAGE_CHARACTERS = 200_000
SPEAKERS = 100
DAMAGED_LINES = 100

MACRO_NESTING = 10
DICE = 100


def require_size(size: int, limit: int) -> None:
    if size > limit:
        wording = _("This takes more than %(limit)s MB, which is the limit.")
        raise Refused(Problem("file.too-large", wording, {"limit": limit // MEGABYTE}))


def require_count(count: int, limit: int, path: str | None = None) -> None:
    if count > limit:
        wording = _("This holds more than %(limit)s items, which is the limit.")
        raise Refused(Problem("file.too-many", wording, {"limit": limit}, path=path))
