"""Records every call against its payer, and keeps it within the day's quotas."""

import asyncio
import logging
import time
from types import TracebackType
from typing import Self

from django.db import DatabaseError, IntegrityError
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from rpstudio.llm import quotas
from rpstudio.llm.alerts import alert_staff
from rpstudio.llm.core.assembly import Assembly
from rpstudio.llm.core.calls import Purpose, Request, Usage
from rpstudio.llm.core.errors import Cause, ModelError
from rpstudio.llm.core.money import Amount
from rpstudio.llm.core.routes import Route, Source, Target
from rpstudio.llm.models import Call
from rpstudio.realtime import in_thread

logger = logging.getLogger(__name__)

_ALERTS = {
    Cause.NO_CREDIT: _("{provider} is out of credit"),
    Cause.KEY_REJECTED: _("{provider} rejected the site's API key"),
    Cause.KEY_UNREADABLE: _("The API key for {provider} must be entered again"),
    Cause.SITE_QUOTA: _("The site has used today's quota"),
}
_ALERT_BODY = _(
    "Calls to {model} are failing, so people may be getting no replies. "
    "The providers and quotas are under Models in the site's admin pages."
)


class Meter:
    """Wraps one request to one model. Entering it raises if a quota does not cover the call."""

    def __init__(
        self, route: Route, target: Target, request: Request, prompt_tokens: int, reply: Assembly
    ) -> None:
        self._route, self._target, self._request = route, target, request
        self._prompt_tokens, self._reply = prompt_tokens, reply
        self._day, self._started = quotas.today(), time.monotonic()
        self._first_word_ms: int | None = None
        self._reservation: quotas.Reservation | None = None
        self._sent = False

    def saw_words(self) -> None:
        if self._first_word_ms is None:
            self._first_word_ms = self._elapsed_ms()

    async def __aenter__(self) -> Self:
        longest = Usage(self._prompt_tokens, self._target.output_limit(self._request))
        if most := self._charge(longest):
            self._reservation = quotas.Reservation(self._day, self._route, most)
            try:
                await self._reservation.take(proactive=self._request.proactive)
            except BaseException as error:
                # At once, since a refused call's hold would have others refused too.
                await asyncio.shield(self._reservation.release())
                self._reservation = None
                await self.__aexit__(type(error), error, None)
                raise
        self._sent = True
        return self

    async def __aexit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        cause = error.cause if isinstance(error, ModelError) else None
        await asyncio.shield(self._settle(cause, self._elapsed_ms()))

    async def _settle(self, cause: Cause | None, duration_ms: int) -> None:
        totals: list[Amount] = []
        try:
            totals = await in_thread(self._record, cause, duration_ms)
        except DatabaseError as failure:  # The reply is paid for, so it is still delivered.
            logger.error("A model call went unrecorded: %r", failure)
        finally:
            if self._reservation:
                await self._reservation.release(totals)
        if cause in _ALERTS:
            await in_thread(self._alert, cause)

    def _record(self, cause: Cause | None, duration_ms: int) -> list[Amount]:
        """In no transaction, which would keep every other call waiting for the site's tally."""
        usage, prices = self._reply.usage, self._target.prices
        billed = usage or self._guess_usage(cause)
        call = Call(
            payer_id=self._route.payer,
            purpose=self._request.purpose,
            proactive=self._request.proactive,
            used_tools=self._reply.calls_tools,
            model=self._target.name,
            source=self._target.endpoint.source,
            prompt_tokens=usage.prompt_tokens if usage else None,
            cached_tokens=usage.cached_tokens if usage else None,
            completion_tokens=usage.completion_tokens if usage else None,
            cost=prices.cost(billed) if prices else None,
            first_word_ms=self._first_word_ms,
            duration_ms=duration_ms,
            error=cause or "",
        )
        try:
            call.save()
        except IntegrityError:  # The account was deleted while its call ran.
            call.pk = call.payer = None
            call.save()
        charge = self._charge(billed)
        return quotas.add(self._day, self._route.payer, charge) if charge else []

    def _guess_usage(self, cause: Cause | None) -> Usage:
        """Providers bill a call that was stopped or cut off, but not one that they refused."""
        if not self._sent or (cause and not self._reply.size):
            return Usage(0, 0)
        return Usage(self._prompt_tokens, self._reply.size // 2)

    def _charge(self, usage: Usage) -> Amount:
        at_the_sites_cost = self._target.endpoint.source == Source.SITE
        return Amount.of(usage, self._target.prices) if at_the_sites_cost else Amount()

    def _alert(self, cause: Cause) -> None:
        endpoint = self._target.endpoint
        # Whoever tests a connection sees the result, and proactive calls stop early by design.
        expected = self._request.purpose == Purpose.CHECK or (
            cause == Cause.SITE_QUOTA and self._request.proactive
        )
        if endpoint.source == Source.SITE and not expected:
            alert_staff(
                cause if cause == Cause.SITE_QUOTA else f"{cause}:{endpoint.name}",
                format_lazy(_ALERTS[cause], provider=endpoint.name),
                format_lazy(_ALERT_BODY, model=self._target.name),
            )

    def _elapsed_ms(self) -> int:
        return round((time.monotonic() - self._started) * 1000)
