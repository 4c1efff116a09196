"""What the meter says about the whole site, day by day."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import accumulate
from typing import Any

from django.db.models import Count, F, Q, QuerySet, Sum

from rpstudio.llm.core.calls import Purpose
from rpstudio.llm.core.routes import Source
from rpstudio.llm.models import Call
from rpstudio.llm.quotas import start_of, today

#: Times are counted in steps this long, so that a percentile needs no more than the counts.
STEP_MS = 10

_SPOKEN = Q(purpose__in=[Purpose.REPLY, Purpose.REPLYER], error="")
_TOKENS = Sum(F("prompt_tokens") + F("completion_tokens"), default=0)
_SPENDING = Sum("cost", filter=Q(source=Source.SITE), default=0)


@dataclass(frozen=True, slots=True)
class Figures:
    turns: int
    tokens: int
    errors: int
    #: In millionths of the currency.
    spending: int
    #: The percentage of input tokens, among calls whose provider reports its cache.
    cache_hits: float | None
    #: How many replies began within each step, in order.
    waits: Sequence[tuple[int, int]]

    @classmethod
    def of(cls, calls: QuerySet[Call]) -> "Figures":
        sums = calls.aggregate(
            turns=Count("pk", filter=_SPOKEN & Q(used_tools=False)),
            tokens=_TOKENS,
            errors=Count("pk", filter=~Q(error="")),
            spending=_SPENDING,
            cached=Sum("cached_tokens", default=0),
            read=Sum("prompt_tokens", filter=Q(cached_tokens__isnull=False), default=0),
        )
        cached, read = sums.pop("cached"), sums.pop("read")
        timed = calls.filter(_SPOKEN, first_word_ms__isnull=False)
        steps = timed.annotate(step=F("first_word_ms") / STEP_MS).values_list("step")
        waits = sorted(steps.annotate(replies=Count("pk")))
        return cls(**sums, cache_hits=100 * cached / read if read else None, waits=waits)

    def first_word_ms(self, percentile: int) -> int | None:
        counts = list(accumulate(count for _, count in self.waits))
        reached = (n for n, count in enumerate(counts) if 100 * count >= percentile * counts[-1])
        return self.waits[next(reached)][0] * STEP_MS if counts else None


def last_days(count: int) -> list[date]:
    return [today() - timedelta(days=ago) for ago in reversed(range(count))]


def calls_on(first: date, last: date) -> QuerySet[Call]:
    return Call.objects.filter(at__gte=start_of(first), at__lt=start_of(last + timedelta(days=1)))


def heaviest(calls: QuerySet[Call], column: str) -> QuerySet[Any]:
    """The ten values of a column that cost the site most."""
    totals = calls.values(name=F(column)).annotate(
        calls=Count("pk"), tokens=_TOKENS, spending=_SPENDING
    )
    return totals.order_by("-spending", "-tokens")[:10]


def failures(calls: QuerySet[Call]) -> QuerySet[Any]:
    failed = calls.exclude(error="").values("error", "model")
    return failed.annotate(calls=Count("pk")).order_by("-calls")[:10]
