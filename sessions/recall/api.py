from itertools import islice
from typing import Annotated, Any
from uuid import UUID

from ninja import Query, Router

from rpstudio.accounts.auth import UserRequest
from sessions import schemas
from sessions.access import visit
from sessions.ledger.reading import Reader
from sessions.recall.search import MAX_QUERY, search

router = Router(tags=["Chats"])


@router.get("/sessions/{uuid:session_id}/search", response=schemas.Messages)
def search_messages(
    request: UserRequest,
    session_id: UUID,
    q: Annotated[str, Query(max_length=MAX_QUERY)],
    limit: Annotated[int, Query(ge=1, le=100_000)] = 50,
) -> dict[str, Any]:
    """Best match first, from the whole chat. The messages around a match count too, for less."""
    chat = visit(request.user, session_id)
    found = islice(search(chat, Reader.person(chat.member), q), limit)
    return {
        "items": [
            {"id": f.entry.pk, "source": f.entry.source, "sender": f.entry.sender, "text": f.text}
            for f in found
        ]
    }
