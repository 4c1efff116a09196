from typing import Any

from django import template

from sessions.access import Visit
from sessions.status.showing import boards, failures, readings

register = template.Library()


@register.simple_tag
def status_cards(chat: Visit) -> list[dict[str, Any]]:
    shown = [(board, readings(chat, board)) for board in boards(chat)]
    failed = failures([board.seat.pk for board, _ in shown])
    return [
        {
            "seat": board.seat,
            "readings": [each for each in found if each.value != "" and not each.is_memory],
            "editable": chat.can_direct and any(each.is_editable for each in found),
            "remembers": any(each.is_memory or each.variable.per_person for each in found),
            "failure": failed.get(board.seat.pk),
        }
        for board, found in shown
    ]
