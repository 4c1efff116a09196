"""A message's turn starts in the process that stored it, whose caches know the chat.

It is claimed in the message's own transaction and keeps its stage, so nothing is announced, looked
for or loaded again. If this process dies, the lease runs out like any other.
"""

from collections.abc import Callable

from django.db import transaction

from sessions.models import Turn
from sessions.stage import Stage
from sessions.turns import endings, leases
from sessions.turns.leases import Lease

Runner = Callable[[Lease, tuple[Stage, Turn]], object]

_runner: Runner | None = None


def use_runner(runner: Runner | None) -> None:
    """The dispatcher names itself for as long as it takes turns. It is called from any thread."""
    global _runner
    _runner = runner


def start_at_once(stage: Stage) -> None:
    """The last step of a change, since the stage is then the turn's."""
    runner, turns = _runner, stage.turns
    if runner is None or len(turns) != 1:
        return
    turn = turns[0]
    is_due = turn.state == Turn.State.QUEUED and turn.due_at <= stage.now
    if is_due and (lease := leases.claim(turn, stage.now)) and endings.admit(stage, turn):
        transaction.on_commit(lambda: runner(lease, (stage, turn)), robust=True)
