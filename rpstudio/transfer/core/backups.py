"""SillyTavern's backup of a user, and the files that are found only there."""

import re
from collections.abc import Collection
from typing import Any

from chatsettings.core.patterns.matching import fill_names
from rpstudio.problems import gettext_noop as _
from rpstudio.transfer.core import limits
from rpstudio.transfer.core.contents import Account, CastMember, Group, GroupDefinition, Role
from rpstudio.transfer.core.foreign import Foreign, Json, Several, Text
from rpstudio.transfer.core.names import short_name, stem_of
from rpstudio.transfer.core.ours import strictly
from rpstudio.transfer.core.reading import Reading
from rpstudio.transfer.core.settings import setting_of_scripts

SETTINGS = "settings.json"
#: The rest is the program's own furniture, copies of these, and its keys.
WORTH_BRINGING = re.compile(
    r"settings\.json|characters/[^/]+|(?:worlds|chats|group chats|groups|OpenAI Settings)/.+"
)
#: The `activation_strategy` with which nobody answers until they are called on.
MANUAL = 2


class Described(Foreign):
    description: Text = ""


class Personas(Foreign):
    """What SillyTavern calls personas are identities here. Each goes by its picture's file."""

    personas: dict[str, str] = {}
    persona_descriptions: dict[str, Any] = {}
    default_persona: str = ""


class ExtraBooks(Foreign):
    extra_books: Several[str] = []


class Worlds(Foreign):
    global_select: Several[str] = []
    char_lore: Several[Any] = []


class Settings(Foreign):
    user_avatar: str = ""
    power_user: Json = {}
    world_info_settings: Json = {}
    extension_settings: Json = {}


class TavernGroup(Foreign):
    name: str = ""
    members: Several[str] = []
    disabled_members: Several[str] = []
    activation_strategy: int = 0


def worth_bringing(paths: Collection[str]) -> list[str]:
    """Of a ZIP that is no backup, that is everything."""
    roots = (p.removesuffix(SETTINGS) for p in paths if p.rpartition("/")[2] == SETTINGS)
    root = min(roots, key=len, default=None)
    if root is None or not any(path.startswith(f"{root}characters/") for path in paths):
        return list(paths)
    return [p for p in paths if not p.startswith(root) or WORTH_BRINGING.fullmatch(p, len(root))]


def is_settings(data: Json) -> bool:
    return "power_user" in data or data.keys() >= {"personas", "persona_descriptions"}


def read_settings(reading: Reading, data: Json) -> Account:
    """A whole `settings.json`, or its personas alone. It can hold passwords, so it is not kept."""
    notes, reading.name = reading.notes, "SillyTavern"
    settings = Settings.read(data, notes=notes)
    given = Personas.read(settings.power_user or data, notes=notes)
    limits.require_count(len(given.personas), limits.ACCOUNT_ROWS, "personas")
    roles = []
    for file, name in given.personas.items():
        about = Described.read(given.persona_descriptions.get(file) or {}, file, notes)
        role = {
            "name": short_name(name)[:60] or "?",
            "description": fill_names(about.description.strip(), {"user": name}),
            "is_default": file == (given.default_persona or settings.user_avatar),
        }
        roles.append(strictly(Role, role, file))
        notes.remark("import.identities", _("You can now play as: %(names)s."), name)

    worlds = Worlds.read(settings.world_info_settings.get("world_info") or {}, "world_info", notes)
    for one in worlds.char_lore:
        for name in ExtraBooks.read(one, "charLore", notes).extra_books:
            wording = _("Add these further lorebooks to their personas yourself: %(names)s.")
            notes.left_out("extra-books", wording, name)
    if settings.power_user:
        wording = _("Connections, keys, themes, backgrounds, sprites and add-ons stay behind.")
        notes.left_out("program", wording)
    scripts = setting_of_scripts(reading, settings.extension_settings.get("regex"), "regex")
    return Account(
        identities=roles, settings=[scripts] if scripts else [], worlds=worlds.global_select
    )


def is_group(data: Json) -> bool:
    return "members" in data and bool(data.keys() & {"activation_strategy", "chats", "chat_id"})


def read_group(reading: Reading, data: Json) -> Group:
    group = TavernGroup.read(data, notes=reading.notes)
    limits.require_count(len(group.members), limits.SPEAKERS, "members")
    reading.name, reading.original = short_name(group.name) or reading.name, data
    for file in group.disabled_members:
        wording = _("These members were muted, and can speak here: %(names)s.")
        reading.notes.approximated("muted-member", wording, stem_of(file))
    definition = GroupDefinition(
        name=reading.name,
        speaker_mode="manual" if group.activation_strategy == MANUAL else "free",
        cast=[CastMember(name=stem_of(file), file=stem_of(file)) for file in group.members],
    )
    return Group(definition, None, uses_members_settings=True)
