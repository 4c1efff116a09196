from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from characters.core.presets import parse_preset
from characters.core.scenes import Scene, merge
from characters.core.status import (
    Decay,
    StatusLine,
    Stored,
    Variable,
    add_change,
    amount_to,
    apply_lines,
    read,
    status_text,
    take_back,
    variables_in_force,
)
from characters.core.status.reviews import review_lines
from rpstudio.problems import Refused

NOON, HOUR = datetime(2027, 3, 1, 12, tzinfo=UTC), timedelta(hours=1)
ENERGY = Variable("energy", 80, maximum=100, max_delta=10, decay=Decay(80, 2 * HOUR))
MOOD = Variable("mood", "calm", label="心情", maximum=10, budget=6, decay=Decay("calm", HOUR))
TRUST = Variable("trust", 0, scope="person", minimum=-5, maximum=5)
NEWS = Variable("news", scope="global")
SECRET = Variable("secret", 1, writer="judge", visible="never")
VARIABLES = (ENERGY, MOOD, TRUST, NEWS, SECRET)


def write(*lines, variables=VARIABLES, values=None, writer="model", private=False):
    changes, ignored = apply_lines(
        variables,
        [StatusLine(*line) for line in lines],
        lambda variable, person: (values or {}).get(variable.key, variable.initial),
        writer=writer,
        private=private,
        answering=1,
        people={"Ming": 1, "Åsa": 2},
    )
    assert all(problem.message() for problem in ignored)
    after = {(change.variable.key, change.person): change.after for change in changes}
    return after, [problem.code.removeprefix("status.") for problem in ignored]


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("-5", 75),
        ("+500", 90),
        ("77", 77),
        ("3", 70),
        ("－２.５", 77.5),
        ("− 4 (the stairs)", 76),
        ("85 of 100", 85),
        ("80 -> 78", 78),
    ],
)
def test_a_signed_number_is_a_change_and_an_unsigned_one_a_target(written, value):
    assert write(("Energy", written)) == ({("energy", None): value}, [])


def test_one_reply_moves_a_number_by_max_delta_at_most_and_within_its_limits():
    assert write(*[("energy", "-8")] * 3)[0] == {("energy", None): 70}
    assert write(("energy", "+9"), values={"energy": 97})[0] == {("energy", None): 100}


def test_lines_about_people_go_to_whom_they_name():
    after, ignored = write(("trust", "+1"), ("trust", "-9", "@åsa"), ("trust", "+1", "Nobody"))
    assert (after, ignored) == ({("trust", 1): 1, ("trust", 2): -5}, ["nobody"])


def test_ignored_lines_say_why():
    lines = [("luck", "7"), ("secret", "2"), ("energy", "low"), ("mood", " "), ("", "so tired")]
    assert write(*lines, ("news", "Ming is moving"), private=True) == (
        {},
        ["undeclared", "other-writer", "not-a-number", "blank", "unreadable", "private"],
    )
    assert write(("secret", "2"), writer="judge")[0] == {("secret", None): 2}


def test_text_has_a_hard_length_and_a_soft_one():
    assert write(("心情", "quietly delighted"))[0] == {("mood", None): "quietly de"}
    assert MOOD.over_budget("quietly de")
    assert not MOOD.over_budget("calm")


def test_numbers_halve_their_distance_and_text_returns():
    assert [read(ENERGY, Stored(40, NOON), NOON + n * HOUR) for n in (0, 2, 4)] == [40, 60, 70]
    assert [read(MOOD, Stored("shy", NOON), NOON + n * HOUR) for n in (0.9, 1)] == ["shy", "calm"]


def test_a_value_of_the_old_type_reads_as_the_initial_one():
    assert (read(ENERGY, Stored("low", NOON), NOON), read(MOOD, Stored(3, NOON), NOON)) == (
        80,
        "calm",
    )


def test_a_change_lands_on_the_reading_even_when_the_total_is_out_of_bounds():
    total = add_change(TRUST, add_change(TRUST, None, 5, NOON), -10, NOON)
    total = take_back(TRUST, total, 5, NOON)
    assert read(TRUST, total, NOON) == -5
    total = add_change(TRUST, total, amount_to(TRUST, total, -4, NOON), NOON)
    assert read(TRUST, total, NOON) == -4


