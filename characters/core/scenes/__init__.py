"""The behaviour options in force for one persona in one session."""

from characters.core.scenes.context import Budget
from characters.core.scenes.layers import (
    Layer,
    Origin,
    check_overrides,
    louder_keys,
    merge,
    origins,
    patched,
)
from characters.core.scenes.options import Option, PresetKind, Thinking, ToolMode
from characters.core.scenes.schema import OPTIONS, Scene

__all__ = [
    "OPTIONS",
    "Budget",
    "Layer",
    "Option",
    "Origin",
    "PresetKind",
    "Scene",
    "Thinking",
    "ToolMode",
    "check_overrides",
    "louder_keys",
    "merge",
    "origins",
    "patched",
]
