"""The staff's view of how the models are doing, and what they cost."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.contrib.auth.decorators import login_required, permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from rpstudio.llm import quotas
from rpstudio.llm.core.routes import Source
from rpstudio.llm.figures import Figures, calls_on, failures, heaviest, last_days
from rpstudio.llm.models import Policy, Tally
from rpstudio.llm.templatetags.metering import money, whole

SPANS = ("7", "30", "90")
HEIGHT = 100


@dataclass(frozen=True, slots=True)
class Measure:
    title: str
    read: Callable[[Figures], Any]
    show: Callable[[Any], str] = whole
    tone: str = ""

    def chart(self, total: Figures, days: dict[date, Figures]) -> dict[str, Any]:
        values = {day: self.read(figures) for day, figures in days.items()}
        peak = max(filter(None, values.values()), default=0)
        bars = [
            {"day": day, "text": self._text(value), "height": _height(value, peak)}
            for day, value in values.items()
        ]
        headline = self._text(self.read(total))
        return {"measure": self, "total": headline, "peak": peak and self.show(peak), "bars": bars}

    def _text(self, value: Any) -> str:
        return "–" if value is None else self.show(value)


def _height(value: float | None, peak: float) -> int:
    return max(1, round(HEIGHT * value / peak)) if value else 0


def _measures(currency: str) -> list[Measure]:
    def seconds(ms: int) -> str:
        return _("%(seconds).2f s") % {"seconds": ms / 1000}

    return [
        Measure(_("Turns"), lambda f: f.turns),
        Measure(_("Spending"), lambda f: f.spending, lambda spent: money(spent, currency)),
        Measure(_("Tokens"), lambda f: f.tokens),
        Measure(_("Input read from the cache"), lambda f: f.cache_hits, "{:.0f}%".format),
        Measure(_("Time to first word, median"), lambda f: f.first_word_ms(50), seconds),
        Measure(_("Time to first word, 95th percentile"), lambda f: f.first_word_ms(95), seconds),
        Measure(_("Failed calls"), lambda f: f.errors, tone="bad"),
    ]


@login_required
@permission_required("llm.view_call", raise_exception=True)
def dashboard(request: HttpRequest) -> HttpResponse:
    span = request.GET["days"] if request.GET.get("days") in SPANS else SPANS[1]
    dates, policy = last_days(int(span)), Policy.current()
    # A query for each day, because SQLite would call Python to find the date of every row.
    days = {day: Figures.of(calls_on(day, day)) for day in dates}
    calls = calls_on(dates[0], dates[-1])
    total = Figures.of(calls)
    context = {
        "span": span,
        "spans": SPANS,
        "dates": dates,
        "policy": policy,
        "today": Tally.objects.filter(day=quotas.today(), account=Tally.SITE).first(),
        "charts": [measure.chart(total, days) for measure in _measures(policy.currency)],
        "rankings": {
            _("Heaviest users"): heaviest(calls.exclude(source=Source.PERSONAL), "payer__username"),
            _("Busiest models"): heaviest(calls, "model"),
        },
        "failures": failures(calls),
    }
    return render(request, "llm/dashboard.html", context)
