"""What a file comes to in our own terms, whichever program wrote it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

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


class Playable(Part):
    name: Name
    tagline: Annotated[str, Field(max_length=200)] = ""
    about: str = ""
    tags: Annotated[str, Field(max_length=1000)] = ""
    rating: Literal["general", "mature"] = "general"
    model: Annotated[str, Field(max_length=200)] = ""
    scene: dict[str, Any] = {}
    settings: Annotated[list[Document], Field(max_length=100)] = []


class Definition(Playable):
    """A persona without its pictures. An exported card carries it whole, in its extensions."""

    preset: str
    preset_name: Annotated[str, Field(max_length=limits.NAME_CHARACTERS)] = ""
    greetings: Annotated[list[str], Field(max_length=limits.GREETINGS)] = []
    memory_blocks: Annotated[list[MemoryBlock], Field(max_length=limits.MEMORY_BLOCKS)] = []


@dataclass(frozen=True, slots=True)
class Character:
    definition: Definition
    avatar: Picture | None = None
    pictures: list[Picture] = field(default_factory=list)
    #: The name of a lorebook that came in a file of its own.
    world: str = ""


@dataclass(frozen=True, slots=True)
class Setting:
    document: Document


@dataclass(frozen=True, slots=True)
class Profile:
    #: By the names of a sampling profile's fields.
    values: dict[str, Any]
    setting: Document | None = None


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


@dataclass(frozen=True, slots=True)
class Transcript:
    messages: list[Said]
    title: str = ""
    note: str = ""
    state: dict[str, Any] = field(default_factory=dict)
    scene: dict[str, Any] = field(default_factory=dict)
    #: For each speaker that has one, the name of its card's file, without the extension.
    cards: dict[str, str] = field(default_factory=dict)
    #: The same for its group.
    group: str = ""


Content = Character | Setting | Profile | Transcript | MemoryBlock


def short_name(text: str) -> str:
    return " ".join(text.split())[: limits.NAME_CHARACTERS]
