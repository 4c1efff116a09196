"""What a file comes to in our own terms, whichever program wrote it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from characters.core.memory_blocks import MemoryBlock
from chatsettings.core.documents import Document
from chatsettings.core.schema import Filled, Part, Source
from rpstudio.transfer.core import limits

Name = Annotated[Filled, Field(max_length=limits.NAME_CHARACTERS)]


@dataclass(frozen=True, slots=True)
class Picture:
    name: str
    data: bytes
    extension: str
    is_sticker: bool = False


class Ours(Part):
    """A part of a format of our own. Files use camel case, and code the fields' own names."""

    model_config = ConfigDict(validate_by_name=True, extra="ignore")


class Article(Ours):
    title: Name
    text: Annotated[str, Field(max_length=100_000)]
    extras: dict[str, Any] = {}


class Knowledge(Ours):
    name: Name
    entries: Annotated[list[Article], Field(max_length=limits.ARTICLES)] = []
    extras: dict[str, Any] = {}


class Playable(Ours):
    name: Name
    tagline: Annotated[str, Field(max_length=200)] = ""
    about: str = ""
    tags: Annotated[str, Field(max_length=1000)] = ""
    rating: Literal["general", "mature"] = "general"
    model: Annotated[str, Field(max_length=200)] = ""
    scene: dict[str, Any] = {}
    settings: Annotated[list[Document], Field(max_length=limits.MOUNTS)] = []


class Definition(Playable):
    """A persona without its pictures. An exported card carries it whole, in its extensions."""

    preset: str
    preset_name: Annotated[str, Field(max_length=limits.NAME_CHARACTERS)] = ""
    greetings: Annotated[list[str], Field(max_length=limits.GREETINGS)] = []
    memory_blocks: Annotated[list[MemoryBlock], Field(max_length=limits.MEMORY_BLOCKS)] = []
    knowledge: Annotated[list[Knowledge], Field(max_length=limits.MOUNTS)] = []


@dataclass(frozen=True, slots=True)
class Character:
    definition: Definition
    avatar: Picture | None = None
    pictures: list[Picture] = field(default_factory=list)
    #: The name of a lorebook that is a file of its own, and whether the card holds a copy of it.
    world: str = ""
    has_world: bool = False


class CastMember(Ours):
    name: str
    #: The name of its card's file, without the extension.
    file: str = ""


class GroupDefinition(Playable):
    speaker_mode: Literal["director", "free", "manual"] = "free"
    opening: str = ""
    prompt: str = ""
    director_prompt: str = ""
    director_edits_state: bool = False
    cast: Annotated[list[CastMember], Field(max_length=limits.SPEAKERS)] = []
    #: In base64.
    avatar: str = ""


@dataclass(frozen=True, slots=True)
class Group:
    definition: GroupDefinition
    avatar: Picture | None
    #: In SillyTavern, a card's lore and scripts work in its groups too.
    uses_members_settings: bool = False


class Role(Ours):
    name: Annotated[Filled, Field(max_length=60)]
    description: Annotated[str, Field(max_length=10_000)] = ""
    is_default: bool = False


class PresetSource(Ours):
    name: Name
    source: str = ""


class Account(Ours):
    """What a person has that is no file of its own."""

    identities: Annotated[list[Role], Field(max_length=limits.ACCOUNT_ROWS)] = []
    #: By the names of a sampling profile's fields.
    profiles: Annotated[list[dict[str, Any]], Field(max_length=limits.ACCOUNT_ROWS)] = []
    presets: Annotated[list[PresetSource], Field(max_length=limits.ACCOUNT_ROWS)] = []
    knowledge: Annotated[list[Knowledge], Field(max_length=limits.ACCOUNT_ROWS)] = []
    #: The settings that they use in all their private chats.
    settings: Annotated[list[Document], Field(max_length=limits.MOUNTS)] = []
    #: More of those, by the names of lorebooks that are files of their own.
    worlds: Annotated[list[str], Field(exclude=True)] = []


@dataclass(frozen=True, slots=True)
class Setting:
    document: Document


@dataclass(frozen=True, slots=True)
class Profile:
    #: By the names of a sampling profile's fields.
    values: dict[str, Any]
    setting: Document | None = None


class Attached(Ours):
    name: Name
    #: In base64.
    data: str


class Outcome(Ours):
    """What the rules made of a message when it was written, so that they need not run again."""

    changes: dict[str, Any] = {}
    random: Annotated[float, Field(ge=0, lt=1)] | None = None


@dataclass(frozen=True, slots=True)
class Said:
    source: Source
    sender: str
    #: Every version of the message, of which one is `chosen`.
    variants: tuple[str, ...]
    chosen: int = 0
    #: Without a zone where the file gave none.
    sent_at: datetime | None = None
    hidden_from_model: bool = False
    pinned: bool = False
    #: One for each variant, or none at all.
    outcomes: tuple[Outcome, ...] = ()
    attachments: tuple[Attached, ...] = ()
    #: How much of each variant scripts have rewritten. Other programs do not say, and mean all.
    rewritten: tuple[int, ...] = ()
    #: That part is a person's view, from an export for somebody who may not read the sources.
    as_shown: bool = False


@dataclass(frozen=True, slots=True)
class Transcript:
    messages: list[Said]
    title: str = ""
    note: str = ""
    #: The name of its own lorebook.
    world: str = ""
    state: dict[str, Any] = field(default_factory=dict)
    scene: dict[str, Any] = field(default_factory=dict)
    #: For each speaker that has one, the name of its card's file, without the extension.
    cards: dict[str, str] = field(default_factory=dict)
    #: The same for its group.
    group: str = ""
    user_name: str = ""
    #: It is part of an account, so a card that is not beside it was somebody else's.
    is_bundled: bool = False
    #: The person's own settings for this chat.
    settings: list[Document] = field(default_factory=list)
    profile: str = ""
    #: What each character feels and remembers, by its name.
    status: dict[str, dict[str, Any]] = field(default_factory=dict)


Content = Character | Setting | Profile | Transcript | MemoryBlock | Group | Account
