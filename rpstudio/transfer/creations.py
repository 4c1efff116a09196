"""Stores what a file held as ordinary private rows of the person who brought it."""

import json
from dataclasses import asdict

from django.core.files.base import ContentFile

from characters.core.memory_blocks import MemoryBlock
from characters.models import ChatGroup, Persona, Preset
from chatsettings.core.documents import Document
from chatsettings.models import ChatSetting
from rpstudio.accounts.models import User
from rpstudio.accounts.storage import charge_storage, require_room
from rpstudio.problems import Problem, Refused, gettext_noop
from rpstudio.transfer.core.contents import Character, Picture, Playable

COLUMNS = {"name", "tagline", "about", "tags", "rating", "model", "scene"}


def create_setting(owner: User, document: Document) -> ChatSetting:
    setting = ChatSetting.objects.create(owner=owner, document=document)
    charge_storage(owner, setting, len(json.dumps(document, ensure_ascii=False).encode()))
    return setting


def create_persona(owner: User, character: Character, preset: Preset | None = None) -> Persona:
    definition = character.definition
    files = [picture for picture in (character.avatar, *character.pictures) if picture]
    size = sum(len(picture.data) for picture in files)
    size += len(definition.model_dump_json(exclude={"settings"}).encode())
    # Before any picture is written, since a rollback would not take it back.
    require_room(owner, size)
    preset = preset or Preset.objects.create(
        owner=owner,
        name=definition.preset_name or definition.name,
        source=definition.preset,
        is_implicit=not definition.preset_name,
    )
    persona = Persona.objects.create(
        owner=owner,
        preset=preset,
        greetings=definition.greetings,
        **columns_of(definition, character.avatar),
    )
    for picture in character.pictures:
        image = _file(picture)
        persona.pictures.create(name=picture.name, image=image, is_sticker=picture.is_sticker)
    for block in definition.memory_blocks:
        add_memory_block(persona, block)
    charge_storage(owner, persona, size)
    return persona


def columns_of(playable: Playable, avatar: Picture | None) -> dict[str, object]:
    return {**playable.model_dump(include=COLUMNS), "avatar": _file(avatar) if avatar else ""}


def add_memory_block(persona: Persona, block: MemoryBlock) -> None:
    if persona.memory_blocks.filter(label=block.label).exists():
        wording = gettext_noop("Another memory block already has the label “%(label)s”.")
        raise Refused(Problem("memory-block.duplicate", wording, {"label": block.label}))
    persona.memory_blocks.create(**asdict(block))


def mount(holder: Persona | ChatGroup, setting: ChatSetting) -> None:
    """After those that are there."""
    positions = holder.mounts.values_list("position", flat=True)
    last = {"position": max(positions, default=-1) + 1}
    holder.mounts.get_or_create(setting=setting, defaults=last)


def _file(picture: Picture) -> "ContentFile[bytes]":
    return ContentFile(picture.data, f"picture.{picture.extension}")
