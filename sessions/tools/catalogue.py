"""The tools that one character may use for one person, and the tool that finds them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from uuid import UUID

from django.db.models import Q, QuerySet

from characters.core.scenes import Scene
from characters.models import Persona
from rpstudio.accounts.models import User
from rpstudio.compiled import compiled
from sessions.tools import builtin
from sessions.tools.models import ToolServer
from sessions.tools.servers import tools_of
from sessions.tools.steps import Step
from sessions.tools.tool import Caller, Tool

FINDER = "find_tools"
_FOUND = 5


def catalogue(scene: Scene, persona: Persona, user: User, *, has_knowledge: bool) -> list[Tool]:
    tools = [builtin.DICE, builtin.READ]
    tools += [builtin.RECALL] if scene.recall.enabled else []
    tools += [builtin.KNOWLEDGE] if has_knowledge else []
    for server in servers_for(user, persona):
        tools += tools_of(server)
    return tools


def servers_for(user: User, persona: Persona) -> list[ToolServer]:
    return _open_to_staff(persona.pk) if user.is_staff else _open_to(persona.pk, user.pk)


def _servers(persona: UUID, *conditions: Q) -> QuerySet[ToolServer]:
    found = ToolServer.objects.filter(Q(personas=None) | Q(personas=persona), *conditions)
    return ToolServer.objects.filter(pk__in=found.values("pk"), enabled=True)


@compiled
def _open_to_staff(persona: UUID) -> QuerySet[ToolServer]:
    return _servers(persona)


@compiled
def _open_to(persona: UUID, user: int) -> QuerySet[ToolServer]:
    return _servers(persona, Q(for_everyone=True) | Q(groups__user=user))


def behind_a_finder(tools: Sequence[Tool]) -> list[Tool]:
    def find_tools(caller: Caller, query: builtin.Query) -> str:
        """Find a tool for what you need to do, such as rolling dice or looking something up.
        The tools that it names can then be called."""
        wanted = _stems(query)
        ranked = sorted(tools, key=lambda t: -len(wanted & _stems(f"{t.name} {t.description}")))
        found = (f"{tool.name}: {' '.join(tool.description.split())[:300]}" for tool in ranked)
        others = ", ".join(tool.name for tool in ranked[_FOUND:])
        return "\n".join([*list(found)[:_FOUND], *([f"Others: {others}"] if others else [])])

    return [Tool.of(find_tools), *(replace(tool, listed=False) for tool in tools)]


def on_offer(tools: Iterable[Tool], steps: Iterable[Step]) -> list[Tool]:
    """Those that the model is told of: the listed ones, and any that it has found this turn."""
    results = (r for step in steps for r in step.results if r.data["name"] == FINDER)
    found = {line.partition(":")[0] for result in results for line in result.text.splitlines()}
    unique = {tool.name: tool for tool in reversed(list(tools))}
    return [tool for tool in reversed(unique.values()) if tool.listed or tool.name in found]


def _stems(text: str) -> set[str]:
    """Rough, but enough to rank a hundred descriptions in any language."""
    return {word[:4] for word in re.findall(r"[a-z0-9]{3,}|[^\W_a-z0-9]", text.casefold())}
