"""Markdown presets and memory blocks, and preset text that is put together from other formats."""

import re
from collections.abc import Iterator
from dataclasses import replace

from characters.core.frontmatter import split_document
from characters.core.memory_blocks import MemoryBlock, parse_memory_block
from characters.core.presets import parse_preset
from characters.core.presets.sections import pieces
from chatsettings.core.prompts import Place, check_template
from rpstudio.problems import Problem, refuse_errors
from rpstudio.transfer.core.contents import Character, Definition
from rpstudio.transfer.core.names import short_name
from rpstudio.transfer.core.reading import Reading

#: Where foreign text would be taken for frontmatter, or for a directive.
LOOKS_LIKE_OURS = re.compile(r"\A-(?=--)|(?<=<)!(?=--\s*[@＠])")


def read_preset(reading: Reading, text: str) -> Character:
    preset = parse_preset(text)
    reading.name = short_name(preset.name) or reading.name
    reading.notes.warn(refuse_errors([*preset.warnings, *template_problems(text)]))
    tagline = short_name(preset.description)
    return Character(Definition(name=reading.name, tagline=tagline, preset=text))


def read_memory_block(reading: Reading, text: str) -> MemoryBlock:
    block, warnings = parse_memory_block(text)
    reading.name = short_name(block.title) or block.label
    reading.notes.warn(warnings)
    return replace(block, title=short_name(block.title))


def template_problems(source: str, field_ids: tuple[str, ...] = ()) -> Iterator[Problem]:
    """Each at its line in the whole preset."""
    document = split_document(source)
    declared = (*field_ids, *(variable.key for variable in parse_preset(source).status))
    for piece in pieces(document):
        text = document.source[piece.start : piece.end]
        lines_before = document.source.count("\n", 0, piece.start)
        for problem in check_template(text, Place.PERSONA_PROMPT, declared):
            # That section follows the history, where it may change freely.
            if not (piece.section == "context" and "cache" in problem.code):
                yield replace(problem, line=problem.line and problem.line + lines_before)


def preset_of(**sections: str) -> str:
    """A plain preset, from a template for each of its sections."""
    parts = []
    for name, template in sections.items():
        if text := LOOKS_LIKE_OURS.sub(r'{{expr "\g<0>"}}', template.strip()):
            parts.append(text if name == "persona" else f"<!-- @{name} -->\n{text}")
    return "\n\n".join(parts)
