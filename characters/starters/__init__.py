"""The characters and groups that a new site opens with. Each folder here is one of them.

`starter.toml` holds the row's own fields. Beside it stand `preset.md` for a persona, and
optionally `avatar.webp`, `setting.json` and a folder of `stickers`. A group's file names the
folders of its `cast`.
"""

import json
import tomllib
from pathlib import Path
from typing import Any
from uuid import NAMESPACE_URL, UUID, uuid5

from django.core.files.base import ContentFile
from django.db import transaction

from characters.models import ChatGroup, Persona, Playable, Preset
from chatsettings.models import ChatSetting
from rpstudio.studio.models import Visibility

FOLDER = Path(__file__).parent

_SHARED = {"visibility": Visibility.PUBLIC, "allow_reuse": True}


def starter_id(name: str) -> UUID:
    """The same on every site, so that a chat with a starter can move between them."""
    return uuid5(NAMESPACE_URL, f"rpstudio:starter:{name}")


@transaction.atomic
def install_starters() -> None:
    """On a site that has no presets yet. What staff then change or remove stays so."""
    if Preset.objects.filter(owner=None).exists():
        return
    # Groups last, after their casts.
    folders = (file.parent for file in sorted(FOLDER.glob("*/starter.toml"), reverse=True))
    for folder in sorted(folders, key=lambda each: not (each / "preset.md").exists()):
        _install(folder)


def _install(folder: Path) -> None:
    fields: dict[str, Any] = _SHARED | tomllib.loads((folder / "starter.toml").read_text("utf-8"))
    fields["id"], cast = starter_id(folder.name), fields.pop("cast", None)
    starter: Playable
    if cast:
        starter = group = ChatGroup.objects.create(**fields)
        for position, name in enumerate(cast):
            group.castings.create(persona_id=starter_id(name), position=position)
    else:
        source = (folder / "preset.md").read_text("utf-8")
        preset = Preset.objects.create(name=fields["name"], source=source, **_SHARED)
        starter = persona = Persona.objects.create(preset=preset, **fields)
        for file in sorted(folder.glob("stickers/*.webp")):
            persona.pictures.create(name=file.stem, image=_content(file))
    if (file := folder / "avatar.webp").exists():
        starter.avatar.save(file.name, _content(file))
    if (file := folder / "setting.json").exists():
        setting = ChatSetting.objects.create(document=json.loads(file.read_bytes()), **_SHARED)
        starter.mounts.create(setting=setting)


def _content(file: Path) -> "ContentFile[bytes]":
    return ContentFile(file.read_bytes(), file.name)
