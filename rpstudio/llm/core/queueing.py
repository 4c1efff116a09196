"""Who is served next when a provider takes only so many calls at once."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass

from rpstudio.llm.core.calls import Urgency


@dataclass(frozen=True, slots=True, eq=False)
class Ticket:
    urgency: Urgency
    payer: int | None


def seats_open_to(urgency: Urgency, limit: int) -> int:
    """Calls that nobody awaits start only while half the seats are free.

    So a reply seldom waits behind one, and the morning's greetings go out a few at a time.
    """
    return limit if urgency == Urgency.AWAITED else max(1, limit // 2)


class FairQueue:
    """The more urgent go first. Among equals payers take turns, those with fewest seats first."""

    def __init__(self) -> None:
        self._waiting: dict[Urgency, dict[int | None, deque[Ticket]]] = {u: {} for u in Urgency}
        self._seated: set[Ticket] = set()
        self._seats_of: Counter[int | None] = Counter()

    def __bool__(self) -> bool:
        return bool(self._seated) or any(self._waiting.values())

    def join(self, ticket: Ticket) -> None:
        self._waiting[ticket.urgency].setdefault(ticket.payer, deque()).append(ticket)

    def leave(self, ticket: Ticket) -> None:
        if ticket in self._seated:
            self._seated.remove(ticket)
            self._seats_of[ticket.payer] -= 1
            if not self._seats_of[ticket.payer]:
                del self._seats_of[ticket.payer]
        else:
            lines = self._waiting[ticket.urgency]
            lines[ticket.payer].remove(ticket)
            if not lines[ticket.payer]:
                del lines[ticket.payer]

    def admit(self, limit: int) -> Iterator[Ticket]:
        for urgency, lines in self._waiting.items():
            while lines and len(self._seated) < seats_open_to(urgency, limit):
                payer = min(lines, key=self._seats_of.__getitem__)
                line = lines.pop(payer)
                ticket = line.popleft()
                if line:
                    lines[payer] = line  # Now last, behind the other payers.
                self._seated.add(ticket)
                self._seats_of[payer] += 1
                yield ticket
