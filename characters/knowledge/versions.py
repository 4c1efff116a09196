"""A base's past. Each revision holds only what its save replaced, so an upload is stored once.

A version is found by undoing, from the base as it is now, every save that came after it.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet

from characters.knowledge.models import KnowledgeBase
from rpstudio.studio.models import Revision

#: Each entry's title and text, by its id. None for one that does not exist in this version.
Entries = dict[str, dict[str, str] | None]


@dataclass(frozen=True)
class Version:
    """The name, and those entries that may differ from the base as it is now."""

    name: str
    entries: Entries

    def text_of(self, ids: Iterable[str], base: KnowledgeBase) -> str:
        ids = sorted(ids, key=int)
        entries = stored(base, set(ids) - self.entries.keys()) | self.entries
        shown = filter(None, map(entries.get, ids))
        return "\n\n".join(f"# {entry['title']}\n{entry['text']}" for entry in shown)


def stored(base: KnowledgeBase, ids: Iterable[int | str]) -> Entries:
    rows = base.entries.filter(pk__in=ids).values("id", "title", "text")
    return {str(row["id"]): {"title": row["title"], "text": row["text"]} for row in rows}


def after(base: KnowledgeBase, revision: Revision) -> Version:
    return _undoing(base, base.history.filter(pk__gt=revision.pk))


def before(base: KnowledgeBase, revision: Revision) -> Version:
    return _undoing(base, base.history.filter(pk__gte=revision.pk))


def _undoing(base: KnowledgeBase, saves: QuerySet[Revision]) -> Version:
    name, entries = base.name, {}
    for save in saves.order_by("-pk").iterator(chunk_size=10):
        name = save.content["name"]
        entries.update(save.content["entries"])
    return Version(name, entries)
