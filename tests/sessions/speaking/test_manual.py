"""The manual's page on groups says what the code does."""

import json
import re
from pathlib import Path

import pytest

from characters.core.scenes import merge
from sessions.speaking.core import Character
from sessions.speaking.core.direction import Candidate, read_cue
from tests.sessions.speaking.company import WHISPER

DOCS = Path(__file__).parents[3] / "docs"

pytestmark = pytest.mark.parametrize("page", ["groups.md", "zh/groups.md"])


def test_the_defaults_are_the_schemas(page):
    stated = re.findall(r"`(\w+)`\s\(([\w.]+)\)", (DOCS / page).read_text("utf-8"))
    defaults = merge().model_dump(by_alias=True)
    assert len(stated) > 30
    for key, value in stated:
        assert defaults[key] == (value if isinstance(defaults[key], str) else json.loads(value)), (
            key
        )


def test_the_examples_work(page):
    answer, rule = re.findall(r"```json\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    cue = read_cue(answer, [Candidate(1, Character("Odile")), Candidate(2, Character("Pip"))])
    assert (cue.speakers, cue.patch) == ((2, 1), {"clues": 1})
    assert json.loads(rule) == WHISPER
