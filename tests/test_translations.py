"""Everything that a person reads exists in Chinese.

After changing a string: `django-admin makemessages -l zh_Hans --no-location --no-wrap -i tests`,
translate it, and `django-admin compilemessages -i .venv`.
"""

import re
import shutil
import subprocess
import sys

import polib

from tests.hosted.deployment import ROOT
from tests.services import program

CATALOGUE = ROOT / "rpstudio/locale/zh_Hans/LC_MESSAGES/django.po"


def chinese(entry):
    return entry.msgstr or entry.msgstr_plural.get(0, "")


def test_the_catalogue_holds_every_string_in_the_source(tmp_path, monkeypatch):
    program("xgettext", "gettext")
    for folder in ("rpstudio", "characters", "chatsettings", "sessions", "templates"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("locale"))
    (tmp_path / "locale").mkdir()
    monkeypatch.delenv("DJANGO_SETTINGS_MODULE")
    command = [sys.executable, "-m", "django", "makemessages", "--locale", "zh_Hans"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    in_source = polib.pofile(tmp_path / "locale/zh_Hans/LC_MESSAGES/django.po")
    translated = {entry.msgid for entry in polib.pofile(CATALOGUE) if chinese(entry)}
    assert {entry.msgid for entry in in_source} == translated


def test_a_translation_fills_no_blank_that_its_original_lacks():
    def blanks(text):
        return set(re.findall(r"%\(\w+\)\w", text))

    entries = polib.pofile(CATALOGUE)
    assert [e.msgid for e in entries if blanks(chinese(e)) - blanks(e.msgid + e.msgid_plural)] == []


def test_the_compiled_catalogue_is_up_to_date():
    compiled = polib.mofile(str(CATALOGUE.with_suffix(".mo")))
    written = polib.pofile(CATALOGUE)
    assert {e.msgid: chinese(e) for e in compiled} == {e.msgid: chinese(e) for e in written}
