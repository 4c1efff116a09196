"""Status as a member is shown it: the chat's own values, and those about themselves."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.utils.translation import gettext

from characters.core.status import MEMORY_KEYS, Value, Variable, rounded
from rpstudio.llm.core.errors import Cause, explain
from sessions.access import Visit
from sessions.status.board import Board
from sessions.status.models import Review


@dataclass(frozen=True)
class Reading:
    variable: Variable
    value: Value

    @property
    def label(self) -> str:
        return label_of(self.variable)

    @property
    def is_memory(self) -> bool:
        return self.variable.key in MEMORY_KEYS

    @property
    def is_editable(self) -> bool:
        variable = self.variable
        return variable.scope in ("channel", "user") and not (variable.compute or self.is_memory)


def label_of(variable: Variable) -> str:
    is_ours = variable.key in (*MEMORY_KEYS, "favor") and variable.label
    return gettext(variable.label) if is_ours else variable.label or variable.key


def boards(chat: Visit) -> Iterator[Board]:
    return (board for seat in chat.cast if (board := Board(chat, seat)).variables)


def readings(chat: Visit, board: Board) -> list[Reading]:
    return [
        Reading(variable, rounded(board.value(variable, chat.user.pk)))
        for variable in board.variables
        if _may_see(chat, variable)
    ]


def status_for(chat: Visit) -> dict[str, dict[str, Value]]:
    return {
        str(board.seat): {each.variable.key: each.value for each in readings(chat, board)}
        for board in boards(chat)
    }


def failures(seat_ids: Iterable[int]) -> dict[int, str]:
    """Why each seat's last background update came to nothing, for those where it did."""
    failed = Review.objects.filter(seat__in=seat_ids).exclude(failure="")
    return {
        seat: explain(Cause(why), gettext) for seat, why in failed.values_list("seat", "failure")
    }


def _may_see(chat: Visit, variable: Variable) -> bool:
    if variable.key == "memory":
        # It is written from the character's view, which may hold what one member kept from another.
        return not chat.session.is_room
    return variable.visible != "never" or chat.shows_traces
