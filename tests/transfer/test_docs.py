import re
from pathlib import Path

import pytest

from chatsettings.core import limits as language
from rpstudio.transfer.core import limits
from sessions.display.panels import styles, tags
from tests.transfer.making import card, read

DOCS = Path(__file__).parents[2] / "docs"
pytestmark = pytest.mark.parametrize("page", ["imports.md", "zh/imports.md"])


def test_the_macros_become_what_the_table_says(page):
    rows = re.findall(r"^\| `(\{\{.*)` \| `(.*)` \|$", (DOCS / page).read_text("utf-8"), re.M)
    macros, templates = map(list, zip(*rows, strict=True))
    given = card(first_mes="", alternate_greetings=macros)
    assert read(given).content.definition.greetings == templates


def test_the_stated_limits_are_the_real_ones(page):
    sizes = (limits.FILE_BYTES, limits.ARCHIVE_BYTES, limits.JSON_BYTES, limits.YAML_BYTES)
    counts = (
        *(limits.ARCHIVE_FILES, limits.JSON_PARTS, limits.YAML_PARTS, limits.PICTURES),
        *(limits.PIXELS, limits.GREETINGS, limits.MESSAGES, limits.MESSAGE_CHARACTERS),
        *(language.INJECTIONS, language.RULES, language.DOCUMENT_NESTING),
        *(tags.MOST_TAGS, styles.MOST_CHARACTERS),
    )
    stated = set(re.findall(r"\d+(?:,\d{3})*(?: MB)?", (DOCS / page).read_text("utf-8")))
    assert stated >= {f"{size >> 20:,} MB" for size in sizes} | {f"{one:,}" for one in counts}
