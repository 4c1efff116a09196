"""Compiled settings, kept by revision, so that a turn neither loads nor parses them again."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from threading import Lock
from uuid import UUID

from cachetools import LRUCache
from django.utils import timezone

from chatsettings.core.documents import parse_setting
from chatsettings.core.rulebook import Rulebook
from chatsettings.core.schema import Setting
from chatsettings.models import ChatSetting, Edition

Mount = tuple[UUID, int]

EMPTY = Rulebook()
#: Each cache holds about this many characters of source. A rulebook shares its settings' memory.
CAPACITY = 80_000_000

_lock = Lock()
_settings: LRUCache[Mount, Setting] = LRUCache(CAPACITY, lambda setting: setting.weight)
_books: LRUCache[Hashable, Rulebook] = LRUCache(CAPACITY, lambda book: 1_000 + book.weight)


def rulebook_for(mounts: Sequence[Mount], guests: frozenset[UUID] = frozenset()) -> Rulebook:
    """`mounts` are (id, revision) in mount order. A setting that is mounted twice counts once.

    `guests` are those of them that may not touch the others' hidden fields.
    """
    if not (wanted := tuple(dict.fromkeys(mounts))):
        return EMPTY
    with _lock:
        if book := _books.get((wanted, guests)):
            return book
        loaded = {mount[0]: (mount, _settings[mount]) for mount in wanted if mount in _settings}

    missing = ChatSetting.objects.filter(pk__in=[pk for pk, _ in wanted if pk not in loaded])
    for pk, revision, document in missing.values_list("pk", "revision", "document"):
        loaded[pk] = (pk, revision), parse_setting(document)
    # A setting may have been saved or deleted meanwhile: keep each under the revision that it is.
    found = dict(loaded[pk] for pk, _ in wanted if pk in loaded)
    book = Rulebook(list(found.values()), [pk for pk, _ in found], guests)
    with _lock, suppress(ValueError):  # Too large to keep.
        _settings.update(found)
        _books[tuple(found), guests] = book
    return book


def keep_edition(book: Rulebook) -> None:
    """Its fields and rules can be had from `rulebook_of` after its settings have changed."""
    if not Edition.objects.filter(pk=book.edition).update(kept_at=timezone.now()):
        edition = Edition(pk=book.edition, settings=book.without_injections())
        Edition.objects.bulk_create([edition], ignore_conflicts=True)


def rulebook_of(edition: str) -> Rulebook:
    with _lock:
        if book := _books.get(edition):
            return book
    settings = Edition.objects.get(pk=edition).settings
    book = Rulebook([parse_setting(each) for _, each in settings], [UUID(pk) for pk, _ in settings])
    with _lock, suppress(ValueError):
        _books[edition] = book
    return book
