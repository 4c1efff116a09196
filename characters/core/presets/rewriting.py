"""Lets a form change a preset without losing what the form does not show."""

from collections.abc import Mapping
from typing import Any

from characters.core.frontmatter import Document, header_values, split_document, with_values
from characters.core.presets.sections import SectionName, pieces, section_texts


def preset_parts(source: str) -> tuple[dict[str, Any], dict[SectionName, str]]:
    """The frontmatter and the sections as they were typed, whether or not they are valid."""
    document = split_document(source)
    return header_values(document), section_texts(document)


def rewrite_preset(
    source: str,
    values: Mapping[str, Any] | None = None,
    sections: Mapping[SectionName, str] | None = None,
) -> str:
    """The source with these frontmatter values and section texts.

    Mappings merge, lists replace, and None removes a key. A status row is matched by its `key`.
    Giving a plain preset any value makes it a character preset.
    """
    document = split_document(source)
    header, body = with_values(document, values or {}), _body(document, sections or {})
    if header == (document.header or ""):
        return document.source[: document.body_start] + body
    return f"---\n{header}---\n{body}"


def _body(document: Document, sections: Mapping[SectionName, str]) -> str:
    current = section_texts(document)
    changed = {name: text.replace("\r\n", "\n").strip() for name, text in sections.items()}
    changed = {name: text for name, text in changed.items() if text != current[name]}
    if not changed:
        return document.body
    unwritten, parts = dict(changed), []
    for piece in pieces(document):
        if piece.section not in changed:
            parts.append(document.source[piece.directive : piece.end].strip())
        elif piece.section in unwritten:
            parts.append(_written(piece.section, unwritten.pop(piece.section)))
    parts += [_written(name, text) for name, text in unwritten.items()]
    return "\n\n".join(filter(None, parts)) + "\n"


def _written(section: SectionName, text: str) -> str:
    return text if section == "persona" or not text else f"<!-- @{section} -->\n{text}"
