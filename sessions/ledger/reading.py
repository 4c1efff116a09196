"""What one reader gets of a stored message."""

from dataclasses import dataclass
from typing import Self

from chatsettings.core.messages import View, read
from chatsettings.core.state import Effect, State
from sessions.ledger.writing import as_message
from sessions.models import Entry, Member, Seat
from sessions.stage import Stage


@dataclass(frozen=True, slots=True)
class Reader:
    channel: str
    name: str

    @classmethod
    def person(cls, member: Member) -> Self:
        return cls("user", member.name)

    @classmethod
    def character(cls, seat: Seat) -> Self:
        return cls("character", str(seat))


DIRECTOR = Reader("system", "system")
MEMORY = Reader("character", "longTermMemory")
SPEECH = Reader("speech", "Speech")


def view(stage: Stage, entry: Entry, reader: Reader, depth: int | None = None) -> View:
    """`depth` counts the newer messages. Without it, the message is read as an old one."""
    return read(
        stage.book,
        as_message(entry),
        State.from_json(entry.state_after),
        Effect.from_json(entry.effect),
        reader.channel,
        reader.name,
        depth=stage.book.deepest(reader.channel) + 1 if depth is None else depth,
        stalled=entry.data.get("stalled"),
    )
