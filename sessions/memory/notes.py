"""What one persona keeps about one person, for that person to read, correct and erase."""

from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from characters.core import status
from characters.core.scenes import Scene
from characters.core.status import Variable, rounded
from characters.core.status.variables import memory_variables
from characters.models import Persona
from rpstudio.accounts.models import User
from sessions.models import Seat
from sessions.stage import Stage
from sessions.status.board import correct
from sessions.status.models import Cell, Consent, Review
from sessions.status.queue import pass_over
from sessions.status.showing import Reading


@dataclass(frozen=True)
class Note(Reading):
    #: The one chat that it belongs to, if it does not follow the person around.
    seat: Seat | None = None

    @property
    def name(self) -> str:
        return f"{self.seat.pk if self.seat else 'all'}-{self.variable.key}"


def acquaintances(user: User) -> QuerySet[Persona]:
    """The personas that keep something about this person, or are in a chat with them."""
    keeping = Cell.objects.filter(person=user).exclude(value=None).values("persona")
    seated = Seat.objects.filter(session__members__user=user).values("persona")
    return Persona.objects.filter(Q(pk__in=keeping) | Q(pk__in=seated)).select_related("preset")


class Recollection:
    def __init__(self, user: User, persona_id: UUID) -> None:
        self.user = user
        self.persona = get_object_or_404(acquaintances(user), pk=persona_id)
        self.seats = Seat.objects.filter(persona=self.persona, session__members__user=user)
        self._own_seats = self.seats.filter(session__is_room=False)
        about_them = Q(person=user) | Q(key="memory", seat__in=self._own_seats)
        self._cells = Cell.objects.filter(about_them, persona=self.persona)
        self._consent = Consent.objects.filter(person=user, persona=self.persona)

    def notes(self) -> list[Note]:
        """Those that follow the person, blank or not, and then each chat's, newest chat first."""
        now, variables = timezone.now(), self._variables()
        found: dict[tuple[int | None, str], Note] = {
            (None, key): Note(variable, rounded(variable.initial))
            for key, variable in variables.items()
            if variable.scope == "person"
        }
        cells = self._cells.filter(key__in=variables).select_related(
            "seat__session__group", "seat__persona"
        )
        for cell in cells.order_by("-seat__session__last_message_at", "seat", "pk"):
            variable = variables[cell.key]
            if cell.seat and cell.key == "memory":
                variable = memory_variables(Stage(cell.seat.session).scene(cell.seat))[0]
            value = rounded(status.read(variable, cell.stored, now))
            if cell.value is not None and value != "":
                found[cell.seat_id, cell.key] = Note(variable, value, cell.seat)
        return list(found.values())

    @transaction.atomic
    def rewrite(self, note: Note, text: str) -> None:
        person = self.user if note.variable.per_person else None
        cell, _ = Cell.objects.select_for_update().get_or_create(
            persona=self.persona, seat=note.seat, person=person, key=note.variable.key
        )
        correct(cell, text, timezone.now())

    @transaction.atomic
    def erase(self) -> None:
        """Hidden variables too. Messages that were still to be remembered are passed over."""
        for cell in self._cells.select_for_update(of=["self"]).order_by("pk"):
            correct(cell, None, timezone.now())
        pass_over(Review.objects.filter(seat__in=self._own_seats))

    @property
    def is_shared(self) -> bool:
        return self._consent.exists()

    def share(self, allowed: bool) -> None:
        if allowed:
            Consent.objects.get_or_create(person=self.user, persona=self.persona)
        else:
            self._consent.delete()

    def _variables(self) -> dict[str, Variable]:
        """Whatever any chat's scene has switched off since they were written."""
        variables = status.variables_in_force(self.persona.preset.text.status, Scene())
        return {each.key: each for each in variables if each.visible != "never"}
