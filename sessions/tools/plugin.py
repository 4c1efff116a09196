from typing import Any

from django.db import transaction

from sessions.attachments.projection import EXCERPT
from sessions.memory.remembering import remember, remember_tool
from sessions.models.turns import REPORT
from sessions.tools import builtin
from sessions.tools.catalogue import behind_a_finder, catalogue
from sessions.tools.errands import DELEGATE, delegation
from sessions.tools.models import Errand
from sessions.tools.steps import succeeded
from sessions.tools.tasks import run_errand
from sessions.tools.tool import Caller, Tool
from sessions.turns.play import Play
from sessions.turns.plugins import Plugin

_REPORTED = "Your assistant has just reported. Pass on what it found, in your own way."


class ToolsPlugin(Plugin):
    name = "tools"

    def before_generate(self, play: Play) -> None:
        if play.turn.kind == REPORT:
            play.prompt.notice.append(_REPORTED)
        mode = play.preset.tool_mode(play.scene)
        if mode == "off":
            return
        play.tools += _for_memory(play)
        has_knowledge = bool(play.prompt.facts.get("knowledge_base_count"))
        tools = catalogue(play.scene, play.persona, play.person.user, has_knowledge=has_knowledge)
        if not _has_use_for(play, tools):
            return
        if mode == "delegate":
            names = tuple(tool.name for tool in tools)
            tools = [delegation(names, allowed=play.turn.kind != REPORT)]
        play.tools += behind_a_finder(tools) if mode == "search" else tools

    def on_settle(self, play: Play) -> None:
        """Only a turn that came to something changes memory, or sends the assistant off."""
        if not play.entries:
            return
        for _call, arguments in succeeded(play.prompt.steps, "remember"):
            remember(play.stage, play.seat, play.entries[0], play.person, arguments)
        for call, arguments in succeeded(play.prompt.steps, DELEGATE):
            _send_off(Errand.objects.create(call=call, person=play.person, task=arguments["task"]))


def _has_use_for(play: Play, tools: list[Tool]) -> bool:
    """A card was written without tools in mind, and gets none just for the sake of dice."""
    scene = play.scene
    asked_for = scene.toolcall.mode != "auto" or scene.toolcall.engine != "standard"
    if play.preset.kind == "character" or asked_for or scene.context.engine != "standard":
        return True
    always_there = (builtin.DICE, builtin.READ, builtin.RECALL)
    files = (each for line in play.prompt.history for each in line.attachments)
    return any(t not in always_there for t in tools) or any(f.characters > EXCERPT for f in files)


def _for_memory(play: Play) -> list[Tool]:
    """These are quick and the character's own business, so it has them in every mode."""
    memory = play.scene.memory
    about = memory.enabled and memory.update == "tool" and remember_tool(play.protocol.variables)
    if not about:
        return []
    return [Tool(**about, run=_noted), builtin.RECALL_WITH_NOTES]


async def _noted(caller: Caller, arguments: dict[str, Any]) -> str:
    return "Noted."


def _send_off(errand: Errand) -> None:
    transaction.on_commit(lambda: run_errand.delay(errand.pk), robust=True)
