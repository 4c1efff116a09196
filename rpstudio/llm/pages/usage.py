"""What a person has used today, and what is left."""

from datetime import UTC, datetime, time

from django.contrib.auth.decorators import login_required
from django.db.models import Count, F, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from rpstudio.accounts.models import User
from rpstudio.llm import quotas
from rpstudio.llm.models import Call, ChatModel, Policy


@login_required
def usage(request: HttpRequest) -> HttpResponse:
    assert isinstance(request.user, User)
    midnight = datetime.combine(quotas.today(), time(), UTC)
    calls = Call.objects.filter(payer=request.user, at__gte=midnight)
    context = {
        "remaining": quotas.remaining(request.user),
        "policy": Policy.current(),
        "has_prices": ChatModel.objects.exclude(input_price=None).exists(),
        "lines": calls.values("purpose", "model", "source")
        .annotate(
            calls=Count("pk"),
            tokens=Sum(F("prompt_tokens") + F("completion_tokens")),
            money=Sum("cost"),
        )
        .order_by("-calls"),
    }
    return render(request, "llm/usage.html", context)