@given(st.lists(st.tuples(st.integers(-10, 10), st.integers(0, 600)), min_size=1), st.randoms())
def test_taking_a_change_back_is_as_if_it_was_never_made(log, dice):
    def total_of(changes):
        total = Stored(50, NOON)
        for amount, minutes in dice.sample(changes, len(changes)):
            total = add_change(ENERGY, total, amount, NOON + timedelta(minutes=minutes))
        return total

    (amount, minutes), later = log[0], NOON + 11 * HOUR
    undone = take_back(ENERGY, total_of(log), amount, NOON + timedelta(minutes=minutes))
    assert read(ENERGY, undone, later) == pytest.approx(read(ENERGY, total_of(log[1:]), later))


def test_memory_adds_its_variables_as_the_scene_says():
    def added(**memory):
        variables = variables_in_force((), merge({"memory": memory}))
        return {each.key: (each.scope, each.maximum, each.writer) for each in variables}

    assert added() == {
        "memory": ("channel", 1000, "memory"),
        "impression": ("person", 300, "memory"),
        "nickname": ("person", 30, "memory"),
        "favor": ("person", 100, "model"),
    }
    assert added(favor="memory")["favor"][2] == "memory"
    assert {writer for *_, writer in added(update="reply", favor="memory").values()} == {"model"}
    assert added(enabled=False) == {}


def test_a_preset_keeps_its_own_favor_and_loses_its_status_when_that_is_off():
    own = replace(TRUST, key="favor")
    assert [each for each in variables_in_force([own], Scene()) if each.key == "favor"] == [own]
    assert MOOD not in variables_in_force([MOOD], merge({"status": False}))


def test_memory_written_in_replies_grows_by_entries_and_forgets_the_oldest():
    variables = variables_in_force((), merge({"memory": {"update": "reply", "budget": 100}}))
    old = {"memory": "the ferry leaves at nine\nMing hates eels"}

    def remember(entry):
        return write(("memory", entry), variables=variables, values=old)[0].get(("memory", None))

    assert remember("tea soon") == "the ferry leaves at nine\nMing hates eels\ntea soon"
    assert remember("a picnic on Sunday") == "Ming hates eels\na picnic on Sunday"
    assert remember("Ming hates eels") is None
    assert remember("x" * 60) == "x" * 50


def test_the_model_sees_what_is_visible_within_the_memory_budget():
    values = {"energy": 72.46, "memory": "ferry\neels", "impression": "kind and late"}

    def shown(recent, budget):
        return status_text(
            variables_in_force(VARIABLES, Scene()),
            lambda variable, person: values.get(variable.key, variable.initial),
            people={"Ming": 1, "Åsa": 2},
            recent=recent,
            memory_budget=budget,
        )

    assert shown({1}, 2000) == (
        "How you are now (let it show, but never recite it):\n"
        "- energy: 72.5 of 100\n- mood: calm\n- memory: ferry / eels\n"
        "About Ming:\n- trust: 0 of 5\n- impression: kind and late\n- favor: 50 of 100\n"
        "About Åsa:\n- trust: 0 of 5"
    )
    assert (shown({1, 2}, 2000).count("kind"), shown({1, 2}, 30).count("kind")) == (2, 1)


@pytest.mark.parametrize(
    ("expression", "cause"), [("enrgy + 1", "“enrgy” is neither"), ("(energy", "never closed")]
)
def test_a_bad_expression_is_refused_with_its_line(expression, cause):
    source = f"---\nstatus:\n  - key: tired\n    compute: {expression}\n  - key: energy\n---\nHi"
    with pytest.raises(Refused, match=cause) as refusal:
        parse_preset(source)
    assert refusal.value.problems[0].line == 4


def test_a_reviews_answer_is_read_in_the_shapes_that_models_give():
    answer = {"memory": ["tea", 3, "rain"], "mood": None, "people": {"Bo": {"favor": -2}}}
    assert list(review_lines(answer | {"Ming": {"nickname": "Mimi"}})) == [
        StatusLine("memory", "tea\nrain"),
        StatusLine("favor", "-2", "Bo"),
        StatusLine("nickname", "Mimi", "Ming"),
    ]
