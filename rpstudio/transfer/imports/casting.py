"""Finds the personas behind the names in a chat or a group."""

from collections import defaultdict
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext_noop

from characters.models import ChatGroup, Persona
from rpstudio.problems import Problem, Refused
from rpstudio.transfer.core.contents import Group, GroupDefinition, Transcript
from rpstudio.transfer.core.names import short_name, stem_of
from rpstudio.transfer.core.notes import Notes
from rpstudio.transfer.imports.creations import Workshop
from rpstudio.transfer.models import Batch, Report


class Cast(NamedTuple):
    #: None for a chat that can be read, and has nobody left to answer in it.
    subject: Persona | ChatGroup | None
    #: The persona of each speaker that has one.
    speakers: dict[str, Persona]


class Shelf:
    """What a batch has brought so far, by file name, and the person's other personas."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self.owner = batch, batch.owner
        self._by_file: dict[tuple[str, str], UUID] = {}
        self._by_name: dict[str, set[UUID]] = defaultdict(set)
        self._seen = 0

    def group(self, file: str) -> ChatGroup | None:
        self._catch_up()
        found = self._by_file.get(("group", file))
        return ChatGroup.objects.filter(pk=found).first() if found else None

    def only_persona(self) -> Persona | None:
        self._catch_up()
        return _only(set().union(*self._by_name.values()))

    def persona(self, name: str, file: str, *, by_name: bool = True) -> Persona | None:
        """None if there is no telling which of several with that name is meant."""
        self._catch_up()
        if found := self._by_file.get(("persona", file)):
            return _only({found})
        if by_name and self._by_name.get(name):
            return _only(self._by_name[name])
        named = (
            Persona.objects.reusable_by(self.owner).filter(name=name).values_list("pk", flat=True)
        )
        own = set(named.filter(owner=self.owner)[:2]) if by_name else None
        return _only(own or set(named.filter(owner=None)[:2]))

    def _catch_up(self) -> None:
        reports = self.batch.reports.filter(pk__gt=self._seen).exclude(kind="memory-block")
        rows = reports.values_list("pk", "file", "name", "persona", "group")
        for pk, file, name, persona, group in rows:
            self._seen = pk
            if persona:
                self._by_name[name].add(persona)
            if persona or group:
                self._by_file["persona" if persona else "group", stem_of(file)] = persona or group
            if group:
                self._by_file |= {("group", chat): group for chat in _chats_of(group)}


def _chats_of(group: UUID) -> list[str]:
    """A SillyTavern group lists the files of its chats."""
    listed = Report.objects.filter(group=group).values_list("original__chats", flat=True).first()
    return list(map(str, listed)) if isinstance(listed, list) else []


def _only(ids: set[UUID]) -> Persona | None:
    return Persona.objects.filter(pk__in=ids).first() if len(ids) == 1 else None


def cast_of_group(definition: GroupDefinition, shelf: Shelf, notes: Notes) -> list[Persona]:
    cast = []
    for member in definition.cast:
        if persona := shelf.persona(member.name, member.file, by_name=bool(member.file)):
            cast.append(persona)
        else:
            note_absent(member.name, notes)
    return cast


def note_absent(name: str, notes: Notes) -> None:
    wording = gettext_noop("These have no persona here, and will not speak: %(names)s.")
    notes.approximated("speaker", wording, name)


def cast_of_chat(
    transcript: Transcript,
    chosen: Persona | ChatGroup | None,
    shelf: Shelf,
    path: str,
    notes: Notes,
) -> Cast:
    names = list(transcript.cards)
    chosen = chosen or shelf.group(transcript.group or stem_of(path))
    # SillyTavern keeps a character's chats in a folder that is named as its card's file.
    folder = (
        "".join(path.split("/")[-2:-1]) if len(names) == 1 and not transcript.is_bundled else ""
    )
    found = {
        name: shelf.persona(name, file or folder, by_name=bool(file) or not transcript.is_bundled)
        for name, file in transcript.cards.items()
    }
    speakers = {name: persona for name, persona in found.items() if persona}
    if isinstance(chosen, ChatGroup):
        members = list(chosen.personas.all())
        known = {name: persona for name, persona in speakers.items() if persona in members}
        return Cast(chosen, {persona.name: persona for persona in members} | known)
    if chosen:
        unknown = (name for name in names if name not in speakers)
        its_name = chosen.name if chosen.name in names else next(unknown, "".join(names[:1]))
        speakers[its_name] = chosen
    cast = list(dict.fromkeys(speakers.values()))
    if len(cast) > 1:
        return Cast(_group_of(cast, shelf, notes), speakers)
    if not (cast or transcript.is_bundled):
        wording = gettext_noop(
            "Choose the persona that this chat is with, or import its card first: %(names)s."
        )
        blanks = {"names": short_name(", ".join(names)) or "?"}
        raise Refused(Problem("import.no-persona", wording, blanks, path="persona_id"))
    return Cast(next(iter(cast), None), speakers)


def _group_of(cast: list[Persona], shelf: Shelf, notes: Notes) -> ChatGroup:
    groups = ChatGroup.objects.reusable_by(shelf.owner).filter(personas=cast[0])
    for group in groups.filter(Q(owner=shelf.owner) | Q(owner=None)).prefetch_related("personas"):
        if set(group.personas.all()) == set(cast):
            return group
    name = short_name(", ".join(persona.name for persona in cast))
    notes.remark("import.group", gettext_noop("A group was made for this chat: %(names)s."), name)
    group = Group(GroupDefinition(name=name), None, uses_members_settings=True)
    return Workshop(shelf.owner).group(group, cast)
