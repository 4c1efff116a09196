"""Markdown files that start with a block of YAML."""

from characters.core.frontmatter.document import Document, split_document
from characters.core.frontmatter.fields import Fields
from characters.core.frontmatter.rewriting import header_values, with_values

__all__ = ["Document", "Fields", "header_values", "split_document", "with_values"]
