"""The manual's tables of behaviour options. Run this module to write them anew."""

import json
import os
from itertools import groupby
from pathlib import Path

from django.utils import translation
from django.utils.translation import gettext

from characters.core.scenes import OPTIONS

DOCS = Path(__file__).parents[2] / "docs"
PAGES = {"en": DOCS / "presets.md", "zh-hans": DOCS / "zh" / "presets.md"}
HEADS = {"en": "| Key | Default | Meaning |", "zh-hans": "| 键 | 默认值 | 含义 |"}
MARKER = "<!-- From here on: python -m tests.characters.option_tables -->\n"


def tables(language):
    lines = []
    with translation.override(language):
        for section, options in groupby(OPTIONS.values(), lambda option: option.section):
            lines += ["", f"### {gettext(section)}", "", HEADS[language], "| --- | --- | --- |"]
            lines += map(_row, options)
    return "\n".join(lines) + "\n"


def _row(option):
    allowed = ", ".join(f"`{value}`" for value in option.choices)
    if option.maximum is not None:
        allowed = f"{option.minimum:,} – {option.maximum:,}"
    meaning = f"**{gettext(option.title)}** {gettext(option.help)}"
    default = json.dumps(option.default)
    return f"| `{option.path}` | `{default}` | {meaning}{allowed and f' ({allowed})'} |"


if __name__ == "__main__":
    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    for language, page in PAGES.items():
        written = page.read_text("utf-8").partition(MARKER)[0]
        page.write_text(written + MARKER + tables(language), "utf-8")
