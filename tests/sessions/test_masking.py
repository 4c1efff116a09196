import re

import pytest

from rpstudio.problems import Refused
from sessions.masking import Masked


def masked(written, search, replace):
    return Masked.of(written, lambda text: re.sub(search, replace, text))


@pytest.mark.parametrize(
    ("written", "search", "replace"),
    [
        ("Tea? ((I took it))", r"\(\(.*?\)\)", ""),
        ("Tea? [secret: I took it]", r"\[secret.*?\]", "[a secret]"),
        ("Tea? [fare 7]", r"\[fare (\d)\]", r"(\1 paid)"),
        ("Tea?（是我拿的）", "（.*?）", "（……）"),
    ],
)
def test_the_rest_of_a_message_can_be_edited(written, search, replace):
    mask = masked(written, search, replace)
    assert mask.parts
    assert mask.restore(mask.text.replace("Tea", "Coffee")) == written.replace("Tea", "Coffee")


@pytest.mark.parametrize(
    ("written", "search", "replace", "edited"),
    [
        ("Tea?（是我拿的）", "（.*?）", "（……）", "Tea? ⟦1⟧"),
        ("Tea?（... --- ...）", "（.*?）", "（）", "Tea? ⟦1⟧"),
        ("Tea?（💀）", "（.*?）", "（）", "Tea? ⟦1⟧"),
        ("/aside I took it", "^/aside.*", "", "So: ⟦1⟧"),
        ("Tea? ((I took it))", r"\(\([^()]*\)\)(?!!)", "", "⟦1⟧! ((I took it I took it))"),
    ],
)
def test_a_part_cannot_be_moved_into_sight(written, search, replace, edited):
    with pytest.raises(Refused, match="uncover"):
        masked(written, search, replace).restore(edited)


def test_a_mark_can_be_removed():
    assert masked("Tea?（是我拿的）", "（.*?）", "（……）").restore("Tea?") == "Tea?"
