"""A base's past. Each revision holds only what its save replaced, so an upload is stored once.

A version is found by undoing, from the base as it is now, every save that came after it.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet

from characters.knowledge.models import KnowledgeBase
from rpstudio.studio.models import Content, Revision

#: Each entry's content, by its id. None for one that does not exist in this version.
Entries = dict[str, Content | None]


@dataclass(frozen=True)
class Version:
    """The base's own columns, and those entries that may differ from the base as it is now."""

    name: str
    extras: Content
    entries: Entries

    def text_of(self, ids: Iterable[str], base: KnowledgeBase) -> str:
        ids = sorted(ids, key=int)
        entries = stored(base, set(ids) - self.entries.keys()) | self.entries
        shown = filter(None, map(entries.get, ids))
        return "\n\n".join(f"# {entry['title']}\n{entry['text']}" for entry in shown)


def stored(base: KnowledgeBase, ids: Iterable[int | str]) -> Entries:
    return {str(entry.pk): entry.content() for entry in base.entries.filter(pk__in=ids)}


def after(base: KnowledgeBase, revision: Revision) -> Version:
    return _undoing(base, base.history.filter(pk__gt=revision.pk))


def before(base: KnowledgeBase, revision: Revision) -> Version:
    return _undoing(base, base.history.filter(pk__gte=revision.pk))


def _undoing(base: KnowledgeBase, saves: QuerySet[Revision]) -> Version:
    name, extras, entries = base.name, base.extras, {}
    for save in saves.order_by("-pk").iterator(chunk_size=10):
        name, extras = save.content["name"], save.content["extras"]
        entries.update(save.content["entries"])
    return Version(name, extras, entries)
