"""The parts of a prompt, before an engine lays them out."""

from dataclasses import dataclass, field

from chatsettings.core.injections import Inserted
from chatsettings.core.state import Effect
from rpstudio.llm.core.calls import Sampling
from sessions.models import Entry


@dataclass
class Prompt:
    """Sections are named, for the trace. A provider's cache matches up to the first change."""

    #: Opens the prompt, and must be the same from turn to turn.
    stable: dict[str, str] = field(default_factory=dict)
    #: Follows the history, where it may change freely.
    changing: dict[str, str] = field(default_factory=dict)
    injections: list[Inserted] = field(default_factory=list)
    #: Why the character has this turn. It is for the first step alone, and is never stored.
    notice: list[str] = field(default_factory=list)

    #: Arguments of `PromptVariables` that plugins know, such as `knowledge_base_count`.
    facts: dict[str, object] = field(default_factory=dict)
    sampling: Sampling = field(default_factory=Sampling)
    #: The pending fields and lore timers that this prompt uses up, if its request succeeds.
    effect: Effect = field(default_factory=Effect)
    #: The message that this turn lengthens, and how the character reads it.
    continues: Entry | None = None
    continued_text: str = ""
    #: The first bubble's `Random`, drawn early so that its drafts show the same dice.
    first_random: float = 0.0
