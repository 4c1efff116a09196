from sessions.context.engine import Engine
from sessions.context.narrative.engine import Narrative
from sessions.context.standard import Standard
from sessions.context.world_state import WorldState
from sessions.turns.play import Play

ENGINES: dict[str, type[Engine]] = {"standard": Standard, "v3": WorldState, "narrative": Narrative}


def engine_for(play: Play) -> Engine:
    return ENGINES[play.scene.context.engine](play)
