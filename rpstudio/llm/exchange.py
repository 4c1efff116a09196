"""One request to one model, from its place in the queue to its line on the meter."""

import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from secrets import token_hex

from rpstudio.llm import habits
from rpstudio.llm.core.assembly import Assembly
from rpstudio.llm.core.bodies import Body
from rpstudio.llm.core.calls import Completion, Request
from rpstudio.llm.core.errors import ModelError
from rpstudio.llm.core.habits import evidence
from rpstudio.llm.core.routes import Route, Source, Target
from rpstudio.llm.local import supervisor
from rpstudio.llm.metering import Meter
from rpstudio.llm.receiving import receive
from rpstudio.llm.seats import seat

logger = logging.getLogger(__name__)


async def exchange(
    route: Route, target: Target, request: Request, body: Body
) -> AsyncGenerator[Completion]:
    endpoint = target.endpoint
    if endpoint.source == Source.BUILT_IN:
        endpoint = await supervisor.reach(target, request.urgency)
    expects_thought = evidence(route, target, request) > 0
    reply = Assembly(request, target, nonce=token_hex(8), expects_thought=expects_thought)
    try:
        async with (
            seat(endpoint, request.urgency, route.payer),
            Meter(route, target, request, body.estimated_tokens, reply) as meter,
        ):
            shown = Completion(model=target.name)
            async with aclosing(receive(endpoint, request, body, reply)) as arrivals:
                async for _ in arrivals:
                    snapshot = reply.snapshot()
                    if snapshot.text:
                        meter.saw_words()
                    if snapshot != shown:
                        yield (shown := snapshot)
            last = reply.close()
            if last.text:
                meter.saw_words()
    except ModelError as error:
        error.partial = reply.snapshot() if reply.size else None
        raise
    await habits.learn(route, target, request, reply.began_in_thought)
    # Yielded once all is released and recorded, so a caller may stop reading here.
    yield _checked_for_cuts(last, body)


def _checked_for_cuts(last: Completion, body: Body) -> Completion:
    """Some servers drop the oldest messages that do not fit, and say so only by their count."""
    sent = body.estimated_tokens
    if not last.usage or sent < 3000 or last.usage.prompt_tokens > sent * 0.35:
        return last
    logger.warning(
        "%s read %d tokens of about %d. Its context window is smaller than it is set to here.",
        last.model,
        last.usage.prompt_tokens,
        sent,
    )
    return replace(last, prompt_was_cut=True)
