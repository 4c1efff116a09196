"""A memory block as a Markdown file: a label, a title and a description over its text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from characters.core.frontmatter import Document, Fields, split_document, with_values
from rpstudio.problems import Problem, Refused, refuse_errors
from rpstudio.problems import gettext_noop as _

LABEL = re.compile(r"[A-Za-z0-9_-]{1,100}")


@dataclass(frozen=True, slots=True)
class MemoryBlock:
    label: str
    title: str
    description: str
    text: str

    def as_markdown(self) -> str:
        values = {"label": self.label, "title": self.title, "description": self.description}
        header = with_values(Document(""), {key: value for key, value in values.items() if value})
        return f"---\n{header}---\n{self.text}\n"


def parse_memory_block(source: str) -> tuple[MemoryBlock, list[Problem]]:
    """The block, and warnings about it."""
    document = split_document(source)
    if document.header is None:
        wording = _("A memory block starts with frontmatter that gives its label.")
        raise Refused(Problem("memory-block.no-frontmatter", wording, line=1))
    fields = Fields(document, document.compose(), [])
    label = fields.text("label")
    if not LABEL.fullmatch(label):
        wording = _("A memory block needs a label of up to 100 letters, digits, - and _.")
        fields.report("label", Problem("memory-block.bad-label", wording))
    title, description = fields.text("title"), fields.text("description")
    fields.warn_of_unread()
    block = MemoryBlock(label, title, description, document.body.strip())
    return block, refuse_errors(fields.problems)


def read_memory_blocks(
    files: Iterable[tuple[str, str]], taken: Iterable[str] = ()
) -> tuple[list[MemoryBlock], list[Problem]]:
    """Read (name, source) pairs. A faulty file, or one whose label is taken, is skipped."""
    blocks: list[MemoryBlock] = []
    warnings: list[Problem] = []
    labels = set(taken)
    for name, source in files:
        try:
            block, problems = parse_memory_block(source)
            if block.label in labels:
                wording = _("Another memory block already has the label “%(label)s”.")
                raise Refused(Problem("memory-block.duplicate", wording, {"label": block.label}))
        except Refused as refused:
            problems = list(refused.problems)
        else:
            blocks.append(block)
            labels.add(block.label)
        warnings += [replace(problem, severity="warning", path=name) for problem in problems]
    return blocks, warnings
