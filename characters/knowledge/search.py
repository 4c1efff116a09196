from collections.abc import Mapping, Sequence

from characters.knowledge.library import Library, library_of
from characters.knowledge.models import Passage
from characters.models import Persona
from rpstudio.fulltext.core.excerpts import excerpt
from rpstudio.fulltext.core.ranking import Hit, rank, telling
from rpstudio.fulltext.core.terms import query_terms

#: A term in more passages than this tells little, and is looked for in the newest of them alone.
MOST_POSTINGS = 300
MOST_PASSAGES = 20
SHORTEST_EXCERPT = 120


def search(library: Library, query: str) -> list[Passage]:
    """Best first."""
    return _passages(library, _ranked(library, query_terms(query)))


def consult(persona: Persona, query: str, *, characters: int) -> str:
    """What the character asked to look up. Empty if nothing matches."""
    return _written(search(library_of(persona), query), query_terms(query), characters)


def consult_unasked(library: Library, weights: Mapping[str, float], *, characters: int) -> str:
    hits = telling(_ranked(library, weights))
    return _written(_passages(library, hits), weights, characters)


def _ranked(library: Library, weights: Mapping[str, float]) -> list[Hit]:
    scopes = [base.scope for base in library.bases]
    return rank(weights, Passage.postings(scopes, weights, limit=MOST_POSTINGS), library.size)


def _passages(library: Library, hits: Sequence[Hit]) -> list[Passage]:
    ids = [hit.place for hit in hits[:MOST_PASSAGES]]
    found = Passage.objects.filter(entry__base__in=library.bases).defer("terms").in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]


def _written(passages: Sequence[Passage], weights: Mapping[str, float], room: int) -> str:
    parts = []
    for passage in passages:
        label = f"[{passage.heading}]\n"
        limit = room - len(label)
        if limit < min(SHORTEST_EXCERPT, len(passage.text)):
            break
        fits = len(passage.text) <= limit
        parts.append(label + (passage.text if fits else excerpt(passage.text, weights, limit)))
        room -= len(parts[-1]) + 2
    return "\n\n".join(parts)
