"""Adding to the ledger. Everything here but `plan` runs inside `Stage.changing()`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from chatsettings.core.messages import Message, Written, write
from chatsettings.core.state import Effect, State
from rpstudio.accounts.models import User
from sessions import dice
from sessions.models import Entry
from sessions.rewritten import rewritten_part
from sessions.stage import Stage

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and half of a surrogate pair is no text in any encoding."""
    return _UNSTORABLE.sub("\ufffd", text).replace("\r\n", "\n")


def new_message(person: User, **fields: object) -> Entry:
    """An unsaved message, dated for this person: its sender, or else the host."""
    defaults = {"random": dice.random(), "time_zone": person.time_zone, "language": person.language}
    return Entry(**defaults | fields)


def as_message(stage: Stage, entry: Entry) -> Message:
    sent_at = entry.created_at.astimezone(ZoneInfo(entry.time_zone))
    return Message(
        entry.source,
        entry.sender,
        entry.text,
        sent_at,
        entry.language,
        entry.random,
        user_name=stage.host.name,
        character_name=str(stage.seats[0]) if stage.seats else "",
        rewritten=rewritten_part(stage, entry),
    )


def run_rules(stage: Stage, entry: Entry, state: State) -> Written:
    return write(
        stage.book,
        state,
        as_message(stage, entry),
        writer=(stage.member_for(entry.author_id) or stage.host).name,
        people=[member.name for member in stage.members],
        characters=[str(seat) for seat in stage.cast],
    )


@dataclass(frozen=True)
class Plan:
    """Messages whose rules have run ahead of the lock. `commit` runs them again if it must."""

    messages: Sequence[Entry]
    start: State
    #: One for each message, up to the first that says stop.
    results: list[Written]

    @property
    def stops(self) -> bool:
        return any(result.stop for result in self.results)


def plan(stage: Stage, messages: Sequence[Entry], start: State) -> Plan:
    results: list[Written] = []
    for message in messages:
        results.append(run_rules(stage, message, results[-1].state if results else start))
        if results[-1].stop:
            break
    return Plan(messages, start, results)


def commit(stage: Stage, planned: Plan) -> Plan:
    if planned.start != stage.state:
        planned = plan(stage, planned.messages, stage.state)
    for message, result in zip(planned.messages, planned.results, strict=False):
        keep_outcome(message, result)
        append(stage, message, result.effect)
        stage.note_rules(message.seq)
    return planned


def keep_outcome(message: Entry, result: Written) -> None:
    message.data.pop("stalled", None)
    if result.stalled:
        message.data["stalled"] = result.stalled
    if result.delete:
        message.erased, message.text = True, ""
        if message.author_id:
            message.data["command"] = True


def append(stage: Stage, entry: Entry, effect: Effect | None = None) -> Entry:
    session = stage.session
    if effect is not None:
        entry.effect = effect.as_json()
        session.state = stage.state.after(effect).as_json()
    entry.session, entry.state_after = session, session.state
    entry.seq, entry.revision = next_seq(stage), session.revision
    entry.save(force_insert=True)
    note_if_newest(stage, entry)
    return entry


def next_seq(stage: Stage) -> int:
    stage.session.last_seq += 1
    return stage.session.last_seq


def note_if_newest(stage: Stage, entry: Entry) -> None:
    """Keep the list of chats in order, and its unread marks true."""
    if entry.is_shown and entry.kind != Entry.Kind.NOTICE:
        stage.session.last_message_seq, stage.session.last_message_at = entry.seq, stage.now


def amend(stage: Stage, entry: Entry, **fields: object) -> None:
    for name, value in fields.items():
        setattr(entry, name, value)
    entry.revision = stage.session.revision
    entry.save(update_fields=[*fields, "revision"])
