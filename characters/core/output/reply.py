"""What a model's answer means, whichever engine produced it."""

from dataclasses import dataclass

from characters.core.presets import ActionKind
from characters.core.status import StatusLine

#: The attribute that holds each action's value.
ACTION_ATTRIBUTES: dict[ActionKind, str] = {"sticker": "name", "poke": "who", "react": "emoji"}


@dataclass(frozen=True, slots=True)
class Action:
    kind: ActionKind
    #: A sticker's name, an emoji, or whom to poke (empty for the person being answered).
    value: str


@dataclass(frozen=True, slots=True)
class Later:
    minutes: float
    about: str


@dataclass(frozen=True, slots=True)
class Reply:
    bubbles: tuple[str, ...] = ()
    thoughts: tuple[str, ...] = ()
    status: tuple[StatusLine, ...] = ()
    actions: tuple[Action, ...] = ()
    later: Later | None = None
    #: The model chose to send no words. Without this, no bubbles means that it failed to.
    silent: bool = False
