"""Daily quotas. A call is charged its most before it starts, and refunded the rest after it."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from django.db import connection, transaction
from django.utils import timezone

from rpstudio.accounts.models import User
from rpstudio.llm.core.errors import Cause, ModelError
from rpstudio.llm.core.money import Amount, overdraws
from rpstudio.llm.core.routes import Route
from rpstudio.llm.models import Policy, Tally

# One statement both adds and reads, under the row's lock, on SQLite and PostgreSQL alike. The ORM
# cannot add on conflict, and would need three queries for each account.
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


def add(day: date, payer: int | None, amount: Amount) -> dict[int, Amount]:
    """Charge the payer and the site, always locking in that order. Returns their new totals."""
    accounts = [payer, Tally.SITE] if payer else [Tally.SITE]
    values = [v for a in accounts for v in (day.isoformat(), a, amount.tokens, amount.money)]
    with connection.cursor() as cursor:
        cursor.execute(_ADD.format(rows=", ".join(["(%s, %s, %s, %s)"] * len(accounts))), values)
        return {account: Amount(tokens, money) for account, tokens, money in cursor.fetchall()}


@transaction.atomic
def reserve(day: date, route: Route, amount: Amount, *, proactive: bool) -> None:
    totals = add(day, route.payer, amount)
    for account, quota, cause in (
        (route.payer, route.payer_quota, Cause.QUOTA),
        (Tally.SITE, route.site_quota, Cause.SITE_QUOTA),
    ):
        if account is None or quota is None:
            continue
        if overdraws(amount, totals[account], quota, proactive=proactive):
            raise ModelError(cause)


@dataclass(frozen=True, slots=True)
class Remaining:
    used: Amount
    #: None for staff, whom only the site's quota limits.
    quota: Amount | None
    #: What the person can still spend: the less of their own remainder and the site's.
    left: Amount
    renews_at: datetime


def remaining(user: User) -> Remaining:
    policy, day = Policy.current(), today()
    tallies = Tally.objects.filter(day=day, account__in=[user.pk, Tally.SITE])
    spent = {tally.account: Amount(tally.tokens, tally.money) for tally in tallies}
    used = spent.get(user.pk, Amount())
    quota = None if user.is_staff else policy.person_quota
    site = policy.site_quota - spent.get(Tally.SITE, Amount())
    own = site if quota is None else quota - used
    left = Amount(max(0, min(own.tokens, site.tokens)), max(0, min(own.money, site.money)))
    return Remaining(used, quota, left, start_of(day + timedelta(days=1)))
