"""What a character can do, what it remembers and how its replies arrive."""

from typing import Annotated, Literal

from characters.core.scenes.options import (
    HIGHER,
    LOWER,
    MINUTE,
    Labels,
    Options,
    PresetKind,
    Switch,
    Thinking,
    option,
    towards,
)
from rpstudio.problems import gettext_noop as _


class Capabilities(Options):
    section = _("Capabilities")

    engine: Annotated[
        Literal["auto", PresetKind],
        Labels(auto=_("Follow the preset"), character=_("Like a person"), plain=_("Like a story")),
    ] = option(
        "auto",
        _("Kind of preset to accept"),
        _("A character of the other kind then cannot reply. Most people leave this alone."),
    )
    status: bool = option(
        True,
        _("Status"),
        _("Keep the preset's status variables, such as mood and energy, and show them to it."),
    )
    rhythm: Annotated[bool, HIGHER] = option(
        True,
        _("Daily rhythm"),
        _("Follow the preset's sleeping and busy hours."),
    )
    mute: Annotated[bool, HIGHER] = option(
        True,
        _("Mute phrases"),
        _("Let the preset's mute phrases silence the character. Staff can always mute it."),
    )
    mute_minutes: Annotated[float, HIGHER] = option(
        10,
        _("Length of a mute"),
        _("How long a mute phrase keeps the character silent."),
        ge=0.01,
        le=1440,
    )
    actions: Switch = option(
        True,
        _("Actions"),
        _("Allow the stickers, pokes and reactions that the preset declares."),
    )
    think: Annotated[
        Literal["auto", Thinking],
        Labels(
            auto=_("Follow the preset"),
            tag=_("In a hidden tag"),
            native=_("The model's own reasoning"),
            off=_("Off"),
        ),
        towards("off"),
    ] = option(
        "auto",
        _("Thinking"),
        _("How the model thinks before it answers. Thoughts never show. Off is the fastest."),
    )
    plugins: dict[str, bool] = option(
        {},
        _("Plugins to switch off"),
        _("Names of add-ons that this site's operator installed, with commas between them."),
        max_length=100,
    )
    debug_stream: Switch = option(
        False,
        _("Show the raw stream"),
        _("Show the model's output live in the trace, to those who may read the trace."),
    )


class Memory(Options):
    section = _("Memory")

    enabled: Switch = option(
        True,
        _("Memory"),
        _("Remember what was talked about, and form an impression of each person."),
    )
    update: Annotated[
        Literal["fork", "reply", "tool"],
        Labels(
            fork=_("In the background, after a reply"),
            reply=_("As part of the reply"),
            tool=_("With a tool, when the model chooses"),
        ),
        towards("reply", "tool"),
    ] = option(
        "fork",
        _("How memory is written"),
        _("In the background is the most thorough, and costs one more model call."),
    )
    favor: Annotated[
        Literal["model", "memory"],
        Labels(model=_("In each reply"), memory=_("When memory is written")),
    ] = option(
        "model",
        _("When favour changes"),
        _("Favour is how much the character likes a person, from 0 to 100."),
    )
    budget: Annotated[int, LOWER] = option(
        2000,
        _("Memory budget (characters)"),
        _("The most that it is reminded of for one reply. Half may be about this chat."),
        ge=100,
        le=20_000,
    )


class Delivery(Options):
    section = _("Bubbles and typing")

    max_bubbles: Annotated[int, LOWER] = option(
        6,
        _("Bubbles in a reply"),
        _("Further bubbles are joined together. No text is lost."),
        ge=1,
        le=30,
    )
    max_bubble_chars: int = option(
        1500,
        _("Characters in a bubble"),
        _("A longer bubble is split, between sentences where possible."),
        ge=20,
        le=20_000,
    )
    typing_base_ms: int = option(
        800,
        _("Pause before typing"),
        _("The first bubble shows at once. Each later one waits this long, plus its typing time."),
        ge=0,
        le=MINUTE,
    )
    typing_chars_per_second: float = option(
        15,
        _("Typing speed (characters a second)"),
        _("How fast the character seems to type."),
        ge=1,
        le=100_000,
    )
    typing_min_ms: int = option(
        300,
        _("Shortest wait for a bubble"),
        _("Bubbles are at least this far apart."),
        ge=0,
        le=MINUTE,
    )
    typing_max_ms: int = option(
        5000,
        _("Longest wait for a bubble"),
        _("Bubbles are at most this far apart. With 0, they all show at once."),
        ge=0,
        le=MINUTE,
    )
    delay_jitter: float = option(
        0.4,
        _("Variation in waits"),
        _("Typing and afterthoughts come earlier or later by up to this share of their wait."),
        ge=0,
        le=1,
    )
