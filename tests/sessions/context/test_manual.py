"""The manual's page on context says what the code does."""

import json
import re
from functools import reduce
from pathlib import Path

import pytest

from characters.core.scenes import merge

DOCS = Path(__file__).parents[3] / "docs"

pytestmark = pytest.mark.parametrize("page", ["context.md", "zh/context.md"])


def test_the_defaults_are_the_schemas(page):
    stated = re.findall(r"`([\w.]+)`\s\(([\d.]+|true)\)", (DOCS / page).read_text("utf-8"))
    defaults = merge().model_dump(by_alias=True)
    assert len(stated) == 7
    for path, value in stated:
        assert reduce(dict.get, path.split("."), defaults) == json.loads(value), path


def test_the_examples_are_accepted(page, talk):
    examples = re.findall(r"```json\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    chosen = [talk(scene=json.loads(each)).session.scene["context"]["engine"] for each in examples]
    assert chosen == ["standard", "v3", "narrative"]
