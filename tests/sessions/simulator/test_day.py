import pytest
from django.urls import reverse

from rpstudio.studio import revisions
from tests.chatting import make_persona
from tests.studio.editing import signed_in

SOURCE = """\
---
interests: [clocks]
rhythm:
  sleep: 23:00-07:30
  busy: [09:00-12:00]
status:
  - {key: energy, max: 100, initial: 80, decay: {to: 60, halfLife: 6h}}
  - {key: lateness, compute: Hour, max: 24}
  - {key: mood, initial: calm}
---
You are Mira.
"""


@pytest.fixture
def persona(ming):
    return make_persona(ming, SOURCE, visibility="public")


def day_of(row, **query):
    address = reverse(f"simulator:{row._meta.model_name}", args=[row.pk])
    return signed_in(row.owner).get(address, query).context


def test_the_rhythm_is_drawn_in_the_creators_time_zone(ming, persona):
    ming.time_zone = "Asia/Shanghai"
    ming.save()
    bands = [(each["kind"], each["x"], each["width"]) for each in day_of(persona)["bands"]]
    assert bands[:3] == [("asleep", 0, 450), ("busy", 540, 180), ("asleep", 1380, 60)]


@pytest.mark.parametrize("number", [1, 2, 3])
def test_asleep_it_only_answers_and_every_turn_has_a_reason_and_a_cost(persona, number):
    day = day_of(persona, room="lively", day=number)
    assert {turn["code"] for turn in day["turns"] if turn["x"] < 450} <= {"reply", "follow"}
    assert all(turn["why"] and turn["why"] != "It is writing." for turn in day["turns"])
    calls = {str(purpose): count for purpose, count in day["purposes"]}
    assert calls["to reply"] == sum(turn["code"] != "repeat" for turn in day["turns"])
    assert day["calls"] > day_of(persona, room="quiet", day=number)["calls"]


def test_curves_follow_decay_and_formulas(persona):
    energy, lateness = day_of(persona, room="lively")["curves"]
    from_top = next(line for line in energy["lines"] if line.startswith("0,5.0"))
    # After one half-life, 100 has come down to 80, on a scale from 0 to 100.
    assert "360,23.0" in from_top.split()
    assert (lateness["label"], lateness["is_formula"]) == ("lateness", True)


def test_the_draft_is_played_among_the_same_people(persona):
    before = day_of(persona, room="lively")
    revisions.save(persona, {"scene": {"memory": {"update": "reply"}}})
    after = day_of(persona, room="lively")
    assert (after["heard"], after["calls"] < before["calls"]) == (before["heard"], True)


def test_it_takes_a_preset_and_a_private_chat_and_is_for_the_owner_alone(persona, stranger):
    assert day_of(persona.preset, room="private", day="soon")["spoken"] > 0
    address = reverse("simulator:persona", args=[persona.pk])
    assert signed_in(stranger).get(address).status_code == 404
