from collections.abc import AsyncIterator, Iterator
from uuid import UUID

from django.http import StreamingHttpResponse
from ninja import Router

from rpstudio.accounts.auth import UserRequest
from rpstudio.accounts.rates import throttle
from rpstudio.realtime import in_thread
from sessions.access import visit
from sessions.traces.export import pages

router = Router(tags=["Chats"])


@router.get("/sessions/{uuid:session_id}/events.jsonl")
def export_events(request: UserRequest, session_id: UUID) -> StreamingHttpResponse:
    """One JSON object a line. Thoughts, steps and scripts are for whoever may read the trace."""
    chat = visit(request.user, session_id)
    throttle(request.user, "heavy")
    return StreamingHttpResponse(
        _as_they_are_read(pages(chat)),
        content_type="application/jsonl; charset=utf-8",
        headers={"Content-Disposition": 'attachment; filename="events.jsonl"'},
    )


async def _as_they_are_read(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    """Under ASGI, Django would gather a synchronous iterator whole before it sent any of it."""
    while (chunk := await in_thread(next, chunks, None)) is not None:
        yield chunk
