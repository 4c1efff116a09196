"""Personas and groups as a person may take them away, less any part that they may not read."""

from base64 import b64encode
from collections.abc import Iterable, Mapping
from typing import Any
from uuid import UUID

from django.db.models.fields.files import FieldFile

from characters.core.memory_blocks import MemoryBlock
from characters.knowledge.models import KnowledgeBase, KnowledgeEntry
from characters.models import ChatGroup, Mount, Persona
from chatsettings.core.documents import Document
from rpstudio.accounts.models import User
from rpstudio.transfer.core.contents import (
    CastMember,
    Character,
    Definition,
    GroupDefinition,
    Knowledge,
    Picture,
)
from rpstudio.transfer.core.foreign import Json
from rpstudio.transfer.imports.creations import COLUMNS, GROUP_COLUMNS
from rpstudio.transfer.models import Report


def character_of(persona: Persona, user: User) -> Character:
    blocks = persona.memory_blocks.values(*persona.memory_blocks.model.PARTS)
    bases = (mount.base for mount in persona.knowledge_mounts.select_related("base"))
    definition = Definition(
        **_columns(persona, COLUMNS),
        settings=readable(persona.mounts.select_related("setting"), user),
        preset=persona.preset.source,
        preset_name="" if persona.preset.is_implicit else persona.preset.name,
        greetings=persona.greetings,
        memory_blocks=[MemoryBlock(**block) for block in blocks],
        knowledge=[knowledge_of(base) for base in bases if base.is_reusable_by(user.pk)],
    )
    pictures = (
        picture_in(row.image, row.name, is_sticker=row.is_sticker)
        for row in persona.pictures.order_by("pk")
    )
    return Character(definition, picture_in(persona.avatar), list(filter(None, pictures)))


def knowledge_of(base: KnowledgeBase) -> Knowledge:
    entries = list(base.entries.values(*KnowledgeEntry.PARTS))
    return Knowledge(name=base.name, entries=entries, extras=base.extras)


def original_of(persona: Persona, user: User) -> Json | None:
    """For its owner alone, since it may hold what they have taken out of the persona since."""
    reports = Report.objects.filter(persona=persona, batch__owner=user, kind="card")
    return reports.filter(original__isnull=False).values_list("original", flat=True).first()


def definition_of(group: ChatGroup, user: User, files: Mapping[UUID, str]) -> GroupDefinition:
    cast = [casting.persona for casting in group.castings.select_related("persona")]
    avatar = picture_in(group.avatar)
    return GroupDefinition(
        **_columns(group, GROUP_COLUMNS),
        settings=readable(group.mounts.select_related("setting"), user),
        cast=[CastMember(name=one.name, file=files.get(one.pk, "")) for one in cast],
        avatar=b64encode(avatar.data).decode() if avatar else "",
    )


def readable(mounts: Iterable[Mount], user: User) -> list[Document]:
    return [mount.setting.document for mount in mounts if mount.setting.is_reusable_by(user.pk)]


def picture_in(file: FieldFile, name: str = "main", *, is_sticker: bool = False) -> Picture | None:
    if not (file and file.storage.exists(str(file.name))):
        return None
    with file.open("rb"):
        return Picture(name, file.read(), str(file.name).rpartition(".")[2], is_sticker)


def _columns(row: Persona | ChatGroup, names: set[str]) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}
