import json

import pytest
from click.testing import CliRunner

from rpstudio.cli import main
from tests.chatsettings.playing import field, rule, setting
from tests.shared import SHARED

PURSE = setting(field("coins", 20), rule(r"花(\d+)", "$0{{set coins=coins-Match1}}"))


@pytest.fixture
def rehearse(tmp_path):
    def run(*steps, settings=(PURSE,), encoding="utf-8"):
        script = {"settings": settings, "user": "明", "characters": ["Mira"], "steps": steps}
        path = tmp_path / "script.json"
        path.write_text(json.dumps(script, ensure_ascii=False), encoding)
        return CliRunner().invoke(main, ["rehearse", str(path)])

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_it_prints_a_result_for_each_step(rehearse, encoding):
    steps = {"say": "花3", "by": "Mira", "expect": {"state": {"coins": 17}}}, {"undo": 1}
    result = rehearse(*steps, encoding=encoding)
    assert (result.exit_code, result.stderr) == (0, "")
    assert [step["state"]["coins"] for step in json.loads(result.stdout)["steps"]] == [17, 20]


@pytest.mark.parametrize(
    ("expect", "explained"),
    [
        ({"state": {"coins": 3}}, "steps[0].state.coins: Expected 3, but found 20."),
        ({"history": ["hi"]}, 'steps[0].history: Expected ["hi"], but found [].'),
        ({"state": {"coin": 20}}, 'steps[0].state: Expected {"coin": 20}, but found ["coins"].'),
    ],
)
def test_a_mismatch_is_explained(rehearse, expect, explained):
    result = rehearse({"request": "Mira", "expect": expect})
    assert (result.exit_code, result.stderr.strip()) == (1, explained)
    assert len(json.loads(result.stdout)["steps"]) == 1


def test_a_script_that_cannot_be_played_names_every_fault(rehearse):
    result = rehearse({"say": "hi", "by": "Nobody"}, {}, settings=[setting(rule("[oak", ""))])
    assert result.exit_code == 1
    assert [problem["path"] for problem in json.loads(result.stdout)["problems"]] == [
        "steps[0].by",
        "steps[1]",
        "settings[0].regexEntries[0].search",
    ]


@pytest.mark.parametrize("path", sorted(SHARED.glob("cases/*.json")), ids=lambda path: path.stem)
def test_an_outside_script_passes(path):
    result = CliRunner().invoke(main, ["rehearse", str(path)])
    assert (result.exit_code, result.stderr) == (0, "")
