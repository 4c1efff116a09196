"""Puts the status from a person's export into the chat that was made from it."""

from collections.abc import Mapping

from characters.core.status import Change, Value, Variable
from sessions.access import Visit
from sessions.ledger.writing import storable
from sessions.status.board import Board
from sessions.status.models import Review
from sessions.status.showing import boards, readings


def restore_status(chat: Visit, exported: Mapping[str, Mapping[str, object]]) -> None:
    """Takes what `status_for` gave. Nothing is overwritten, and no global value is set."""
    with chat.changing():
        for board in boards(chat):
            values = exported.get(str(board.seat), {})
            for reading in readings(chat, board):
                value = _fitted(reading.variable, values.get(reading.variable.key))
                if value is not None and value != reading.variable.initial:
                    _restore(chat, board, reading.variable, value)


def _fitted(variable: Variable, value: object) -> Value | None:
    if variable.scope == "global":
        return None
    if isinstance(value, str) and not variable.is_number:
        return variable.clamp(storable(value))
    if isinstance(value, int | float) and variable.is_number and abs(value) < 1e15:
        return variable.clamp(float(value))
    return None


def _restore(chat: Visit, board: Board, variable: Variable, value: Value) -> None:
    person = chat.user.pk if variable.per_person else None
    board.lock([(variable, person)])
    cell = board.cell(variable, person)
    if cell is None or cell.value is not None:
        return
    change, end = Change(variable, person, variable.initial, value), chat.session.last_message_seq
    if variable.key in ("memory", "impression"):
        # As if one review had read the whole chat, so that a rewind still withdraws it.
        board.write(change, "memory", end, since=0)
        place = {"read_to": end, "counted_to": end}
        Review.objects.update_or_create(place, seat=board.seat, kind=Review.Kind.MEMORY)
    else:
        board.write(change, "model", 0)
