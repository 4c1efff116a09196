"""Imported history holds the work of some rules already, and they do not run over it again."""

from functools import partial
from itertools import takewhile
from operator import eq
from typing import Any
from uuid import UUID

from chatsettings.core.variables import Rewritten
from sessions.models import Entry
from sessions.stage import Stage

#: The key of `Entry.data` for such a message: True, or the length of the part that was imported.
REWRITTEN = "rewritten"
#: Beside it, where the file held a person's view of the message.
AS_SHOWN = "as_shown"


def rewritten_part(stage: Stage, entry: Entry) -> Rewritten | None:
    if not (mark := entry.data.get(REWRITTEN)):
        return None
    length = None if mark is True else mark
    return Rewritten(length, AS_SHOWN in entry.data, partial(_is_open, stage))


def _is_open(stage: Stage, setting_id: UUID) -> bool:
    """Even an open setting's rule may hide what a closed one puts in."""
    host = stage.session.host_id
    return stage.owns_setting(host, setting_id) or stage.may_read_settings(host)


def rewritten_length(entry: Entry) -> int:
    mark: int = entry.data.get(REWRITTEN, 0)
    return len(entry.text) if mark is True else mark


def marks(length: int, *, is_whole: bool, as_shown: bool) -> dict[str, Any]:
    """For the data of a message of which this many characters were imported."""
    if not length:
        return {}
    return {REWRITTEN: is_whole or length} | ({AS_SHOWN: True} if as_shown else {})


def marks_for_continuing(earlier: Entry) -> dict[str, Any]:
    return marks(rewritten_length(earlier), is_whole=False, as_shown=AS_SHOWN in earlier.data)


def reword(entry: Entry, text: str) -> None:
    """If both parts change, rules run from the first change on, so that they miss nothing."""
    if (mark := entry.data.get(REWRITTEN)) and mark is not True:
        old, added = entry.text[:mark], entry.text[mark:]
        same = sum(takewhile(bool, map(eq, old, text)))
        length = len(text) - len(added) if text.endswith(added) else same
        entry.data = entry.data | {REWRITTEN: length}
    entry.text = text
