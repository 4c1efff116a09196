"""Stores how a turn went, once it is over, and only where somebody will be allowed to read it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.db import IntegrityError
from django.db.models import QuerySet

from chatsettings.core.failures import excerpt
from rpstudio.compiled import compiled
from sessions.context.prompt import Part
from sessions.context.storing import storable_json
from sessions.models import Trace
from sessions.traces.core.reuse import marks, reuse
from sessions.turns.play import Play

#: The history is in the chat, so a trace keeps the text of only this many of its newest pieces.
NEWEST_KEPT = 40

_RUNNING = ("history", "steps", "script")
_EXCERPT = 160


def keep(play: Play) -> None:
    stage = play.stage
    if not (play.trace and stage.shows_traces):
        return
    earlier = _newest(stage.session.pk, play.seat.pk)
    before = {each["purpose"]: each for trace in earlier for each in trace.data["requests"]}
    data = play.trace | {
        "occasion": play.turn.kind,
        "requests": [
            _request(purpose, parts, before.get(purpose))
            for purpose, parts in play.prompt.sent.items()
        ],
        "injections": [
            {"title": each.title, "depth": each.depth, "text": excerpt(each.text, _EXCERPT)}
            for each in play.prompt.injections
        ],
        "thoughts": play.reply.thoughts,
        "steps": [each for step in play.prompt.steps for each in step.for_trace()],
    }
    # The chat may have been deleted since.
    with suppress(IntegrityError):
        stage.session.traces.create(
            variant=play.turn.variant, seat=play.seat, data=storable_json(data)
        )


@compiled
def _newest(session_id: UUID, seat_id: int) -> QuerySet[Trace]:
    return Trace.objects.filter(session=session_id, seat=seat_id).order_by("-variant", "-pk")[:1]


def _request(purpose: str, parts: Sequence[Part], earlier: dict[str, Any] | None) -> dict[str, Any]:
    running = [index for index, part in enumerate(parts) if part.section in _RUNNING]
    folded = set(running[:-NEWEST_KEPT])
    pieces: list[dict[str, Any]] = []
    for index, part in enumerate(parts):
        if index not in folded:
            about = {"index": index, "section": part.section, "role": part.role}
            pieces.append(about | {"label": part.label, "text": part.text})
            continue
        if index - 1 not in folded:
            pieces.append({"section": part.section, "count": 0, "characters": 0})
        pieces[-1]["count"] += 1
        pieces[-1]["characters"] += len(part.text)
    texts = [part.text for part in parts]
    request = {"purpose": purpose, "pieces": pieces, "marks": marks(texts)}
    return request | {"reuse": earlier and _reuse(parts, earlier)}


def _reuse(parts: Sequence[Part], earlier: dict[str, Any]) -> dict[str, Any]:
    kept = {piece["index"]: piece for piece in earlier["pieces"] if "index" in piece}
    texts = [part.text for part in parts]
    found = reuse(texts, earlier["marks"], {index: kept[index]["text"] for index in kept})
    share = {"share": found.characters / max(sum(map(len, texts)), 1)}
    if found.piece is None:
        return share
    part, was, start = parts[found.piece], kept.get(found.piece, {}), max(found.offset - 40, 0)
    # Where the history has only grown, what broke the cache is the text that stood in its place.
    moved = was and part.section in _RUNNING and was["section"] not in _RUNNING
    return share | {
        "section": was["section"] if moved else part.section,
        "label": was["label"] if moved else part.label,
        "same": part.text[start : found.offset],
        "now": excerpt(part.text[found.offset :], _EXCERPT),
        "was": excerpt(was.get("text", "")[found.offset :], _EXCERPT),
    }
