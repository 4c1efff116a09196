"""Asks a provider what it offers, and whether a model really answers."""

import asyncio
import time
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from rpstudio.accounts.models import User
from rpstudio.llm import catalogue, client, transport
from rpstudio.llm.core.calls import Finish, Purpose, Request, Sampling
from rpstudio.llm.core.diagnosis import presentable
from rpstudio.llm.core.errors import Cause, ModelError, explain
from rpstudio.llm.core.listings import Listed, read_listing
from rpstudio.llm.core.routes import Endpoint, Route, Target

LISTING_SECONDS = 20
MAX_LISTING_BYTES = 8_000_000
#: Long enough for a server on a laptop to load its model.
CHECK_PATIENCE = 60

_GREETING = Request(
    Purpose.CHECK,
    [{"role": "user", "content": "Say hello in three words."}],
    sampling=Sampling(max_tokens=32),
)
_ROOM_TO_THINK = Sampling(max_tokens=1024)


@dataclass(frozen=True, slots=True)
class Verdict:
    works: bool
    message: str
    #: The provider's own words.
    detail: str = ""

    @classmethod
    def of_failure(cls, error: ModelError) -> "Verdict":
        return cls(False, explain(error.cause, _), error.detail)


def list_models(endpoint: Endpoint) -> list[Listed]:
    try:
        return read_listing(client.run_now(_fetch_listing(endpoint)))
    except ModelError as error:
        error.detail = presentable(error.detail, endpoint.key or "")
        raise


async def _fetch_listing(endpoint: Endpoint) -> str:
    headers = {"X-RP-Purpose": Purpose.CHECK.value, **endpoint.dialect.listing_headers}
    try:
        async with (
            asyncio.timeout(LISTING_SECONDS),
            transport.send(endpoint, "/models", headers) as response,
        ):
            return await transport.read_at_most(response, MAX_LISTING_BYTES)
    except TimeoutError:
        raise ModelError(Cause.UNREACHABLE) from None


def check(target: Target, user: User) -> Verdict:
    """One tiny call, or two. It is metered, but no quota stands between a person and a repair."""
    target = replace(target, endpoint=replace(target.endpoint, patience=CHECK_PATIENCE))
    started = time.monotonic()
    route = Route(target.name, (target,), payer=user.pk, habits=catalogue.current().habits)
    try:
        answer = client.complete_now(route, _GREETING)
        if answer.finish == Finish.LENGTH and not answer.thought:
            # It may be in a thought that its template opened. The client learns that from the end.
            client.complete_now(route, replace(_GREETING, sampling=_ROOM_TO_THINK))
    except ModelError as error:
        if error.cause != Cause.THOUGHT_TOO_LONG:  # It was thinking, so it works.
            return Verdict.of_failure(error)
    blanks = {"model": target.name, "seconds": time.monotonic() - started}
    return Verdict(True, _("It works: %(model)s answered in %(seconds).1f seconds.") % blanks)
