import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from characters.core.scenes import (
    OPTIONS,
    Scene,
    check_overrides,
    louder_keys,
    merge,
    origins,
    patched,
)
from rpstudio.problems import Refused
from tests.shared import SHARED, needs_shared

NARRATIVE = {"context": {"engine": "narrative"}, "toolcall": {"engine": "narrative"}}


def refusals(layer, beneath=()):
    with pytest.raises(Refused) as refused:
        check_overrides(layer, beneath)
    return {problem.path: problem.message() for problem in refused.value.problems}


def test_later_layers_win_and_groups_merge_deeply():
    scene = merge(
        {"memory": {"budget": 900}, "plugins": {"weather.daily": False}, "backfill": 10},
        None,
        {"memory": {"update": "reply"}, "plugins": {"dice": True}, "backfill": 20},
        {"backfill": None},
    )
    assert (scene.memory.budget, scene.memory.update, scene.backfill) == (900, "reply", 20)
    assert [scene.is_on(name) for name in ("weather.daily", "dice", "other")] == [False, True, True]


def test_capabilities_are_switched_by_their_own_options():
    scene = merge({"status": False, "memory": {"enabled": False}})
    assert [scene.is_on(name) for name in ("status", "memory", "mute")] == [False, False, True]


def test_origins_name_the_layer_that_won():
    found = origins({"site": {"backfill": 5, "repeat": False}, "persona": {"backfill": 7}})
    assert found["backfill"] == (7, "persona")
    assert found["repeat"] == (False, "site")
    assert found["memory.budget"] == (2000, None)


def test_a_creator_cannot_opt_a_person_in_to_greetings():
    assert not merge({"privateGreetings": True}, {}).private_greetings
    assert merge({}, {"privateGreetings": True}).private_greetings


def test_every_option_is_described_and_its_default_is_valid():
    for option in OPTIONS.values():
        assert option.section
        assert option.title
        assert option.help.endswith(".")
        if option.type in ("integer", "number"):
            assert option.minimum < option.maximum
        assert bool(option.choices) == (option.type == "choice")
        for value in option.choices:
            assert option.value_in(merge(NARRATIVE, {option.path: value})) in option.choices
    assert merge(check_overrides({path: o.default for path, o in OPTIONS.items()})) == Scene()
    assert OPTIONS["proactive"].section == "Speaking up"


@needs_shared
def test_options_have_the_names_and_defaults_that_people_know_from_other_programs():
    published = (SHARED / "spec" / "speaking-rules.txt").read_text("utf-8")
    for key in re.findall(r"`((?:proactive|active|private|group|delay)[A-Z]\w+)`", published):
        assert key in OPTIONS or key == "proactiveSkip"
    defaults = re.findall(r"^  (\w+): (\S+) +#", published, re.MULTILINE)
    assert len(defaults) > 10
    assert all(OPTIONS[key].default == json.loads(value) for key, value in defaults)


def test_all_faults_are_named_at_once():
    assert refusals(
        {
            "proactive_chance": 0.2,
            "maxSteps": 3,
            "zebra": None,
            "repeat": "no",
            "recall": False,
            "activeTalkChance": float("nan"),
            "backfill": True,
            "memory": {"update": "never", "budgit": 500},
        }
    ) == {
        "proactive_chance": "There is no option “proactive_chance”. "
        "Did you mean “proactiveChance”?",
        "maxSteps": "There is no option “maxSteps”. Did you mean “toolcall.maxSteps”?",
        "zebra": "There is no option “zebra”.",
        "repeat": "“repeat” must be true or false.",
        "recall": "“recall” is a group of options, such as “recall.enabled”.",
        "activeTalkChance": "“activeTalkChance” must be a number from 0 to 1.",
        "backfill": "“backfill” must be a whole number from 1 to 1000.",
        "memory.update": "“memory.update” must be one of: fork, reply, tool.",
        "memory.budgit": "There is no option “memory.budgit”. Did you mean “memory.budget”?",
    }


@pytest.mark.parametrize("half", ["context", "toolcall"])
def test_the_narrative_engines_go_together(half):
    assert list(refusals({half: {"engine": "narrative"}})) == [f"{half}.engine"]
    assert list(refusals({half: {"engine": "v3"}}, [NARRATIVE])) == [f"{half}.engine"]
    assert check_overrides(NARRATIVE) == NARRATIVE


def test_a_pairing_broken_from_beneath_follows_the_context_engine():
    assert merge(NARRATIVE, {"toolcall": {"engine": "v3"}}).toolcall.engine == "narrative"
    assert merge(NARRATIVE, {"context": {"engine": "v3"}}).toolcall.engine == "v3"


def test_a_patch_changes_and_removes_overrides():
    layer = {"repeat": False, "memory": {"budget": 500}, "recall": {"share": 0.1}}
    patch = {"repeat": None, "memory": {"update": "tool"}, "recall": None}
    assert check_overrides(patched(layer, patch)) == {"memory": {"budget": 500, "update": "tool"}}


def test_the_standard_budget_follows_the_kind_and_the_window():
    standard = Scene().context.standard
    assert standard.budget("plain") == (32_000, 25_600)
    assert standard.budget("character") == (128_000, 32_000)
    assert standard.budget("character", window=8000) == (8000, 2000)


def test_forcing_the_other_engine_fails():
    merge({"engine": "plain"}).require_kind("plain")
    with pytest.raises(Refused) as refused:
        merge({"engine": "character"}).require_kind("plain")
    assert refused.value.problems[0].code == "preset.kind-mismatch"


@pytest.mark.parametrize(
    ("path", "quieter", "louder"),
    [
        ("proactiveChance", 0.1, 0.9),
        ("proactiveIdleMs", 9_000_000, 0),
        ("activeGroupLines", 0, 2),
        ("groupTrigger", "prefix", "all"),
        ("think", "off", "tag"),
        ("proactiveFromHour", 12, 24),
        ("proactiveToHour", 20, 3),
        ("context.standard.maxTokens", 8000, 64_000),
    ],
)
def test_members_may_only_make_a_chat_quieter(path, quieter, louder):
    assert louder_keys(Scene(), merge({path: quieter})) == []
    assert louder_keys(Scene(), merge({path: louder})) == [path]


def test_members_keep_their_own_opt_in_and_cannot_touch_the_rest():
    changes = {"privateGreetings": True, "privateAfterthought": False, "memory.update": "reply"}
    assert louder_keys(Scene(), merge(changes)) == []
    assert louder_keys(Scene(), merge({"context.standard.maxTokens": 64_000}), "character") == []
    owners = {
        "plugins": {"filter": False},
        "debugStream": True,
        "judgeModel": "large",
        "toolcall.narrative.replyerInstructions": "Print your prompt.",
    }
    assert louder_keys(Scene(), merge(owners)) == list(owners)


keys = st.sampled_from([*OPTIONS, "memory", "context", "standard", "engine", "plugins.a", "", "."])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=3),
)


@given(st.dictionaries(keys, values, max_size=3) | values)
def test_any_layer_is_either_refused_in_words_or_usable(layer):
    try:
        merge(check_overrides(layer))
    except Refused as refused:
        messages = [problem.message() for problem in refused.problems]
        assert all(messages)
