"""Whether there is any memory, and the tool with which the model writes it when it chooses."""

from collections.abc import Iterable, Mapping
from typing import Any

from characters.core.status import MEMORY_KEYS, Variable, describe_variables
from characters.core.status.reviews import review_lines
from sessions.models import Entry, Member, Seat
from sessions.stage import Stage
from sessions.status import queue
from sessions.status.board import Board


def has_memories(board: Board, person: Member) -> bool:
    kept = (variable for variable in board.variables if variable.key in MEMORY_KEYS)
    return any(board.value(variable, person.user_id) for variable in kept)


def remember_tool(variables: Iterable[Variable]) -> dict[str, Any] | None:
    """The tool's name, description and parameters. None if it would have nothing to write."""
    written = [variable for variable in variables if variable.writer == "memory"]
    if not written:
        return None
    properties = {each.key: {"type": "string"} for each in written}
    properties["who"] = {"type": "string", "description": "If not the person you are answering."}
    return {
        "name": "remember",
        "description": "Keep something in mind for later. Give only what changes, and change a "
        f"number with a sign, like +2.\n{describe_variables(written)}",
        "parameters": {"type": "object", "properties": properties},
    }


def remember(
    stage: Stage, seat: Seat, anchor: Entry, person: Member, arguments: Mapping[str, Any]
) -> None:
    """Inside `Stage.changing()`. What is written stands and falls with `anchor`."""
    values = dict(arguments)
    lines = review_lines(values, str(values.pop("who", None) or ""))
    board = Board(stage, seat)
    changes = board.interpret(lines, "memory", person.user_id).changes
    board.lock((change.variable, change.person) for change in changes)
    for change in changes:
        if not board.is_stale(change):
            board.write(change, "memory", anchor.seq)
    queue.shorten_if_needed(board, changes, person.user_id)
