"""The text that defines a character: Markdown with frontmatter, or a plain prompt."""

from characters.core.presets.parser import ActionKind, PresetText, parse_preset
from characters.core.presets.rewriting import preset_parts, rewrite_preset
from characters.core.presets.sections import SectionName

__all__ = [
    "ActionKind",
    "PresetText",
    "SectionName",
    "parse_preset",
    "preset_parts",
    "rewrite_preset",
]
