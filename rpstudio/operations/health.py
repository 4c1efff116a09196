"""What a supervisor or a load balancer asks."""

import logging
from collections.abc import Callable

from django.core.cache import cache
from django.db import connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

logger = logging.getLogger(__name__)


@never_cache
def alive(request: HttpRequest) -> JsonResponse:
    """Touches nothing, since restarting this process would not bring a database back."""
    return JsonResponse({"status": "ok"})


@never_cache
def ready(request: HttpRequest) -> JsonResponse:
    checks = {"database": _passes(_ask_database), "cache": _passes(lambda: cache.get("ready"))}
    return JsonResponse(checks, status=200 if all(checks.values()) else 503)


def _ask_database() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")


def _passes(check: Callable[[], object]) -> bool:
    try:
        check()
    except Exception as error:
        logger.warning("The site is not ready: %r", error)
        return False
    return True
