"""Changing what has already been said."""

from collections.abc import Mapping
from copy import copy

from django.db.models import Q

from chatsettings.core.language.rendering import no_field
from rpstudio.problems import refuse_errors
from sessions.access import Visit
from sessions.ledger import rewinding
from sessions.ledger.notices import tell_room
from sessions.ledger.reading import Reader, view
from sessions.ledger.signals import message_reworded
from sessions.ledger.writing import amend, append, keep_outcome, run_rules
from sessions.masking import Masked
from sessions.models import Entry
from sessions.posting import checked_text
from sessions.rewritten import reword
from sessions.stage import Stage
from sessions.turns.queue import cancel_since, restart_running
from sessions.turns.revealing import reveal_all


def source_of(chat: Visit, entry_id: int) -> str:
    return _as_editable(chat, chat.own_message(entry_id)).text


def _as_editable(chat: Visit, entry: Entry) -> Masked:
    is_open = chat.may_read_settings(chat.user.pk) and not chat.session.is_room
    if is_open or entry.author_id == chat.user.pk:
        return Masked(entry.text, [])

    def read(text: str) -> str:
        reworded = copy(entry)
        reword(reworded, text)
        return view(chat, reworded, Reader.person(chat.member), 0).safe_text

    return Masked.of(entry.text, read)


def edit_message(chat: Visit, entry_id: int, text: str) -> None:
    """The newest message runs its rules again. An older one keeps the changes that it made."""
    text = checked_text(text)
    with chat.changing():
        chat.require_voice()
        reveal_all(chat)
        entry = chat.own_message(entry_id)
        reword(entry, checked_text(_as_editable(chat, entry).restore(text)))
        entry.data.pop("cut_short", None)
        _reread(chat, entry)
        _announce_change(chat, entry)


def retry_rules(chat: Visit, entry_id: int) -> None:
    """Give the rules that were stopped on this message another go."""
    with chat.changing():
        entry = chat.message(entry_id)
        if "stalled" in entry.data:
            _reread(chat, entry)


def _reread(chat: Visit, entry: Entry) -> None:
    entry.data.pop("stalled", None)
    # A reply that is being regenerated can come back, and rests on this message's changes.
    is_answered = any(turn.replaces is not None for turn in chat.turns)
    result = None
    if not is_answered and rewinding.is_newest(chat, entry):
        result = run_rules(chat, entry, rewinding.state_before(chat, entry.seq))
        keep_outcome(entry, result)
        entry.effect = result.effect.as_json()
    amend(chat, entry, text=entry.text, data=entry.data, effect=entry.effect, erased=entry.erased)
    if result:
        rewinding.replay_from(chat, entry.seq)
        if result.stop or result.delete:
            cancel_since(chat, entry.seq)
    _reworded(chat, entry)


def _reworded(stage: Stage, entry: Entry) -> None:
    message_reworded.send(Entry, stage=stage, entry=entry)
    restart_running(stage)


def delete_message(chat: Visit, entry_id: int) -> None:
    """The newest message is taken back. An older one goes, and the changes that it made stay."""
    with chat.changing():
        reveal_all(chat)
        entry = chat.own_message(entry_id)
        is_newest = rewinding.is_newest(chat, entry)
        erase(chat, entry)
        if is_newest:
            cancel_since(chat, entry.seq)
            _take_back_newest(chat, entry)
        _announce_change(chat, entry)


def erase(stage: Stage, entry: Entry) -> None:
    amend(stage, entry, erased=True, text="", pinned=False)
    _reworded(stage, entry)


def _take_back_newest(chat: Visit, entry: Entry) -> None:
    chat.session.failure = None
    rewinding.take_back_after(chat, entry)
    which = Q(seq=entry.seq)
    variant = Q(slot=entry.slot, variant=entry.variant)
    if entry.slot and not chat.session.entries.messages().filter(variant).exists():
        which = variant
    rewinding.take_back(chat, which, for_good=True)


def _announce_change(chat: Visit, entry: Entry) -> None:
    if entry.author_id != chat.user.pk:
        tell_room(chat, "edited-reply", chat.member.name)


def hide_message(chat: Visit, entry_id: int, hidden: bool) -> None:
    """Keep a message from every model, while people still read it."""
    chat.require_director()
    with chat.changing():
        entry = chat.message(entry_id)
        amend(chat, entry, hidden_from_model=hidden)
        _reworded(chat, entry)


def pin_message(chat: Visit, entry_id: int, pinned: bool) -> None:
    chat.require_director()
    with chat.changing():
        amend(chat, chat.message(entry_id), pinned=pinned)


def rewind_to(chat: Visit, entry_id: int) -> None:
    chat.require_director()
    with chat.changing():
        entry = chat.message(entry_id)
        cancel_since(chat, entry.seq)
        rewinding.take_back_after(chat, rewinding.end_of(chat, entry), commands_too=True)
        chat.session.failure = None
        tell_room(chat, "rewound", chat.member.name)


def edit_state(chat: Visit, values: Mapping[str, object]) -> None:
    chat.require_director()
    # A hidden field is refused in the words for a missing one, which do not give it away.
    unknown = [name for name in values if name.lower() not in chat.visible_fields]
    refuse_errors(no_field(name).problem.under(name) for name in unknown)
    with chat.changing():
        edit = Entry(kind=Entry.Kind.EDIT, author=chat.user, sender=chat.member.name)
        append(chat, edit, chat.book.edit(chat.state, values))
        tell_room(chat, "edited-state", chat.member.name)
