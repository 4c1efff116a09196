from characters.models.groups import Casting, ChatGroup, GroupMount, SpeakerMode
from characters.models.personas import MemoryBlock, Persona, PersonaMount, Picture, Preset
from characters.models.shared import Mount, Playable, Rating, SiteScene
from characters.models.uploads import Upload

__all__ = [
    "Casting",
    "ChatGroup",
    "GroupMount",
    "MemoryBlock",
    "Mount",
    "Persona",
    "PersonaMount",
    "Picture",
    "Playable",
    "Preset",
    "Rating",
    "SiteScene",
    "SpeakerMode",
    "Upload",
]
