"""Whether there is any memory, and the notes that a character writes for itself."""

from collections.abc import Iterable, Mapping
from typing import Any

from characters.core.status import MEMORY_KEYS, Change, Variable, describe_variables, status_text
from characters.core.status.reviews import review_lines
from sessions.models import Entry, Member, Seat
from sessions.stage import Stage
from sessions.status import queue
from sessions.status.board import Board
from sessions.status.models import Review


def has_memories(board: Board, person: Member) -> bool:
    kept = (variable for variable in board.variables if variable.key in MEMORY_KEYS)
    return any(board.value(variable, person.user_id) for variable in kept)


def refer_notes(board: Board, changes: list[Change], person: int) -> list[Change]:
    """Inside `Stage.changing()`. Returns the changes that must not be written as they stand.

    People read their memories. Under rules, a character may know what they may not, and can put it
    in any words. Its note is then only the cue for a review, which reads no hidden text.
    """
    assert board.seat.persona
    declared = board.seat.persona.preset.text.status
    keys = {*MEMORY_KEYS, *(each.key for each in declared if each.writer == "memory")}
    notes = [c for c in changes if c.variable.key in keys and not c.variable.is_number]
    if not (notes and _views_may_differ(board.stage)):
        return []
    queue.request(board.stage, board.seat, Review.Kind.MEMORY, person)
    return notes


def _views_may_differ(stage: Stage) -> bool:
    chains = stage.book.chains("user") + stage.book.chains("character")
    return any(chain.rules for chain in chains) or bool(stage.earlier_rules)


def recollect(board: Board, answering: int, query: str) -> str:
    """The notes on this chat, on the person being answered, and on anyone here who is named."""
    wanted = query.casefold()
    people = {n: p for n, p in board.people.items() if p == answering or n.casefold() in wanted}
    return status_text(
        [variable for variable in board.variables if variable.writer == "memory"],
        board.value,
        people=people,
        recent=people.values(),
        memory_budget=board.stage.scene(board.seat).memory.budget,
    )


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
    referred = refer_notes(board, changes, person.user_id)
    changes = [change for change in changes if change not in referred]
    board.lock((change.variable, change.person) for change in changes)
    for change in changes:
        if not board.is_stale(change):
            board.write(change, "memory", anchor.seq)
    queue.shorten_if_needed(board, changes, person.user_id)
