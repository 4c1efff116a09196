"""What a person has used today, and what is left."""

from django.contrib.auth.decorators import login_required
from django.db.models import Count, F, Sum
from django.http import HttpResponse
from django.shortcuts import render

from rpstudio.accounts.auth import UserRequest
from rpstudio.llm import quotas
from rpstudio.llm.core.errors import Cause
from rpstudio.llm.models import Call, ChatModel, Policy


@login_required
def usage(request: UserRequest) -> HttpResponse:
    calls = Call.objects.filter(payer=request.user, at__gte=quotas.start_of(quotas.today()))
    calls = calls.exclude(error__in=[Cause.QUOTA, Cause.SITE_QUOTA])  # They never began.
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
