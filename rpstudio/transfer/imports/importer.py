"""The one way in for files: the page, the API and a ZIP's members all come through here."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from typing import IO

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from characters.core.memory_blocks import MemoryBlock
from characters.models import ChatGroup, Persona
from rpstudio.accounts.rates import throttle
from rpstudio.problems import Problem, Refused
from rpstudio.transfer.core.contents import Account, Character, Group, Profile, Setting, Transcript
from rpstudio.transfer.core.files import File, files_in, read_file, whole
from rpstudio.transfer.core.names import short_name
from rpstudio.transfer.core.notes import Notes
from rpstudio.transfer.core.reading import Reading
from rpstudio.transfer.imports.accounts import checked_profile, restore_account
from rpstudio.transfer.imports.casting import Shelf, cast_of_chat, cast_of_group
from rpstudio.transfer.imports.chats import ChatImport
from rpstudio.transfer.imports.creations import Workshop, add_memory_block, mount
from rpstudio.transfer.imports.worlds import link_world, supply_world, world_in
from rpstudio.transfer.models import Batch, Report
from sessions.ledger.writing import storable

logger = logging.getLogger(__name__)

Made = dict[str, object]

OUR_FAULT = gettext_noop("Something went wrong on our side, and this file was not imported.")
SAME_AGAIN = gettext_noop("You imported this file before, so nothing was added.")
CHANGED_SINCE = gettext_noop(
    "You imported this file before. That copy has changed since, so this is a new one."
)


@dataclass
class Importer:
    batch: Batch
    #: Whom chats are with, and what settings and memory blocks are added to.
    target: Persona | ChatGroup | None = None

    def __post_init__(self) -> None:
        self.owner = self.batch.owner
        self.shelf, self.workshop = Shelf(self.batch), Workshop(self.owner)

    def take(self, name: str, upload: IO[bytes]) -> list[Report]:
        """A report for the file, or for each file in it. No file's fault stops another."""
        throttle(self.owner, "upload")
        try:
            files = files_in(upload) or [whole(name, upload)]
        except Refused as refusal:
            self._count(total=1, done=1)
            return [self._report(name, Reading(short_name(name), refusal=refusal.problems))]
        self._count(total=len(files))
        return [self._take(file) for file in files]

    def _take(self, file: File) -> Report:
        file = File(storable(file.path), cache(file.load))
        reading, self._progress = Reading(short_name(file.path)), 0.0
        try:
            reading = read_file(file)
            if not reading.refusal:
                return self._keep(file, reading)
        except Refused as refusal:
            reading.refusal = refusal.problems
        except Exception:
            logger.exception("A file of batch %s could not be imported", self.batch.pk)
            reading.refusal = (Problem("import.failed", OUR_FAULT),)
        finally:
            self._advance(1)
        return self._report(file.path, reading)

    def _keep(self, file: File, reading: Reading) -> Report:
        content = reading.content
        target = self.target if isinstance(content, Transcript | Setting) else None
        (hashed := sha256(file.load())).update(str(target and target.pk).encode())
        digest = hashed.hexdigest()
        if made := self._made_before(digest, reading):
            return self._report(file.path, reading, **made)
        if isinstance(content, Transcript):
            made = self._create_chat(file.path, content, reading.notes)
            return self._report(file.path, reading, digest=digest, **made)
        with transaction.atomic():
            made = self._create(file.path, reading)
            if isinstance(content, MemoryBlock | Account):
                return self._report(file.path, reading, **made)
            made |= {"digest": digest, "original": reading.original}
            return self._report(file.path, reading, **made)

    def _made_before(self, digest: str, reading: Reading) -> Made | None:
        same = Report.objects.filter(batch__owner=self.owner, digest=digest)
        if not (same.exists() and (earlier := same.defer("original").last())):
            return None
        if not earlier.is_untouched:
            reading.notes.remark("import.duplicate", CHANGED_SINCE)
            return None
        reading.notes.remark("import.duplicate", SAME_AGAIN)
        if earlier.chat_setting:
            self.workshop.remember(earlier.chat_setting)
        return {name: getattr(earlier, name) for name in (*Report.MADE, "world")}

    def _create_chat(self, path: str, transcript: Transcript, notes: Notes) -> Made:
        """In several transactions, so that nobody waits for all of a long one."""
        cast = cast_of_chat(transcript, self.target, self.shelf, path, notes)
        session = ChatImport(self.workshop, transcript, notes).store(cast, self._advance)
        if transcript.world and session.group_id:
            wording = gettext_noop(
                "A group chat has no lorebook of its own here. Add this one to the group, in the "
                "studio: %(names)s."
            )
            notes.left_out("group-world", wording, transcript.world)
        elif transcript.world:
            link_world(self.owner, session, transcript.world, notes)
        return {"session": session, "world": transcript.world}

    def _create(self, path: str, reading: Reading) -> Made:
        workshop = self.workshop
        match reading.content:
            case Character() as character:
                persona = workshop.persona(character, reading.original)
                if character.world and not character.has_world:
                    link_world(self.owner, persona, character.world, reading.notes)
                return {"persona": persona, "world": character.world}
            case Setting(document):
                setting = workshop.setting(document, reading.original)
                if self.target and self.target.owner_id == self.owner.pk:
                    mount(self.target, [setting])
                if reading.kind != "lorebook":
                    return {"chat_setting": setting}
                supply_world(self.owner, setting, path)
                return {"chat_setting": setting, "world": world_in(path)}
            case Profile(values, document):
                (profile := checked_profile(self.owner, values)).save()
                return {"profile": profile, "chat_setting": document and workshop.setting(document)}
            case Group(definition) as group:
                cast = cast_of_group(definition, self.shelf, reading.notes)
                return {"group": workshop.group(group, cast)}
            case MemoryBlock() as block:
                add_memory_block(persona := self._own_persona(), block)
                return {"persona": persona}
            case Account() as account:
                restore_account(workshop, account, reading.notes)
        return {}

    def _own_persona(self) -> Persona:
        persona = self.target or self.shelf.only_persona()
        if not (isinstance(persona, Persona) and persona.owner_id == self.owner.pk):
            wording = gettext_noop("Choose which of your own personas this memory block is for.")
            raise Refused(Problem("import.no-persona", wording, path="persona_id"))
        return persona

    def _report(self, path: str, reading: Reading, **fields: object) -> Report:
        report = self.batch.reports.create(
            file=path[-500:],
            kind=reading.kind or "",
            name=reading.name,
            counts=reading.counts,
            problems=_worded(reading.problems),
            is_refused=bool(reading.refusal),
            **fields,
        )
        # A batch holds every report until it ends, and must not hold every file with them.
        report.original = None
        return report

    def _advance(self, share: float) -> None:
        """To this share of the file at hand. Sixty-fourths add up exactly, as floats."""
        share = int(share * 64) / 64
        if share > self._progress:
            self._count(done=share - self._progress)
            self._progress = share

    def _count(self, total: int = 0, done: float = 0) -> None:
        Batch.objects.filter(pk=self.batch.pk).update(
            total=F("total") + total, done=F("done") + done, updated_at=timezone.now()
        )


def _worded(problems: Iterable[Problem]) -> list[dict[str, object]]:
    return [
        {key: storable(value) if isinstance(value, str) else value for key, value in one.items()}
        for one in (problem.as_json(gettext) for problem in problems)
    ]
