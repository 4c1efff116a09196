"""What a person wrote into a summary outlasts it, and is added to one that is written afresh.

A corrected sentence may still tell of something that is later rewound, reworded or hidden. So it
stands only while the character can read every word of it that it could read in the chat before.
"""

import re
from typing import TypedDict

from django.db.models import QuerySet

from rpstudio.fulltext.core.terms import telling_terms
from sessions.context.models import Summary
from sessions.context.transcript import Viewpoint
from sessions.ledger.writing import append
from sessions.models import Entry
from sessions.recall.search import terms_said
from sessions.stage import Stage

LABEL = "Correction: "

_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")


class Correction(TypedDict):
    text: str
    #: Where the corrected summary ended.
    through: int
    #: Those of its terms that the chat held.
    grounds: list[str]


def record(viewpoint: Viewpoint, summary: Summary, before: str) -> None:
    """Keep the sentences that are new since `before`, and forget those that were struck out."""
    sentences = (
        each.strip().removeprefix(LABEL) for each in _BETWEEN_SENTENCES.split(summary.text)
    )
    added = {each: telling_terms(each).keys() for each in sentences if each not in before}
    said = _said(viewpoint, {term for terms in added.values() for term in terms}, summary.through)
    with viewpoint.stage.changing(quietly=True):
        standing = [
            each
            for each in _standing(viewpoint)
            if each["text"] not in added
            and (each["text"] in summary.text or each["text"] not in before)
        ]
        standing += [
            Correction(text=text, through=summary.through, grounds=sorted(terms & said))
            for text, terms in added.items()
        ]
        _store(viewpoint.stage, summary.seat_id, standing)


def restore(viewpoint: Viewpoint, summary: Summary, *, after: int, end: int, room: int) -> None:
    """Add to a summary of what follows `after`, which is on its way to `end`. The newest first."""
    due = [
        each
        for each in _standing(viewpoint)
        if after < each["through"]
        and min(each["through"], end) <= summary.through
        and each["text"] not in summary.text
    ]
    grounds = {term for each in due for term in each["grounds"]}
    said = _said(viewpoint, grounds, viewpoint.stage.session.last_seq)
    lines = []
    for each in reversed(due):
        if said.issuperset(each["grounds"]) and len(each["text"]) <= room:
            lines.append(LABEL + each["text"])
            room -= len(lines[-1])
    summary.text = "\n".join([summary.text, *reversed(lines)]).strip()


def copy(stage: Stage, branch: Stage, seats: dict[int, int]) -> None:
    """They stand at the end of the ledger, which a branch leaves behind."""
    for old, new in seats.items():
        if entry := _records(stage, old).first():
            _store(branch, new, entry.data["corrections"])


def _standing(viewpoint: Viewpoint) -> list[Correction]:
    entry = _records(viewpoint.stage, viewpoint.seat_id).first()
    return entry.data["corrections"] if entry else []


def _records(stage: Stage, seat_id: int | None) -> QuerySet[Entry]:
    """Newest first. Each holds all that stood when it was made."""
    edits = stage.session.entries.filter(kind=Entry.Kind.EDIT, seat=seat_id)
    return edits.filter(data__has_key="corrections").order_by("-seq")


def _store(stage: Stage, seat_id: int, standing: list[Correction]) -> None:
    append(stage, Entry(kind=Entry.Kind.EDIT, seat_id=seat_id, data={"corrections": standing}))


def _said(viewpoint: Viewpoint, terms: set[str], through: int) -> set[str]:
    if not terms:
        return set()
    within = range(viewpoint.last_reset() + 1, through + 1)
    return terms_said(viewpoint.stage, viewpoint.reader, sorted(terms), within)
