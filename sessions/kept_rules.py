"""What a rule hid stays hidden, when the rule is later changed, unmounted or deleted.

A view is derived from the rules of today. So a chat notes each edition of its creators' rules
that a message was written under, and where that edition hid something, it still decides.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from django.utils import timezone

from chatsettings.core.messages import View
from chatsettings.core.rulebook import Rulebook
from chatsettings.models import ChatSetting, Edition
from chatsettings.rulebooks import keep_edition, rulebook_of
from rpstudio.celery import every
from rpstudio.studio.models import Visibility
from sessions.context.core.secrets import uncovers
from sessions.models import Entry, Session


class Era(NamedTuple):
    """A stretch of a chat under one edition. `Session.kept_rules` lists them, oldest first."""

    start: int
    edition: str
    #: The owners of those of its settings whose source nobody else may read.
    closed_by: list[int | None]


#: The positions of an era's messages, and the era.
Earlier = Sequence[tuple[range, Era]]


def note(session: Session, seq: int, book: Rulebook, settings: Iterable[ChatSetting]) -> None:
    """The message at `seq` is being written under these settings. The caller saves the session."""
    # A branch inherits eras that began after it parted.
    eras = [era for era in map(Era._make, session.kept_rules) if era.start < seq]
    if book.edition != (eras[-1].edition if eras else ""):
        if book.edition:
            keep_edition(book)
        closed_by = {each.owner_id for each in settings if not _is_open(each)}
        eras.append(Era(seq, book.edition, list(closed_by)))
    session.kept_rules = eras


def _is_open(setting: ChatSetting) -> bool:
    return setting.visibility == Visibility.PUBLIC and setting.allow_reuse


def earlier(session: Session, book: Rulebook) -> Iterator[tuple[range, Era]]:
    """The eras that had other rules than these."""
    now = Era(sys.maxsize, book.edition, [])
    for era, following in pairwise([*map(Era._make, session.kept_rules), now]):
        if era.edition not in ("", book.edition):
            yield range(era.start, following.start), era


def guarded(
    entry: Entry, book: Rulebook, eras: Earlier, read: Callable[[Rulebook, Sequence[str]], View]
) -> View:
    """`read(book, stalled)` gives one reader's view of the message."""
    now = read(book, entry.data.get("stalled", []))
    if not (edition := next((era.edition for span, era in eras if entry.seq in span), "")):
        return now
    then = read(rulebook_of(edition), now.outcome)
    reveals = uncovers(entry.text, then.text, now.text)
    # With no rules left, as after a deletion, the chat also keeps its dice and its buttons.
    return then if reveals or not book.edition else replace(now, outcome=then.outcome)


@every(24 * 3600)
def drop_unused_editions() -> None:
    lists = Session.objects.exclude(kept_rules=[]).values_list("kept_rules", flat=True)
    needed = {Era._make(era).edition for eras in lists.iterator() for era in eras}
    # A newer one may belong to a message that has not been committed yet.
    old = Edition.objects.filter(kept_at__lt=timezone.now() - timedelta(days=1))
    for edition in set(old.values_list("pk", flat=True)) - needed:
        old.filter(pk=edition).delete()
