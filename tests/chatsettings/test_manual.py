import json
import re
from pathlib import Path

import pytest

from chatsettings.core import limits
from chatsettings.core.documents import parse_setting
from chatsettings.core.language.expressions import FUNCTIONS
from chatsettings.core.language.places import Place
from chatsettings.core.linter import lint
from chatsettings.core.rehearsal import rehearse
from chatsettings.core.schema import Injection, Rule, Setting, StateField
from chatsettings.studio.entries import ENTRY_LISTS
from chatsettings.studio.recipes import RECIPES
from tests.chatsettings.playing import NOW

DOCS = Path(__file__).parents[2] / "docs"
STATED = [
    "DOCUMENT_CHARACTERS", "FIELDS", "RULES", "INJECTIONS", "SETTING_PIECES", "TEMPLATE_CHARACTERS",
    "NESTING", "PATTERN_CHARACTERS", "PATTERN_GROUPS", "PATTERN_NESTING", "GROWTH",
    "INJECTED_CHARACTERS", "REQUEST_SECONDS",
]  # fmt: skip


@pytest.fixture(params=["", "zh"])
def reference(request):
    return (DOCS / request.param / "chat-settings.md").read_text("utf-8")


def test_the_example_plays_as_it_says(reference):
    (script,) = map(json.loads, re.findall(r"```json(.*?)```", reference, re.DOTALL))
    assert not rehearse(script, NOW).mismatches
    assert not lint(parse_setting(script["settings"][0]))


def test_the_tables_have_every_key_with_its_default(reference):
    for kind in (Setting, StateField, Rule, Injection):
        for field in kind.model_fields.values():
            default = "" if field.is_required() else f"`{json.dumps(field.default)}` |"
            assert f"| `{field.alias}` | {default}" in reference


def test_every_name_and_limit_is_stated(reference):
    for name in (*FUNCTIONS, *(name for place in Place for name in place.names)):
        assert f"`{name}" in reference
    for name in STATED:
        assert f"{getattr(limits, name):,} " in reference


def test_every_recipe_is_listed():
    page = (DOCS / "mechanisms.md").read_text("utf-8")
    assert all(f"| {recipe.title} |" in page for recipe in RECIPES.values())


@pytest.mark.parametrize("kind", ENTRY_LISTS, ids=lambda kind: kind.key)
def test_the_editor_has_a_control_for_every_key(kind):
    offered = {name.partition("__")[0] for form in kind.controls for name in form.base_fields}
    assert set(kind.controls[0].part.model_fields) - offered <= {"enabled"}
