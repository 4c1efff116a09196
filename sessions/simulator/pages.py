from datetime import datetime, time
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from characters.core.presets import parse_preset
from characters.core.rhythm import Rhythm
from characters.core.scenes import merge
from characters.models import SiteScene
from rpstudio.accounts.rates import throttle
from rpstudio.problems import Refused
from rpstudio.studio.forms import placed
from rpstudio.studio.models import Content
from rpstudio.studio.owned import creator
from rpstudio.studio.revisions import working_content
from rpstudio.studio.sites import studio
from sessions.simulator.core.curves import curves
from sessions.simulator.core.day import read_day
from sessions.simulator.drawing import draw
from sessions.speaking.core import Character
from sessions.speaking.core.simulation import simulate

ROOMS = {"quiet": _("A quiet room"), "lively": _("A lively room"), "private": _("A private chat")}
PURPOSES = {"reply": _("to reply"), "judge": _("to judge"), "memory": _("to remember")}


class Choice(forms.Form):
    room = forms.ChoiceField(choices=ROOMS)
    day = forms.IntegerField(min_value=1, max_value=10**6)


def day_page(request: HttpRequest, kind: Any, pk: UUID) -> HttpResponse:
    """For a persona or a preset, with its draft."""
    editor: Any = studio.get_model_admin(kind)
    row, choice = editor.own_row(request, pk), Choice(request.GET)
    choice.full_clean()
    room, number = choice.cleaned_data.get("room", "quiet"), choice.cleaned_data.get("day", 1)
    context = {"title": gettext("A day in the life"), "original": row, "rooms": ROOMS}
    try:
        throttle(creator(request), "heavy")
        context |= _played(working_content(row), room, number)
    except Refused as refusal:
        context["problems"] = list(map(placed, refusal.problems))
    return editor.page(request, "simulator/day.html", context | {"room": room, "day": number})


def _played(content: Content, room: str, seed: int) -> dict[str, Any]:
    preset, zone = parse_preset(content["source"]), timezone.get_current_timezone()
    scene = merge(SiteScene.layer(), content.get("scene"), None)
    start = datetime.combine(timezone.localdate(), time(), zone)
    simulation = simulate(
        Character.of(content["name"], preset),
        scene,
        pace="lively" if room == "lively" else "quiet",
        private=room == "private",
        start=start,
        zone=zone,
        seed=seed,
    )
    day = read_day(simulation, preset.rhythm if scene.rhythm else Rhythm(), start)
    variables, calls = preset.variables(scene), simulation.model_calls
    spoken = [turn for turn in day.turns if turn.outcome == "spoke"]
    if any(variable.writer == "judge" for variable in variables):
        calls["judge"] += sum(turn.kind != "repeat" for turn in spoken)
    return {
        **draw(day, curves(variables, day, start), start),
        "is_plain": preset.kind == "plain",
        "heard": len(day.messages),
        "spoken": len(spoken),
        "calls": calls.total(),
        "purposes": [(PURPOSES[purpose], n) for purpose, n in calls.most_common() if n],
    }
