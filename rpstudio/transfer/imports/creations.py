"""Stores what a file held as ordinary private rows of the person who brought it."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict
from uuid import UUID

from django.core.files.base import ContentFile
from django.db import transaction
from django.utils.translation import gettext_noop

from characters.core.memory_blocks import MemoryBlock
from characters.knowledge.models import KnowledgeBase, KnowledgeEntry
from characters.knowledge.writing import save_entries
from characters.models import ChatGroup, Persona, Preset
from chatsettings.core.documents import Document
from chatsettings.core.schema import digest
from chatsettings.models import ChatSetting
from rpstudio.accounts.models import User
from rpstudio.accounts.storage import charge_storage
from rpstudio.problems import Problem, Refused
from rpstudio.transfer.core.contents import Character, Group, Knowledge, Picture
from rpstudio.transfer.core.text import json_bytes
from sessions.models import Session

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

    def setting(self, document: Document, original: object = None) -> ChatSetting:
        """`original` is what its report keeps, which counts towards the owner's storage with it."""
        if made := self._settings.get(key := _key(document)):
            # The file that made it may have been refused afterwards.
            with suppress(ChatSetting.DoesNotExist):
                return ChatSetting.objects.get(pk=made)
        setting = ChatSetting.objects.create(owner=self.owner, document=document)
        charge_storage(self.owner, setting, len(json_bytes([document, original])))
        self._settings[key] = setting.pk
        return setting

    def remember(self, setting: ChatSetting) -> None:
        self._settings[_key(setting.document)] = setting.pk

    def named_preset(self, name: str, source: str) -> Preset:
        fields = {"owner": self.owner, "name": name, "source": source, "is_implicit": False}
        if not (preset := Preset.objects.filter(**fields).first()):
            preset = Preset.objects.create(**fields)
            charge_storage(self.owner, preset, len(source.encode()))
        return preset

    def knowledge(self, given: Knowledge) -> KnowledgeBase:
        articles = [article.model_dump() for article in given.entries]
        for base in KnowledgeBase.objects.owned_by(self.owner).filter(name=given.name):
            if list(base.entries.values(*KnowledgeEntry.PARTS)) == articles:
                return base
        base = KnowledgeBase.objects.create(owner=self.owner, name=given.name, extras=given.extras)
        save_entries(base, [KnowledgeEntry(**article) for article in articles])
        return base

    def persona(self, character: Character, original: object) -> Persona:
        definition, owner = character.definition, self.owner
        settings = dict.fromkeys(map(self.setting, definition.settings))
        bases = dict.fromkeys(map(self.knowledge, definition.knowledge))
        if definition.preset_name:
            preset = self.named_preset(definition.preset_name, definition.preset)
        else:
            fields = {"name": definition.name, "source": definition.preset}
            preset = Preset.objects.create(owner=owner, is_implicit=True, **fields)
        columns = definition.model_dump(include={*COLUMNS, "greetings"})
        persona = Persona(owner=owner, preset=preset, avatar=_file(character.avatar), **columns)
        texts = [definition.model_dump(mode="json", exclude={"settings", "knowledge"}), original]
        size = sum(len(one.data) for one in (character.avatar, *character.pictures) if one)
        # Before any picture is written, since a rollback would not take it back.
        charge_storage(owner, persona, size + len(json_bytes(texts)))
        persona.save()
        for one in character.pictures:
            persona.pictures.create(name=one.name, image=_file(one), is_sticker=one.is_sticker)
        for block in definition.memory_blocks:
            add_memory_block(persona, block)
        persona.mounts.bulk_create(
            persona.mounts.model(persona=persona, setting=setting, position=position)
            for position, setting in enumerate(settings)
        )
        for position, base in enumerate(bases):
            persona.knowledge_mounts.create(base=base, position=position)
        return persona

    @transaction.atomic
    def group(self, given: Group, cast: Sequence[Persona]) -> ChatGroup:
        settings = [self.setting(document) for document in given.definition.settings]
        if given.uses_members_settings:
            mounts = (one for persona in cast for one in persona.mounts.select_related("setting"))
            settings += [one.setting for one in mounts if one.setting.is_reusable_by(self.owner.pk)]
        columns = given.definition.model_dump(include=GROUP_COLUMNS)
        group = ChatGroup(owner=self.owner, avatar=_file(given.avatar), **columns)
        charge_storage(self.owner, group, len(json_bytes(columns)) + len(given.definition.avatar))
        group.save()
        for position, persona in enumerate(dict.fromkeys(cast)):
            group.castings.create(persona=persona, position=position)
        mount(group, settings)
        return group


def add_memory_block(persona: Persona, block: MemoryBlock) -> None:
    if persona.memory_blocks.filter(label=block.label).exists():
        wording = gettext_noop("Another memory block already has the label “%(label)s”.")
        raise Refused(Problem("memory-block.duplicate", wording, {"label": block.label}))
    persona.memory_blocks.create(**asdict(block))


def mount(holder: Persona | ChatGroup | Session, settings: Iterable[ChatSetting]) -> None:
    """After those that are there. On a chat, they are its host's own."""
    whose = {"user_id": holder.host_id} if isinstance(holder, Session) else {}
    for setting in settings:
        last = max(holder.mounts.values_list("position", flat=True), default=-1)
        holder.mounts.get_or_create(setting=setting, defaults={"position": last + 1}, **whose)


def _key(document: Document) -> str:
    return digest(json.dumps(document, sort_keys=True), size=16)


def _file(picture: Picture | None) -> "ContentFile[bytes] | str":
    return ContentFile(picture.data, f"picture.{picture.extension}") if picture else ""
