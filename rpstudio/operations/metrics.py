"""Prometheus metrics: this process's own, and the whole site's, which are read when asked for."""

from collections.abc import Iterator
from datetime import timedelta

from asgiref.sync import sync_to_async
from django.conf import settings
from django.db.models import Avg, Count, Min, Sum
from django.http import HttpRequest, HttpResponse, HttpResponseNotFound
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from prometheus_client import CONTENT_TYPE_LATEST, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.registry import Collector

from rpstudio.accounts.auth import bearer_of
from rpstudio.llm.core.money import MILLION
from rpstudio.llm.models import Call
from rpstudio.operations import pulse
from sessions.models import Turn

RECENT = timedelta(minutes=5)

REQUEST_SECONDS = Histogram(
    "rpstudio_request_seconds",
    "Time to answer a request, in this process.",
    ["method", "route", "status"],
    buckets=[0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10],
)


class SiteCollector(Collector):
    def collect(self) -> Iterator[Gauge]:
        yield from self._turns()
        yield from self._calls()
        yield Gauge("rpstudio_beat_silent_seconds", "Since Beat's last tick ran.", pulse.silence())

    def _turns(self) -> Iterator[Gauge]:
        unfinished, now = Turn.objects.unfinished(), timezone.now()
        counts = dict(unfinished.values_list("state").annotate(Count("pk")))
        turns = Gauge("rpstudio_turns", "Unfinished turns.", labels=["state"])
        for state in (Turn.State.QUEUED, *Turn.LEASED, Turn.State.REVEALING):
            turns.add_metric([state.value], counts.get(state, 0))
        yield turns
        due = unfinished.filter(state=Turn.State.QUEUED, due_at__lt=now)
        waited = now - due.aggregate(oldest=Min("due_at", default=now))["oldest"]
        yield Gauge(
            "rpstudio_turn_wait_seconds", "The longest wait of a due turn.", waited.total_seconds()
        )

    def _calls(self) -> Iterator[Gauge]:
        recent = Call.objects.filter(at__gt=timezone.now() - RECENT)
        calls = Gauge("rpstudio_recent_calls", "In five minutes.", labels=["purpose", "error"])
        for *labels, count in recent.values_list("purpose", "error").annotate(Count("pk")):
            calls.add_metric(labels, count)
        yield calls
        kinds = ("prompt", "cached", "completion")
        totals = recent.aggregate(
            **{kind: Sum(f"{kind}_tokens", default=0) for kind in kinds},
            money=Sum("cost", default=0),
            first_word=Avg("first_word_ms", default=0),
        )
        tokens = Gauge("rpstudio_recent_tokens", "In five minutes.", labels=["kind"])
        for kind in kinds:
            tokens.add_metric([kind], totals[kind])
        yield tokens
        yield Gauge("rpstudio_recent_cost", "In five minutes.", totals["money"] / MILLION)
        yield Gauge(
            "rpstudio_recent_first_word_seconds",
            "The providers' mean over five minutes.",
            totals["first_word"] / 1000,
        )


@never_cache
async def metrics(request: HttpRequest) -> HttpResponse:
    return await sync_to_async(_answer)(request.headers.get("Authorization", ""))


def _answer(authorization: str) -> HttpResponse:
    if not _may_read(authorization.removeprefix("Bearer ")):
        return HttpResponseNotFound()
    page = generate_latest() + generate_latest(SiteCollector())
    return HttpResponse(page, content_type=CONTENT_TYPE_LATEST)


def _may_read(secret: str) -> bool:
    if settings.METRICS_TOKEN and constant_time_compare(secret, settings.METRICS_TOKEN):
        return True
    user = bearer_of(secret)
    return user is not None and user.is_staff
