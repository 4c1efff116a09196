"""Stores what a file held as ordinary private rows of the person who brought it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from uuid import UUID

from django.core.files.base import ContentFile
from django.utils.translation import gettext_noop

from characters.core.memory_blocks import MemoryBlock
from characters.knowledge.models import KnowledgeBase, KnowledgeEntry
from characters.knowledge.writing import save_entries
from characters.models import ChatGroup, Persona, Preset
from chatsettings.core.documents import Document
from chatsettings.core.schema import digest
from chatsettings.models import ChatSetting
from rpstudio.accounts.models import User
from rpstudio.accounts.storage import charge_storage, require_room
from rpstudio.problems import Problem, Refused
from rpstudio.transfer.core.contents import Character, Group, Knowledge, Picture
from rpstudio.transfer.core.text import json_bytes

COLUMNS = {"name", "tagline", "about", "tags", "rating", "model", "scene"}
GROUP_COLUMNS = COLUMNS | {
    "speaker_mode",
    "opening",
    "prompt",
    "director_prompt",
    "director_edits_state",
}


class Workshop:
    """Makes one upload's rows. A setting that two of its files hold is made once, for both."""

    def __init__(self, owner: User) -> None:
        self.owner = owner
        self._settings: dict[str, UUID] = {}

    def setting(self, document: Document) -> ChatSetting:
        made = ChatSetting.objects.filter(pk=self._settings.get(_key(document)))
        if not (setting := made.first()):
            setting = ChatSetting.objects.create(owner=self.owner, document=document)
            charge_storage(self.owner, setting, len(json_bytes(document)))
            self.remember(setting)
        return setting

    def remember(self, setting: ChatSetting) -> None:
        self._settings[_key(setting.document)] = setting.pk

    def preset(self, name: str, source: str, *, is_implicit: bool = False) -> Preset:
        fields = {"owner": self.owner, "name": name, "source": source, "is_implicit": is_implicit}
        if is_implicit or not (preset := Preset.objects.filter(**fields).first()):
            preset = Preset.objects.create(**fields)
            charge_storage(self.owner, preset, len(source.encode()))
        return preset

    def knowledge(self, given: Knowledge) -> KnowledgeBase:
        articles = [article.model_dump() for article in given.entries]
        for base in KnowledgeBase.objects.owned_by(self.owner).filter(name=given.name):
            if list(base.entries.values("title", "text")) == articles:
                return base
        base = KnowledgeBase.objects.create(owner=self.owner, name=given.name)
        save_entries(base, [KnowledgeEntry(**article) for article in articles])
        return base

    def persona(self, character: Character) -> Persona:
        definition = character.definition
        size = sum(len(one.data) for one in (character.avatar, *character.pictures) if one)
        size += len(
            definition.model_dump_json(exclude={"settings", "preset", "knowledge"}).encode()
        )
        settings = [self.setting(document) for document in definition.settings]
        bases = dict.fromkeys(map(self.knowledge, definition.knowledge))
        name = definition.preset_name or definition.name
        preset = self.preset(name, definition.preset, is_implicit=not definition.preset_name)
        # Before any picture is written, since a rollback would not take it back.
        require_room(self.owner, size)
        persona = Persona.objects.create(
            owner=self.owner,
            preset=preset,
            greetings=definition.greetings,
            avatar=_file(character.avatar),
            **definition.model_dump(include=COLUMNS),
        )
        for one in character.pictures:
            persona.pictures.create(name=one.name, image=_file(one), is_sticker=one.is_sticker)
        for block in definition.memory_blocks:
            add_memory_block(persona, block)
        mount(persona, settings)
        for position, base in enumerate(bases):
            persona.knowledge_mounts.create(base=base, position=position)
        charge_storage(self.owner, persona, size)
        return persona

    def group(self, given: Group, cast: Sequence[Persona]) -> ChatGroup:
        size = len(given.definition.model_dump_json(exclude={"settings"}).encode())
        require_room(self.owner, size)
        columns = given.definition.model_dump(include=GROUP_COLUMNS)
        group = ChatGroup.objects.create(owner=self.owner, avatar=_file(given.avatar), **columns)
        for position, persona in enumerate(dict.fromkeys(cast)):
            group.castings.create(persona=persona, position=position)
        mount(group, map(self.setting, given.definition.settings))
        charge_storage(self.owner, group, size)
        return group


def add_memory_block(persona: Persona, block: MemoryBlock) -> None:
    if persona.memory_blocks.filter(label=block.label).exists():
        wording = gettext_noop("Another memory block already has the label “%(label)s”.")
        raise Refused(Problem("memory-block.duplicate", wording, {"label": block.label}))
    persona.memory_blocks.create(**asdict(block))


def mount(holder: Persona | ChatGroup, settings: Iterable[ChatSetting]) -> None:
    """After those that are there."""
    for setting in settings:
        last = max(holder.mounts.values_list("position", flat=True), default=-1)
        holder.mounts.get_or_create(setting=setting, defaults={"position": last + 1})


def _key(document: Document) -> str:
    return digest(json.dumps(document, sort_keys=True), size=16)


def _file(picture: Picture | None) -> "ContentFile[bytes] | str":
    return ContentFile(picture.data, f"picture.{picture.extension}") if picture else ""
