"""What the model is shown on each turn, and how it uses tools."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from characters.core.scenes.options import (
    LOWER,
    Labels,
    ModelName,
    Options,
    PresetKind,
    Switch,
    ToolMode,
    option,
    towards,
)
from rpstudio.problems import gettext_noop as _

Engine = Annotated[
    Literal["standard", "v3", "narrative"],
    Labels(standard=_("Standard"), v3=_("World state"), narrative=_("Narrative")),
    towards("standard"),
]
Instructions = Annotated[str, Field(max_length=8000)]

#: A character's short messages are compacted rarely and deeply, which keeps the prefix cached.
STANDARD_DEFAULTS = {"plain": (32_000, 0.8), "character": (128_000, 0.25)}


class Budget(NamedTuple):
    max_tokens: int
    refill_tokens: int


class StandardContext(Options):
    section = _("Standard context")

    max_tokens: Annotated[int | None, LOWER] = option(
        None,
        _("Prompt budget (tokens)"),
        _(
            "The most that the model reads for one reply; a token is most of a word. Past it, old "
            "messages are summarised. Usually 32,000, or 128,000 if it talks like a person."
        ),
        ge=200,
        le=10_000_000,
    )
    refill_ratio: float | None = option(
        None,
        _("Share kept after a summary"),
        _("Lower means rarer summaries. Usually 4/5, or 1/4 if it talks like a person."),
        ge=0.05,
        le=0.95,
    )

    def budget(self, kind: PresetKind, window: int | None = None) -> Budget:
        """The limits for a preset of this kind, on a model whose prompt holds `window` tokens."""
        usual_tokens, usual_ratio = STANDARD_DEFAULTS[kind]
        wanted = self.max_tokens or usual_tokens
        tokens = min(wanted, window or wanted)
        return Budget(tokens, round(tokens * (self.refill_ratio or usual_ratio)))


class WorldStateContext(Options):
    section = _("World-state context")

    max_messages: Annotated[int, LOWER] = option(
        50,
        _("Messages in view"),
        _("Older messages leave the prompt."),
        ge=1,
        le=2000,
    )
    keep_full_turn_count: Annotated[int, LOWER] = option(
        2,
        _("Turns kept in full"),
        _("These keep their thoughts, actions and results. Older turns keep only their messages."),
        ge=0,
        le=100,
    )
    memory_blocks: bool = option(
        True,
        _("Memory blocks"),
        _("Put the persona's memory blocks in every prompt."),
    )


class NarrativeContext(Options):
    section = _("Narrative context")

    max_tokens: Annotated[int, LOWER] = option(
        32_000,
        _("Script budget (tokens)"),
        _("Past it, the narrator shortens the older part of the script."),
        ge=200,
        le=10_000_000,
    )
    refill_ratio: float = option(
        0.8,
        _("Share kept after shortening"),
        _("Lower means that the script is shortened less often."),
        ge=0.05,
        le=0.95,
    )
    recent_entries: Annotated[int, LOWER] = option(
        12,
        _("Recent entries kept word for word"),
        _("Shown beside the script. New events are always shown."),
        ge=0,
        le=500,
    )


class Context(Options):
    section = _("Context")

    engine: Engine = option(
        "standard",
        _("Context engine"),
        _(
            "What the model reads of the past. Standard: all of it, the oldest part as a summary. "
            "World state: the newest messages and its memory blocks. Narrative: a running account "
            "of the story, which takes more model calls."
        ),
    )
    standard: StandardContext = StandardContext()
    v3: WorldStateContext = WorldStateContext()
    narrative: NarrativeContext = NarrativeContext()


class Recall(Options):
    section = _("Recall")

    enabled: Switch = option(
        True,
        _("Recall old messages"),
        _("Bring back messages that have left the prompt, when they bear on what is being said."),
    )
    share: Annotated[float, LOWER] = option(
        0.015,
        _("Share of the prompt for recall"),
        _("How much of what the model reads may be old messages. More is slower and dearer."),
        ge=0,
        le=0.5,
    )


class NarrativeStages(Options):
    section = _("Narrative stages")

    decoder_model: ModelName = option(
        "",
        _("Model that calls tools"),
        _("With none, the persona's own model does it."),
    )
    reply_model: ModelName = option(
        "",
        _("Model that writes the reply"),
        _("With none, the persona's own model does it."),
    )
    narrator_instructions: Instructions = option(
        "",
        _("Instructions for the narrator"),
        _("Added to the prompt that continues the script."),
    )
    decoder_instructions: Instructions = option(
        "",
        _("Instructions for calling tools"),
        _("Added to the prompt that turns the script's intent into tool calls."),
    )
    replyer_instructions: Instructions = option(
        "",
        _("Instructions for the reply"),
        _("Added to the prompt that writes the bubbles."),
    )


class ToolCalls(Options):
    section = _("Tools")

    engine: Engine = option(
        "standard",
        _("Tool engine"),
        _(
            "How it works out what to do. World state makes it think before each step. Narrative "
            "goes with the narrative context engine, and only with it."
        ),
    )
    mode: Annotated[
        Literal["auto", ToolMode],
        Labels(
            auto=_("Follow the preset"),
            delegate=_("An assistant runs them in the background"),
            native=_("The character calls them"),
            search=_("The character searches for the one it needs"),
            off=_("No tools"),
        ),
        towards("off"),
    ] = option(
        "auto",
        _("Who runs tools"),
        _("Tools let it look things up. In the background, a slow one does not hold up the chat."),
    )
    max_steps: Annotated[int, LOWER] = option(
        8,
        _("Steps in a turn"),
        _("The most model calls in one turn that uses tools."),
        ge=1,
        le=50,
    )
    narrative: NarrativeStages = NarrativeStages()
