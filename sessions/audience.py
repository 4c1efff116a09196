"""When a room changes, all of its open pages catch up at once. They share one loading of it.

It is loaded after the last of them has asked, and dropped when they have their answers. So it is as
fresh as one of their own would be, and each reader's access is checked against it.
"""

import asyncio
from collections.abc import Callable
from typing import Any, Generic, TypeVar
from uuid import UUID

from rpstudio.accounts.models import User
from rpstudio.realtime import in_thread
from sessions.access import Visit, visit

R = TypeVar("R")


class _Audience(Generic[R]):
    def __init__(self, session_id: UUID) -> None:
        self.session_id = session_id
        self.readers: list[tuple[User, Callable[[Visit], R]]] = []
        self.answers = asyncio.create_task(self._gather())

    async def _gather(self) -> list[R | Exception]:
        await asyncio.sleep(0)
        del _gathering[self.session_id]
        return await in_thread(self._answer)

    def _answer(self) -> list[R | Exception]:
        chat, answers = None, list[R | Exception]()
        for user, read in self.readers:
            try:
                chat = chat.as_seen_by(user) if chat else visit(user, self.session_id)
                answers.append(read(chat))
            except Exception as error:  # It is this reader's alone, and raised where they wait.
                answers.append(error)
        return answers


_gathering: dict[UUID, _Audience[Any]] = {}


async def with_the_others(user: User, session_id: UUID, read: Callable[[Visit], R]) -> R:
    if session_id not in _gathering:
        _gathering[session_id] = _Audience(session_id)
    audience: _Audience[R] = _gathering[session_id]
    place = len(audience.readers)
    audience.readers.append((user, read))
    # A page that leaves must not take the others' answers with it.
    answer = (await asyncio.shield(audience.answers))[place]
    if isinstance(answer, Exception):
        raise answer
    return answer
