"""The ways of laying a turn out for the model and getting its reply."""

from typing import Protocol

from characters.core.output import Reply
from sessions.context.standard import Standard
from sessions.context.transcript import Line
from sessions.turns.play import Play


class Engine(Protocol):
    def history(self) -> list[Line]:
        """What the character has in view. Injections and the notice are chosen from it."""

    def build(self) -> None:
        """Lay out `play.prompt`, now complete. The last chance to read the database directly."""

    async def generate(self) -> Reply: ...


def engine_for(play: Play) -> Engine:
    return Standard(play)
