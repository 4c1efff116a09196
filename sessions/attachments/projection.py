"""How attachments and long tool results read in a prompt. Every engine shows them this way."""

from collections.abc import Iterable
from typing import NamedTuple

from sessions.context.core.secrets import shared_words
from sessions.ledger.reading import Reader, view
from sessions.models import Entry
from sessions.stage import Stage

#: How much of a file or a result stands in the prompt. The `read` tool fetches the rest.
EXCERPT = 4000

SPENT = "(You read this at the time. Ask again if you need it.)"


class Attached(NamedTuple):
    """What a message keeps of an attachment, so that reading it costs no query."""

    id: str
    name: str
    is_image: bool
    #: A text file's length, and how it begins.
    characters: int = 0
    excerpt: str = ""


def attached_to(entry: Entry) -> tuple[Attached, ...]:
    return tuple(Attached(**each) for each in entry.data.get("attachments", ()))


def attached_for(stage: Stage, entry: Entry, reader: Reader, text: str) -> tuple[Attached, ...]:
    """Attachments go with their message, whose `text` this reader gets. Where rules tell readers
    apart, as for a whisper, they go only to those who get the most of its words."""
    if "attachments" not in entry.data or not text:
        return ()
    by_reader = stage.earlier_rules or stage.book.chain(entry.source, reader.channel).reads_reader
    if by_reader and not reader.sent(entry):
        everyone = (Reader(reader.channel, str(who)) for who in (*stage.members, *stage.seats))
        most = max(shared_words(entry.text, view(stage, entry, r).safe_text) for r in everyone)
        if shared_words(entry.text, text) < most:
            return ()
    return attached_to(entry)


def with_attachments(text: str, attachments: Iterable[Attached]) -> str:
    return "\n\n".join([text, *map(_described, attachments)])


def of_result(result: Entry) -> str:
    return page(result.text, f"result:{result.seq}")


def page(text: str, reference: str, offset: int = 0, size: int = EXCERPT) -> str:
    return text[offset : offset + size] + _rest(len(text), reference, offset + size)


def _described(attached: Attached) -> str:
    if attached.is_image:
        return f"[Picture: {attached.name}]"
    rest = _rest(attached.characters, f"file:{attached.id}", len(attached.excerpt))
    return f"[File: {attached.name}]\n{attached.excerpt}" + (rest or "\n[End of file]")


def _rest(length: int, reference: str, offset: int) -> str:
    if length <= offset:
        return ""
    return f'\n[{length - offset} more characters: read reference "{reference}", offset {offset}]'
