"""The one way in for files: the page, the API and a ZIP's members all come through here."""

import json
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
from chatsettings.models import ChatSetting
from rpstudio.accounts.rates import throttle
from rpstudio.accounts.storage import charge_storage
from rpstudio.llm.models import SamplingProfile
from rpstudio.problems import Problem, Refused
from rpstudio.transfer import creations
from rpstudio.transfer.casting import Shelf, cast_of
from rpstudio.transfer.chats import create_chat
from rpstudio.transfer.core.contents import Character, Profile, Setting, Transcript
from rpstudio.transfer.core.files import File, files_in, read_file, stem_of, whole
from rpstudio.transfer.core.reading import Reading
from rpstudio.transfer.models import Batch, Report
from sessions.ledger.writing import storable

Made = dict[str, object]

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
        self.shelf = Shelf(self.batch)

    def take(self, name: str, upload: IO[bytes]) -> list[Report]:
        """A report for the file, or for each file in it. No file's fault stops another."""
        throttle(self.owner, "upload")
        try:
            files = files_in(upload) or [whole(name, upload)]
        except Refused as refusal:
            self._count(total=1, done=1)
            return [self._report(name, Reading(name[:200], refusal=refusal.problems))]
        self._count(total=len(files))
        return [self._take(file) for file in files]

    def _take(self, file: File) -> Report:
        file = File(storable(file.path), cache(file.load))
        reading, self._progress = read_file(file), 0.0
        try:
            if reading.refusal:
                return self._report(file.path, reading)
            return self._keep(file, reading)
        except Refused as refusal:
            reading.refusal = refusal.problems
            return self._report(file.path, reading)
        finally:
            self._advance(1)

    def _keep(self, file: File, reading: Reading) -> Report:
        content, target = reading.content, None
        if isinstance(content, Transcript | MemoryBlock | Setting):
            target = self.target
        digest = sha256(file.load() + str(target.pk if target else "").encode()).hexdigest()
        same = Report.objects.filter(batch__owner=self.owner, digest=digest).defer("original")
        if earlier := same.last():
            is_untouched = earlier.is_untouched
            reading.notes.remark("import.duplicate", SAME_AGAIN if is_untouched else CHANGED_SINCE)
            if is_untouched:
                made = {name: getattr(earlier, name) for name in Report.MADE}
                return self._report(file.path, reading, **made)
        if isinstance(content, Transcript):
            return self._report(
                file.path, reading, digest=digest, **self._chat(file, reading, content)
            )
        with transaction.atomic():
            if isinstance(content, MemoryBlock):
                return self._report(file.path, reading, **self._memory_block(content))
            made = self._create(reading)
            report = self._report(
                file.path, reading, digest=digest, original=reading.original, **made
            )
            if reading.original:
                size = len(json.dumps(reading.original, ensure_ascii=False).encode())
                charge_storage(self.owner, report, size)
            return report

    def _create(self, reading: Reading) -> Made:
        match reading.content:
            case Character() as character:
                return self._persona(reading, character)
            case Setting(document):
                setting = creations.create_setting(self.owner, document)
                self._offer(setting)
                return {"chat_setting": setting}
            case Profile(values, document):
                return {
                    "profile": SamplingProfile.objects.create(owner=self.owner, **values),
                    "chat_setting": document and creations.create_setting(self.owner, document),
                }
        raise AssertionError(reading.kind)

    def _persona(self, reading: Reading, character: Character) -> Made:
        documents = character.definition.settings
        settings = [creations.create_setting(self.owner, document) for document in documents]
        persona = creations.create_persona(self.owner, character)
        if character.world:
            own = ChatSetting.objects.owned_by(self.owner).order_by("created_at")
            if world := own.filter(name=character.world).defer("document").last():
                settings.append(world)
            else:
                wording = gettext_noop(
                    "The card uses a lorebook that is not in it: %(names)s. Import that file for "
                    "this persona."
                )
                reading.notes.left_out("world", wording, character.world)
        for setting in settings:
            creations.mount(persona, setting)
        return {"persona": persona}

    def _offer(self, setting: ChatSetting) -> None:
        if self.target and self.target.owner_id == self.owner.pk:
            creations.mount(self.target, setting)

    def _memory_block(self, block: MemoryBlock) -> Made:
        persona = self.target or self.shelf.only_persona()
        if not (isinstance(persona, Persona) and persona.owner_id == self.owner.pk):
            wording = gettext_noop("Choose which of your own personas this memory block is for.")
            raise Refused(Problem("import.no-persona", wording, path="persona_id"))
        creations.add_memory_block(persona, block)
        return {"persona": persona}

    def _chat(self, file: File, reading: Reading, transcript: Transcript) -> Made:
        folder = stem_of(file.path.rpartition("/")[0] + ".")
        subject, speakers = cast_of(transcript, self.target, self.shelf, folder, reading.notes)
        notes, progress = reading.notes, self._advance
        return {"session": create_chat(self.owner, subject, speakers, transcript, notes, progress)}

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
        self.shelf.add(report)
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
