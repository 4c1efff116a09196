import pytest

from characters.core.scenes import OPTIONS, merge
from characters.models import Persona, SiteScene
from characters.scene_form import SceneForm
from rpstudio.studio.subforms import as_posted
from tests.studio.editing import Editor, signed_in, url_of

NARRATIVE = {"context": {"engine": "narrative"}, "toolcall": {"engine": "narrative"}}


def saved(typed, layer=None, **options):
    """The layer after these are typed into its form."""
    options = {"layer": layer, "beneath": {}, **options}
    posted = {name: values[0] for name, values in as_posted(SceneForm(**options)).items()}
    form = SceneForm(posted | {f"scene-{path}": text for path, text in typed.items()}, **options)
    assert form.is_valid(), form.errors
    return form.cleaned_layer


def other_values(option):
    if option.type in ("integer", "number"):
        odd = [option.minimum + 1001] if option.path.endswith("Ms") else []
        return [option.minimum, option.maximum, *odd]
    others = {"boolean": [True, False], "text": ["Two"], "switches": [{"dice": False}]}
    return list(option.choices) or others[option.type]


def test_every_option_can_be_set_in_the_form_to_each_of_its_extremes():
    options = {"beneath": {}, "offers": lambda option: True, "models": {"Two": "Two"}}
    for turn in range(5):
        wanted = {path: (other_values(each) * 5)[turn] for path, each in OPTIONS.items()}
        posted = as_posted(SceneForm(layer=wanted, **options))
        form = SceneForm({name: each[0] for name, each in posted.items()}, layer={}, **options)
        assert form.is_valid(), form.errors
        assert merge(form.cleaned_layer) == merge(wanted)


def test_people_type_minutes_seconds_and_percentages():
    typed = {"proactiveIdleMs": "90", "batchMs": "1.5", "proactiveChance": "35"}
    assert saved(typed) == {"proactiveIdleMs": 5_400_000, "batchMs": 1500, "proactiveChance": 0.35}


def test_a_model_is_picked_from_a_list_or_switched_off():
    options = {"beneath": {"site": {"judgeModel": "small"}}, "models": {"tiny": "Tiny"}}
    assert saved({"judgeModel": "tiny"}, **options) == {"judgeModel": "tiny"}
    assert saved({"judgeModel": "-"}, **options) == {"judgeModel": ""}
    assert saved({}, {"judgeModel": "retired"}, **options) == {"judgeModel": "retired"}


def test_instructions_keep_their_lines_and_can_be_emptied():
    path = "toolcall.narrative.replyerInstructions"
    layer = saved({path: "Short.\r\nDry."})
    assert OPTIONS[path].value_in(merge(layer)) == "Short.\nDry."
    assert saved({path: " "}, layer) == {}


@pytest.mark.parametrize("path", ["context.engine", "toolcall.engine"])
def test_the_narrative_engines_are_chosen_and_left_together(path):
    assert saved({path: "narrative"}) == NARRATIVE
    assert saved({path: ""}, NARRATIVE) == {}


def test_each_option_says_where_its_value_comes_from():
    beneath = {"site": {"maxBubbles": 3, "mute": False}, "persona": {"maxBubbles": 4}}
    form = SceneForm(layer={"mute": True}, beneath=beneath)
    every = (row for section in form.sections() for row in section.rows)
    rows = {row.field.name: (row.inherited, row.source, row.is_set) for row in every}
    assert rows["maxBubbles"] == ("4", "the persona", False)
    assert rows["mute"] == ("Off", "the site", True)
    assert rows["memory.budget"] == ("2000", "the default", False)


def test_an_empty_field_inherits_and_an_option_not_offered_is_kept():
    form = SceneForm(
        {"scene-maxBubbles": "", "scene-delayJitter": "0", "scene-plugins": "dice， weather"},
        layer={"maxBubbles": 2, "mute": False, "plugins": {"old": False, "kept": True}},
        beneath={},
        offers=lambda option: option.path != "mute",
    )
    assert form.is_valid()
    plugins = {"kept": True, "dice": False, "weather": False}
    assert form.cleaned_layer == {"mute": False, "delayJitter": 0, "plugins": plugins}


def test_staff_set_the_sites_and_creators_see_it(site_owner, ming):
    address = url_of(SiteScene, "changelist", site="admin")
    assert signed_in(ming).get(address).url.startswith("/admin/login/")
    signed_in(site_owner).get(address)
    Editor(site_owner, SiteScene.objects.get(), "admin").save("_continue", scene__maxBubbles=3)
    assert SiteScene.objects.get().scene == {"maxBubbles": 3}
    assert "From the site" in Editor(ming, Persona).page
