"""Compiled settings, kept by revision, so that a turn neither loads nor parses them again."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from threading import Lock
from uuid import UUID

from cachetools import LRUCache
from django.db.models import Max
from django.utils import timezone

from chatsettings.core.documents import Document, parse_setting
from chatsettings.core.rulebook import Rulebook
from chatsettings.core.schema import Setting
from chatsettings.models import ChatSetting, Edition
from rpstudio.studio.models import Revision


@dataclass(frozen=True, slots=True)
class Draft:
    revision_id: int


#: A setting's id, with its `revision` or its draft.
Mount = tuple[UUID, int | Draft]

EMPTY = Rulebook()
#: Each cache holds about this many characters of source. A rulebook shares its settings' memory.
CAPACITY = 80_000_000

_lock = Lock()
_settings: LRUCache[Mount, Setting] = LRUCache(CAPACITY, lambda setting: setting.weight)
_books: LRUCache[Hashable, Rulebook] = LRUCache(CAPACITY, lambda book: 1_000 + book.weight)


def rulebook_for(mounts: Sequence[Mount], guests: frozenset[UUID] = frozenset()) -> Rulebook:
    """`mounts` are in mount order. A setting that is mounted twice counts once.

    `guests` are those of them that may not touch the others' hidden fields.
    """
    if not (wanted := tuple(dict.fromkeys(mounts))):
        return EMPTY
    with _lock:
        if book := _books.get((wanted, guests)):
            return book
        loaded = {mount[0]: (mount, _settings[mount]) for mount in wanted if mount in _settings}

    for mount, document in _documents([mount for mount in wanted if mount[0] not in loaded]):
        loaded[mount[0]] = mount, parse_setting(document)
    # A setting may have been saved or deleted meanwhile: keep each under the revision that it is.
    found = dict(loaded[pk] for pk, _ in wanted if pk in loaded)
    book = Rulebook(list(found.values()), [pk for pk, _ in found], guests)
    with _lock, suppress(ValueError):  # Too large to keep.
        _settings.update(found)
        _books[tuple(found), guests] = book
    return book


def _documents(mounts: Sequence[Mount]) -> Iterator[tuple[Mount, Document]]:
    published = ChatSetting.objects.filter(pk__in=[pk for pk, at in mounts if isinstance(at, int)])
    for pk, revision, document in published.values_list("pk", "revision", "document"):
        yield (pk, revision), document
    if drafts := [at.revision_id for _pk, at in mounts if isinstance(at, Draft)]:
        for draft in Revision.objects.filter(pk__in=drafts):
            yield (draft.creation_id, Draft(draft.pk)), draft.content["document"]


def with_drafts(mounts: Sequence[Mount], owner_id: int | None) -> list[Mount]:
    """With this creator's drafts in the place of what they have published."""
    drafts = _drafts_of((pk for pk, _at in mounts), owner_id)
    return [(pk, drafts.get(pk, at)) for pk, at in mounts]


def has_drafts(setting_ids: Iterable[UUID | str], owner_id: int | None) -> bool:
    return bool(_drafts_of(setting_ids, owner_id))


def _drafts_of(setting_ids: Iterable[UUID | str], owner_id: int | None) -> dict[UUID, Draft]:
    own = ChatSetting.objects.filter(pk__in=list(setting_ids), owner=owner_id)
    newest = Revision.objects.filter(pk__in=own.annotate(last=Max("history")).values("last"))
    rows = newest.values_list("creation_id", "pk", "unpublished")
    return {setting: Draft(pk) for setting, pk, unpublished in rows if "document" in unpublished}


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
