"""What one reader gets of a stored message."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from chatsettings.core.chains import Origin
from chatsettings.core.messages import View, read
from chatsettings.core.rulebook import Rulebook
from chatsettings.core.schema import digest
from chatsettings.core.state import Effect, State
from chatsettings.core.variables import MEMORY_READER, SPEECH_READER, SYSTEM_READER
from sessions.kept_rules import guarded
from sessions.ledger.writing import as_message
from sessions.models import Entry, Member, Seat
from sessions.stage import Stage


@dataclass(frozen=True, slots=True)
class Reader:
    channel: str
    name: str
    user_id: int | None = None
    seat_id: int | None = None

    @classmethod
    def person(cls, member: Member) -> Self:
        return cls("user", member.name, user_id=member.user_id)

    @classmethod
    def character(cls, seat: Seat) -> Self:
        return cls("character", str(seat), seat_id=seat.pk)

    @classmethod
    def voice(cls, member: Member) -> Self:
        return cls("speech", SPEECH_READER, user_id=member.user_id)

    def sent(self, entry: Entry) -> bool:
        sender = (entry.author_id, entry.seat_id)
        return any(sender) and sender == (self.user_id, self.seat_id)


DIRECTOR = Reader("system", SYSTEM_READER)
MEMORY = Reader("character", MEMORY_READER)


@dataclass(frozen=True, slots=True)
class Reading:
    #: Empty where a rule that was stopped may have been hiding something from this reader.
    safe_text: str
    #: The rules that were stopped.
    stalls: tuple[Origin, ...] = ()


def view_key(stage: Stage, reader: Reader) -> str:
    """Equal for as long as old messages read the same. Empty where they read as written."""
    chains = stage.book.chains(reader.channel)
    has_eras = bool(stage.earlier_rules)
    if not (has_eras or any(chain.rules for chain in chains)):
        return ""
    # Rules that have gone may have told readers apart.
    whose = [reader.name] if has_eras else stage.book.rules_key(reader.channel, reader.name)
    # A rule's pattern can name the host and the first character.
    parties = [stage.host.name, *map(str, stage.seats[:1])]
    skips = any(chain.skips_imported for chain in chains)
    skips_all = skips and stage.may_read_settings(stage.session.host_id)
    rest = digest([reader.channel, whose, parties, skips_all], size=6)
    return stage.book.view_key(reader.channel) + rest


def view(stage: Stage, entry: Entry, reader: Reader, depth: int | None = None) -> Reading:
    """`depth` counts the newer messages. Without it, the message is read as an old one."""
    stalled = entry.data.get("stalled", [])
    message = as_message(stage, entry)

    def under(book: Rulebook, stalled: Sequence[str]) -> View:
        return read(
            book,
            message,
            State.from_json(entry.state_after),
            Effect.from_json(entry.effect),
            reader.channel,
            reader.name,
            depth=book.deepest(reader.channel) if depth is None else depth,
            stalled=stalled,
        )

    seen = guarded(entry, stage.book, stage.earlier_rules, under)
    if len(seen.outcome) > len(stalled):
        # A rule that was mounted since is slow on this message. Only one reader waits for it.
        entry.data["stalled"] = list(seen.outcome)
        Entry.objects.filter(pk=entry.pk, revision=entry.revision).update(data=entry.data)
    withheld = not reader.sent(entry) and any(
        not stage.owns_setting(reader.user_id, stall.setting_id) for stall in seen.stalls
    )
    return Reading("" if withheld else seen.text, seen.stalls)
