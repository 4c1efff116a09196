import re

import pytest

from characters.core.presets import parse_preset
from characters.core.scenes import check_overrides
from characters.studio.prompts import preset_problems
from characters.studio.source import read_object
from tests.characters.option_tables import DOCS, MARKER, PAGES, tables


def examples(page, kind):
    return re.findall(rf"```{kind}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("language", PAGES)
def test_the_option_tables_are_the_schemas(language):
    def keys_and_defaults(text):
        return re.findall(r"^\| `.*?` \| `.*?` \|", text, re.MULTILINE)

    printed, due = PAGES[language].read_text("utf-8").partition(MARKER)[2], tables(language)
    assert keys_and_defaults(printed) == keys_and_defaults(due)
    assert language != "en" or printed == due


@pytest.mark.parametrize("folder", [DOCS, DOCS / "zh"])
def test_the_examples_work(folder):
    (preset,) = examples(folder / "presets.md", "markdown")
    (scene,) = examples(folder / "presets.md", "json")
    (personality,) = examples(folder / "first-character.md", "text")
    assert preset_problems(preset, ()) == preset_problems(personality, ()) == []
    text = parse_preset(preset)
    assert all((text.style, text.example, text.context, text.status, text.rhythm.sleep))
    assert check_overrides(read_object(scene)) == read_object(scene)
