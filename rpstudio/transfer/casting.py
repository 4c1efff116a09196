"""Finds the personas behind the names in a chat."""

from functools import cached_property

from django.utils.translation import gettext_noop

from characters.models import ChatGroup, Persona
from rpstudio.problems import Problem, Refused
from rpstudio.transfer.core.contents import Transcript, short_name
from rpstudio.transfer.core.files import stem_of
from rpstudio.transfer.core.notes import Notes
from rpstudio.transfer.models import Batch, Report


class Shelf:
    """What a batch has brought so far, by file name, and the person's other personas."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self.owner = batch, batch.owner

    @cached_property
    def _made(self) -> dict[tuple[str, str], Persona | ChatGroup]:
        reports = self.batch.reports.select_related("persona", "group").defer("original")
        return {key: row for report in reports for key, row in self._keyed(report).items()}

    def add(self, report: Report) -> None:
        self._made.update(self._keyed(report))

    def _keyed(self, report: Report) -> dict[tuple[str, str], Persona | ChatGroup]:
        rows = {"persona": report.persona, "group": report.group}
        return {(kind, stem_of(report.file)): row for kind, row in rows.items() if row}

    def group(self, file: str) -> ChatGroup | None:
        found = self._made.get(("group", file))
        return found if isinstance(found, ChatGroup) else None

    def only_persona(self) -> Persona | None:
        return _only({row for row in self._made.values() if isinstance(row, Persona)})

    def persona(self, name: str, file: str) -> Persona | None:
        """None if there is no telling which of several with that name is meant."""
        if isinstance(found := self._made.get(("persona", file)), Persona):
            return found
        brought = {row for row in self._made.values() if isinstance(row, Persona)}
        if named := {persona for persona in brought if persona.name == name}:
            return _only(named)
        own = Persona.objects.owned_by(self.owner).filter(name=name)[:2]
        starters = Persona.objects.open_to(self.owner).filter(owner=None, name=name)[:2]
        return _only(set(own) or set(starters))


def _only(personas: set[Persona]) -> Persona | None:
    return personas.pop() if len(personas) == 1 else None


def cast_of(
    transcript: Transcript,
    chosen: Persona | ChatGroup | None,
    shelf: Shelf,
    folder: str,
    notes: Notes,
) -> tuple[Persona | ChatGroup, dict[str, Persona]]:
    """Whom the chat is with, and the persona for each speaker that has one.

    SillyTavern keeps a character's chats in a folder that is named as its card's file.
    """
    names = list(transcript.cards)
    chosen = chosen or shelf.group(transcript.group)
    if isinstance(chosen, ChatGroup):
        return chosen, {persona.name: persona for persona in chosen.personas.all()}
    files = {name: file or folder * (len(names) == 1) for name, file in transcript.cards.items()}
    speakers = {name: found for name in names if (found := shelf.persona(name, files[name]))}
    if chosen:
        unknown = (name for name in names if name not in speakers)
        its_name = chosen.name if chosen.name in names else next(unknown, next(iter(names), ""))
        speakers[its_name] = chosen
    cast = list(dict.fromkeys(speakers.values()))
    if not cast:
        wording = gettext_noop(
            "Choose the persona that this chat is with, or import its card first: %(names)s."
        )
        blanks = {"names": short_name(", ".join(names)) or "?"}
        raise Refused(Problem("import.no-persona", wording, blanks, path="persona_id"))
    return (cast[0] if len(cast) == 1 else _group_of(cast, shelf, notes)), speakers


def _group_of(cast: list[Persona], shelf: Shelf, notes: Notes) -> ChatGroup:
    groups = ChatGroup.objects.owned_by(shelf.owner).filter(personas=cast[0])
    for group in groups.prefetch_related("personas"):
        if set(group.personas.all()) == set(cast):
            return group
    name = short_name(", ".join(persona.name for persona in cast))
    group = ChatGroup.objects.create(owner=shelf.owner, name=name)
    for position, persona in enumerate(cast):
        group.castings.create(persona=persona, position=position)
    wording = gettext_noop(
        "A group was made for this chat: %(names)s. Its members' lore and rules work there once "
        "you mount them on it, in the studio."
    )
    notes.remark("import.group", wording, name)
    return group
