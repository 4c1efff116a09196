"""The one way to change a base's entries, which keeps its index, history and storage true."""

import json
from collections.abc import Sequence
from pathlib import PurePath

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from characters.approval import withdraw_approval
from characters.knowledge import versions
from characters.knowledge.core.cutting import passages, pieces
from characters.knowledge.documents import text_of
from characters.knowledge.models import MAX_ENTRY_CHARACTERS, KnowledgeBase, KnowledgeEntry, Passage
from rpstudio.accounts.storage import charge_storage
from rpstudio.problems import Refused
from rpstudio.studio import revisions
from rpstudio.studio.models import Content, Revision


def save_entries(
    base: KnowledgeBase,
    entries: Sequence[KnowledgeEntry],
    *,
    deleting: Sequence[int] = (),
    columns: Content | None = None,
) -> None:
    """All of them or none. They are cut up first, since on SQLite the lock is the whole site's."""
    cut = [passage for entry in entries for passage in _passages_of(base, entry)]
    with transaction.atomic():
        _touch(base)
        before = base.content()
        if columns and columns != before:
            base.adopt(columns)
            if base.owner:
                charge_storage(base.owner, base, _size(columns))
        replaced = versions.stored(base, [*deleting, *(entry.pk for entry in entries if entry.pk)])
        base.entries.filter(pk__in=deleting).delete()
        for entry in entries:
            entry.base = base
            entry.save()
            if base.owner:
                charge_storage(base.owner, entry, _size(entry.content()))
            old = replaced.setdefault(str(entry.pk), None)
            if old == entry.content():
                del replaced[str(entry.pk)]
        Passage.objects.filter(entry__in=entries).only("pk").delete()
        Passage.objects.bulk_create(cut, batch_size=200)
        if is_changed := bool(replaced) or base.content() != before:
            withdraw_approval(KnowledgeBase, base.pk)
        if is_changed or not base.history.exists():
            _keep(base, versions.Version(**before, entries=replaced), must_fit=bool(entries))


def delete_entry(entry: KnowledgeEntry) -> None:
    save_entries(entry.base, [], deleting=[entry.pk])


@transaction.atomic
def restore(base: KnowledgeBase, revision: Revision) -> None:
    _touch(base)
    version = versions.after(base, revision)
    kept = [KnowledgeEntry(pk=int(pk), **entry) for pk, entry in version.entries.items() if entry]
    gone = [int(pk) for pk, entry in version.entries.items() if not entry]
    columns = {"name": version.name, "extras": version.extras}
    save_entries(base, kept, deleting=gone, columns=columns)


@transaction.atomic
def duplicate(base: KnowledgeBase) -> KnowledgeBase:
    name = revisions.name_of_copy(base.name)
    copy = KnowledgeBase.objects.create(owner=base.owner, name=name)
    entries = [KnowledgeEntry(**entry.content()) for entry in base.entries.all()]
    save_entries(copy, entries, columns=base.content() | {"name": name})
    return copy


def add_document(base: KnowledgeBase, upload: UploadedFile) -> None:
    title = PurePath(str(upload.name)).stem[:190]
    parts = enumerate(pieces(text_of(upload), MAX_ENTRY_CHARACTERS), 1)
    entries = [
        KnowledgeEntry(title=title if number == 1 else f"{title} ({number})", text=part)
        for number, part in parts
    ]
    save_entries(base, entries)


def _passages_of(base: KnowledgeBase, entry: KnowledgeEntry) -> list[Passage]:
    rows = []
    for section, text in passages(entry.text):
        heading = " › ".join(dict.fromkeys(filter(None, [entry.title, section])))
        rows.append(Passage(entry=entry, heading=heading, text=text))
        rows[-1].set_terms(base.scope, f"{heading}\n{text}")
    return rows


def _keep(base: KnowledgeBase, replaced: versions.Version, *, must_fit: bool) -> None:
    revision = revisions.record(base, vars(replaced))
    size = sum(map(_size, filter(None, [{"extras": replaced.extras}, *replaced.entries.values()])))
    try:
        if base.owner and size:
            charge_storage(base.owner, revision, size)
    except Refused:
        if must_fit:
            raise
        # An account that is over its quota can still delete. No older version can be found then.
        base.history.all().delete()


def _size(content: Content) -> int:
    extras = json.dumps(content["extras"], ensure_ascii=False) if content["extras"] else ""
    return len(f"{content.get('text', '')}{extras}".encode())


def _touch(base: KnowledgeBase) -> None:
    row = KnowledgeBase.objects.filter(pk=base.pk)
    row.update(revision=F("revision") + 1, updated_at=timezone.now())
    base.refresh_from_db()
