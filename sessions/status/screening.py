"""People read status texts, so these pass the rules as a message of the character's would."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from characters.core.status import MEMORY_KEYS, Change, Variable, Written
from chatsettings.core.messages import read
from chatsettings.core.state import State
from rpstudio.problems import Problem, gettext_noop
from sessions.context.core.secrets import common_text
from sessions.ledger.writing import as_message, new_message, plan, run_rules
from sessions.models import Entry, Seat
from sessions.stage import Stage

_HIDDEN = gettext_noop("A rule hides all of the new “%(key)s”, so the old one stays.")
#: The `ReaderName` of whoever joins a room later.
_NEWCOMER = ""


def screened(stage: Stage, seat: Seat, written: Written, after: Sequence[Entry] = ()) -> Written:
    """Without what the rules hide once these messages are stored. Call it ahead of the lock.

    It is done on writing, since a text outlasts the rules, and may be shown outside this chat.
    """
    has_rules = stage.book.chain("character", "user").rules
    if not (has_rules and any(_is_shown_text(each.variable) for each in written.changes)):
        return written
    results = plan(stage, after if stage.book.fields else (), stage.state).results
    state = results[-1].state if results else stage.state
    changes, ignored = [], list(written.ignored)
    for change in written.changes:
        if not _is_shown_text(change.variable):
            changes.append(change)
        elif text := _open_part(stage, seat, change, state):
            changes.append(replace(change, after=text))
        else:
            blanks = {"key": change.variable.key}
            ignored.append(Problem("status.hidden", _HIDDEN, blanks, "warning"))
    return Written(changes, ignored)


def _is_shown_text(variable: Variable) -> bool:
    """Memory has a guard of its own, in `refer_notes`."""
    return not (variable.is_number or variable.visible == "never" or variable.key in MEMORY_KEYS)


def _open_part(stage: Stage, seat: Seat, change: Change, state: State) -> str:
    """What all its readers may see. Rules add nothing to it, and their statements do nothing."""
    text = str(change.after)
    entry = new_message(stage.host.user, text=text, source=Entry.Source.CHARACTER, sender=str(seat))
    result, message = run_rules(stage, entry, state), as_message(stage, entry)
    readers = [member.name for member in stage.members if change.person in (None, member.user_id)]
    if stage.session.is_room and change.person is None:
        readers.append(_NEWCOMER)
    views = [
        read(stage.book, message, result.state, result.effect, "user", name, stalled=result.stalled)
        for name in (readers if stage.book.reads_reader else readers[:1])
    ]
    if result.delete or any(view.stalls for view in views):
        return ""
    return reduce(common_text, (view.text for view in views), text).strip()
