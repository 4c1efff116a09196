"""Keeps what a reply has shown of its model, for every process and past a restart."""

import logging

from django.db import DatabaseError

from rpstudio.llm.core import habits
from rpstudio.llm.core.calls import Request
from rpstudio.llm.core.routes import Route, Target
from rpstudio.llm.models import Habit
from rpstudio.realtime import in_thread

logger = logging.getLogger(__name__)


async def learn(route: Route, target: Target, request: Request, began_in_thought: bool) -> None:
    """A model that does as expected costs no write."""
    before = habits.evidence(route, target, request)
    after = habits.weighed(before, began_in_thought=began_in_thought)
    if after == before or request.json:
        return
    try:
        await in_thread(
            Habit.objects.update_or_create,
            origin=target.origin,
            may_think=habits.may_think(request),
            defaults={"evidence": after},
        )
    except DatabaseError as failure:  # The reply is paid for, so it is still delivered.
        logger.error("A model's habit went unrecorded: %r", failure)
