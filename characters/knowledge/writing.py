"""The one way to change a base's entries, which keeps its index and its owner's storage true."""

from collections.abc import Sequence
from pathlib import PurePath

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from characters.knowledge.core.cutting import passages, pieces
from characters.knowledge.documents import text_of
from characters.knowledge.models import MAX_ENTRY_CHARACTERS, KnowledgeBase, KnowledgeEntry, Passage
from rpstudio.accounts.storage import charge_storage


def save_entries(base: KnowledgeBase, entries: Sequence[KnowledgeEntry]) -> None:
    """All of them or none. They are cut up first, since on SQLite the lock is the whole site's."""
    cut = [passage for entry in entries for passage in _passages_of(base, entry)]
    with transaction.atomic():
        _touch(base)
        for entry in entries:
            entry.base = base
            entry.save()
            if base.owner:
                charge_storage(base.owner, entry, len(entry.text.encode()))
        Passage.objects.filter(entry__in=entries).only("pk").delete()
        Passage.objects.bulk_create(cut, batch_size=200)


@transaction.atomic
def delete_entry(entry: KnowledgeEntry) -> None:
    _touch(entry.base)
    entry.delete()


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


def _touch(base: KnowledgeBase) -> None:
    row = KnowledgeBase.objects.filter(pk=base.pk)
    row.update(revision=F("revision") + 1, updated_at=timezone.now())
    base.refresh_from_db(fields=["revision", "updated_at"])
