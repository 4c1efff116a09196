"""What a persona knows, at a cost of one query, or none if it has no knowledge."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

from characters.knowledge.models import KnowledgeBase, KnowledgeEntry, KnowledgeMount, Passage
from characters.models import Persona

#: They may go into every prompt.
MOST_TITLES = 100


@dataclass(frozen=True, slots=True)
class Library:
    bases: tuple[KnowledgeBase, ...] = ()
    titles: tuple[str, ...] = ()
    #: In passages.
    size: int = 0

    @classmethod
    def of(cls, bases: Iterable[KnowledgeBase]) -> "Library":
        return _library(tuple((base, base.revision) for base in bases))


def library_of(persona: Persona) -> Library:
    if not _has_mounts(persona.pk, persona.revision):
        return Library()
    return Library.of(mount.base for mount in persona.knowledge_mounts.select_related("base"))


@lru_cache(maxsize=10_000)
def _has_mounts(persona_id: UUID, revision: int) -> bool:
    return KnowledgeMount.objects.filter(persona=persona_id).exists()


@lru_cache(maxsize=500)
def _library(versions: tuple[tuple[KnowledgeBase, int], ...]) -> Library:
    bases = tuple(base for base, _ in versions)
    titles = KnowledgeEntry.objects.values_list("title", flat=True)
    listed = [title for base in bases for title in titles.filter(base=base)[:MOST_TITLES]]
    size = Passage.objects.filter(entry__base__in=bases).count()
    return Library(bases, tuple(listed[:MOST_TITLES]), size)
