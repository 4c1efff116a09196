"""The parts of a prompt, before and after an engine lays them out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from chatsettings.core.injections import Inserted
from chatsettings.core.state import Effect
from rpstudio.llm.core.calls import Message, Purpose, Sampling
from sessions.context.transcript import Line
from sessions.models import Entry

if TYPE_CHECKING:
    from sessions.tools.steps import Step

#: What a role and its separators add to a message, in characters.
MESSAGE_OVERHEAD = 10


class Part(NamedTuple):
    """One message of a request. The client joins neighbours that share a role."""

    section: str
    role: str
    text: str
    #: Tells the parts of one section apart in the trace: a sender, an injection's title.
    label: str = ""
    #: Fields of the message that replace or go beside its text: pictures, tool calls.
    extra: Message | None = None

    @classmethod
    def sections(cls, role: str, texts: dict[str, str]) -> list[Self]:
        return [cls(name, role, text) for name, text in texts.items() if text]

    @property
    def message(self) -> dict[str, Any]:
        return {"role": self.role, "content": self.text, **(self.extra or {})}


def size_of(parts: Iterable[Part]) -> int:
    return sum(len(part.text) + MESSAGE_OVERHEAD for part in parts)


@dataclass
class Prompt:
    """Sections are named, for the trace. A provider's cache matches up to the first change."""

    #: Opens the prompt, and must be the same from turn to turn.
    stable: dict[str, str] = field(default_factory=dict)
    #: Follows the history, where it may change freely.
    changing: dict[str, str] = field(default_factory=dict)
    injections: list[Inserted] = field(default_factory=list)
    #: Why the character has this turn. It is given once, at the first step, and is never stored.
    notice: list[str] = field(default_factory=list)

    #: What the character has in view, oldest first.
    history: Sequence[Line] = ()
    #: Everything from this position on is in view. 0 while the whole chat is.
    history_from: int = 0
    #: The positions of older messages that are in the prompt all the same.
    pinned: frozenset[int] = frozenset()
    #: The budget, in tokens.
    tokens: int = 0
    #: The prompt's usual size, in characters. Uncached text should be a small share.
    characters: int = 0

    #: Arguments of `PromptVariables` that plugins know, such as `knowledge_base_count`.
    facts: dict[str, Any] = field(default_factory=dict)
    sampling: Sampling = field(default_factory=Sampling)
    #: The pending fields and lore timers that this prompt uses up, if its request succeeds.
    effect: Effect = field(default_factory=Effect)
    #: The message that this turn lengthens, and how the character reads it.
    continues: Entry | None = None
    continued_text: str = ""
    #: The first bubble's `Random`, drawn early so that its drafts show the same dice.
    first_random: float = 0.0

    #: The tool steps of this turn so far.
    steps: list["Step"] = field(default_factory=list)
    #: The first request of each purpose as it went out, for the trace.
    sent: dict[Purpose, Sequence[Part]] = field(default_factory=dict)
