"""One character's variables as one chat has them, and the one way to change them."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property, reduce
from itertools import product
from operator import or_
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet

from characters.core import status
from characters.core.status import StatusLine, Stored, Value, Variable, Writer, Written
from rpstudio.compiled import compiled
from sessions.ledger.writing import storable
from sessions.models import Seat
from sessions.stage import Stage
from sessions.status.models import Cell, Change, Consent

#: A variable, and the person whose it is.
Place = tuple[Variable, int | None]


class Address(NamedTuple):
    key: str
    seat_id: int | None
    person_id: int | None


class Board:
    """Values are read once, when the first is needed. People are known by their user's id."""

    def __init__(
        self, stage: Stage, seat: Seat, variables: Sequence[Variable] | None = None
    ) -> None:
        assert seat.persona
        self.stage, self.seat, self._persona = stage, seat, seat.persona
        self.variables = (
            seat.persona.preset.text.variables(stage.scene(seat))
            if variables is None
            else variables
        )

    @cached_property
    def people(self) -> dict[str, int]:
        return {member.name: member.user_id for member in self.stage.members}

    def name_of(self, person: int | None) -> str:
        return next((name for name, known in self.people.items() if known == person), "")

    def places(self) -> list[Place]:
        return [
            (variable, person)
            for variable in self.variables
            for person in (self._person_ids if variable.per_person else [None])
        ]

    def value(self, variable: Variable, person: int | None = None) -> Value:
        cell = self.cell(variable, person)
        return status.read(variable, cell.stored if cell else None, self.stage.now)

    def cell(self, variable: Variable, person: int | None = None) -> Cell | None:
        return self._cells.get(self._address(variable, person))

    def interpret(
        self, lines: Iterable[StatusLine], writer: Writer, answering: int | None
    ) -> Written:
        """What the lines would change, measured from the values that their writer was shown."""
        return status.apply_lines(
            self.variables,
            (StatusLine(*map(storable, (ln.key, ln.value, ln.who))) for ln in lines),
            self.value,
            writer=writer,
            private=not self.stage.session.is_room,
            answering=answering,
            people=self.people,
        )

    # The rest runs inside `Stage.changing()`.

    def lock(self, places: Iterable[Place]) -> None:
        """Hold these cells, and read them afresh: other chats share some of them."""
        addresses = sorted({self._address(*place) for place in places}, key=str)
        if not addresses:
            return
        missing = [address for address in addresses if address not in self._cells]
        new = [Cell(persona=self.seat.persona, **address._asdict()) for address in missing]
        Cell.objects.bulk_create(new, ignore_conflicts=True)
        wanted = reduce(or_, (Q(**address._asdict()) for address in addresses))
        held = Cell.objects.filter(wanted, persona=self._persona).select_for_update()
        self._cells |= _by_address(held.order_by("pk"))

    def is_stale(self, change: status.Change) -> bool:
        """Whether a text has been rewritten, corrected or withdrawn since its writer read it."""
        variable = change.variable
        return variable.accumulates and self.value(variable, change.person) != change.before

    def write(
        self, change: status.Change, writer: Writer, seq: int, since: int | None = None
    ) -> None:
        """To a locked cell. A number moves by the difference, which keeps other chats' changes."""
        variable, now = change.variable, self.stage.now
        cell = self._cells[self._address(variable, change.person)]
        if cell.stored and isinstance(cell.value, str) == variable.is_number:
            correct(cell, None, now)  # The preset has changed the variable's type.
        logged = change.after
        if variable.is_number:
            moved = float(change.after) - float(change.before)
            target = variable.clamp(float(self.value(variable, change.person)) + moved)
            logged = status.amount_to(variable, cell.stored, float(target), now)
            cell.store(status.add_change(variable, cell.stored, logged, now))
        else:
            cell.store(Stored(logged, now))
        Change.objects.create(
            cell=cell, value=logged, at=now, writer=writer, seat=self.seat, seq=seq, since=since
        )

    def _address(self, variable: Variable, person: int | None) -> Address:
        stays_here = variable.scope in ("channel", "user") or (
            variable.is_confidential and self.stage.session.is_room and person not in self._consents
        )
        seat_id = self.seat.pk if stays_here else None
        return Address(variable.key, seat_id, person if variable.per_person else None)

    @cached_property
    def _consents(self) -> set[int]:
        given = Consent.objects.filter(persona=self.seat.persona_id, person__in=self._person_ids)
        return set(given.values_list("person", flat=True))

    @cached_property
    def _cells(self) -> dict[Address, Cell]:
        persona, seat, people = self._persona.pk, self.seat.pk, self._person_ids
        if len(people) == 1:
            return _by_address(_cells_of_one(persona, seat, people[0]))
        return _by_address(_cells_of(persona, seat, people))

    @property
    def _person_ids(self) -> list[int]:
        return list(self.people.values())


def correct(cell: Cell, value: Value | None, now: datetime) -> None:
    """Set a locked cell by hand, or with None start it afresh. Its history goes for good."""
    cell.changes.all().delete()
    cell.value = cell.correction = value
    cell.at = cell.corrected_at = now
    cell.save()


def _cells_of(persona: UUID, seat: int, people: Sequence[int]) -> QuerySet[Cell]:
    # Spelled out, so that each part is one probe of an index, however popular the persona.
    whose = Q(person=people[0]) if len(people) == 1 else Q(person__in=people)
    parts = product((Q(seat=seat), Q(seat=None)), (whose, Q(person=None)))
    return Cell.objects.filter(reduce(or_, (Q(*part, persona=persona) for part in parts)))


@compiled
def _cells_of_one(persona: UUID, seat: int, person: int) -> QuerySet[Cell]:
    return _cells_of(persona, seat, [person])


def _by_address(cells: Iterable[Cell]) -> dict[Address, Cell]:
    return {Address(cell.key, cell.seat_id, cell.person_id): cell for cell in cells}
