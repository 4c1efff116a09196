"""What the stages of a character's turn, its engine and its plugins hand to one another."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from characters.core.output import Protocol, Reply
from characters.core.presets import PresetText
from characters.core.scenes import Scene
from characters.models import Persona
from rpstudio.llm.core.calls import Completion
from rpstudio.llm.routing import Route
from sessions.context.prompt import Prompt
from sessions.models import Entry, Member, Seat, Turn
from sessions.speaking.core import Outcome
from sessions.stage import Stage
from sessions.tools.tool import Tool
from sessions.turns.leases import Lease


class EndTurn(Exception):
    """Raise it from a hook to end the turn with nothing said and nothing stored."""

    def __init__(self, outcome: Outcome = "silent") -> None:
        self.outcome = outcome


def unwatched(completion: Completion) -> None:
    """Nobody is shown a draft."""


@dataclass
class Play:
    #: As it was loaded for the present stage. Settling loads it again.
    stage: Stage
    turn: Turn
    lease: Lease
    seat: Seat
    persona: Persona
    preset: PresetText
    scene: Scene
    #: The person being answered, or else the host.
    person: Member
    route: Route
    protocol: Protocol

    # Filled by prepare
    prompt: Prompt = field(default_factory=Prompt)
    tools: list[Tool] = field(default_factory=list)
    #: Called if more of the history has to leave once the prompt is complete.
    after_cut: list[Callable[["Play"], None]] = field(default_factory=list)

    # Filled by generate
    #: The engine calls this with each longer piece of the answer, for the draft.
    show: Callable[[Completion], None] = unwatched
    reply: Reply = field(default_factory=Reply)
    cut_short: bool = False

    # Filled by deliver, and stored by settle. The first entry anchors whatever the turn changed.
    entries: list[Entry] = field(default_factory=list)

    #: Anything JSON-safe that explains the turn to the persona's creator.
    trace: dict[str, Any] = field(default_factory=dict)
