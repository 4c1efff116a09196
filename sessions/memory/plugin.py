from sessions.speaking.core import ANSWERS
from sessions.status import queue
from sessions.status.models import Review
from sessions.turns.play import Play
from sessions.turns.plugins import Plugin


class MemoryPlugin(Plugin):
    """Has each reply remembered in the background. The status plugin does the showing."""

    name = "memory"

    def on_settle(self, play: Play) -> None:
        # What a character says unasked, such as a greeting, is read along with its next answer.
        answered = play.turn.occasion in ANSWERS
        if answered and play.preset.kind == "character" and play.scene.memory.update == "fork":
            queue.request(play.stage, play.seat, Review.Kind.MEMORY, play.person.user_id)
