"""Daily quotas. A call holds the most that it can cost while it runs, and then pays what it did."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from django.db import connection
from django.utils import timezone

from rpstudio.accounts.models import User
from rpstudio.llm.core.errors import Cause, ModelError
from rpstudio.llm.core.money import PROACTIVE_SHARE, Amount
from rpstudio.llm.core.routes import Route
from rpstudio.llm.holds import Hold
from rpstudio.llm.models import Policy, Tally
from rpstudio.realtime import in_thread

# One statement both adds and reads, so the site's row is locked for no round trip. The ORM cannot
# add on conflict, and would need three queries for each account.
_ADD = """
    INSERT INTO llm_tally (day, account, tokens, money) VALUES {rows}
    ON CONFLICT (day, account) DO UPDATE
    SET tokens = llm_tally.tokens + excluded.tokens, money = llm_tally.money + excluded.money
    RETURNING account, tokens, money
"""


def today() -> date:
    """In UTC for everyone, since a person can change their own time zone."""
    return timezone.now().date()


def start_of(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def _accounts(payer: int | None) -> list[int]:
    """Always in this order, which is that of their locks."""
    return [payer, Tally.SITE] if payer else [Tally.SITE]


def add(day: date, payer: int | None, amount: Amount) -> list[Amount]:
    """Charge the payer and the site. Returns their new totals."""
    accounts = _accounts(payer)
    values = [v for a in accounts for v in (day.isoformat(), a, amount.tokens, amount.money)]
    with connection.cursor() as cursor:
        cursor.execute(_ADD.format(rows=", ".join(["(%s, %s, %s, %s)"] * len(accounts))), values)
        totals = {account: Amount(tokens, money) for account, tokens, money in cursor.fetchall()}
    return [totals[account] for account in accounts]


def spent(day: date, payer: int | None) -> list[Amount]:
    """The totals of the payer and the site."""
    accounts = _accounts(payer)
    tallies = Tally.objects.filter(day=day, account__in=accounts)
    totals = {tally.account: Amount(tally.tokens, tally.money) for tally in tallies}
    return [totals.get(account, Amount()) for account in accounts]


class Reservation:
    """A call draws on tokens or on money, and only that purse can stop it."""

    def __init__(self, day: date, route: Route, most: Amount) -> None:
        self._day, self._route = day, route
        self._purse = "money" if most.money else "tokens"
        purses = [f"{day}:{account}:{self._purse}" for account in _accounts(route.payer)]
        self._hold = Hold(purses, self._part_of(most))

    async def take(self, *, proactive: bool) -> None:
        """Raises if a quota does not cover the call. However this ends, `release` must follow."""
        route, standings = self._route, await self._hold.take()
        paid = [standing.spent for standing in standings if standing.spent is not None]
        if len(paid) < len(standings):
            paid = [*map(self._part_of, await in_thread(spent, self._day, route.payer))]
        own = [(route.payer_quota, Cause.QUOTA)] if route.payer else []
        limits = [*own, (route.site_quota, Cause.SITE_QUOTA)]
        share = PROACTIVE_SHARE if proactive else 1
        for (quota, cause), standing, total in zip(limits, standings, paid, strict=True):
            if quota is not None and total + standing.held > self._part_of(quota) * share:
                raise ModelError(cause)

    async def release(self, totals: Sequence[Amount] = ()) -> None:
        await self._hold.release([*map(self._part_of, totals)])

    def _part_of(self, amount: Amount) -> int:
        return getattr(amount, self._purse)


@dataclass(frozen=True, slots=True)
class Remaining:
    used: Amount
    #: None for an exempt account, which only the site's quota limits.
    quota: Amount | None
    #: What the person can still spend: the less of their own remainder and the site's.
    left: Amount
    renews_at: datetime


def remaining(user: User) -> Remaining:
    policy, day = Policy.current(), today()
    used, used_by_all = spent(day, user.pk)
    quota = None if user.is_exempt else policy.person_quota
    site = policy.site_quota - used_by_all
    own = site if quota is None else quota - used
    left = Amount(max(0, min(own.tokens, site.tokens)), max(0, min(own.money, site.money)))
    return Remaining(used, quota, left, start_of(day + timedelta(days=1)))
