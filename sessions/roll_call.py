"""Most open pages are idle, and keep asking whether they have missed anything. One query answers
all that ask within a moment."""

import asyncio
from uuid import UUID

from rpstudio.realtime import in_thread
from sessions.models import Member

GATHERING_SECONDS = 0.25


class _RollCall:
    def __init__(self) -> None:
        self.sessions: set[UUID] = set()
        self.is_open = True
        self.revisions = asyncio.create_task(self._gather())

    async def _gather(self) -> dict[tuple[UUID, int], int]:
        await asyncio.sleep(GATHERING_SECONDS)
        self.is_open = False
        members = Member.objects.filter(session__in=self.sessions, user__is_active=True).order_by()
        rows = await in_thread(list, members.values_list("session", "user", "session__revision"))
        return {(session, user): revision for session, user, revision in rows}


_latest: _RollCall | None = None


async def revision_for(session_id: UUID, user_id: int) -> int | None:
    """None once they are no longer a member."""
    global _latest
    if not (_latest and _latest.is_open):
        _latest = _RollCall()
    _latest.sessions.add(session_id)
    # A page that leaves must not take the others' answers with it.
    return (await asyncio.shield(_latest.revisions)).get((session_id, user_id))
