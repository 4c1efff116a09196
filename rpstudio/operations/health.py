"""What a supervisor or a load balancer asks."""

import logging
from collections.abc import Callable

from asgiref.sync import sync_to_async
from django.core.cache import cache
from django.db import connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

logger = logging.getLogger(__name__)


@never_cache
async def alive(request: HttpRequest) -> JsonResponse:
    """Touches nothing, since restarting this process would not bring a database back."""
    return JsonResponse({"status": "ok"})


@never_cache
async def ready(request: HttpRequest) -> JsonResponse:
    checks = {"database": await _passes(_ask_database), "cache": await _passes(_ask_cache)}
    return JsonResponse(checks, status=200 if all(checks.values()) else 503)


def _ask_database() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")


def _ask_cache() -> None:
    cache.has_key("ready")  # Memory does not stand in for this call.


async def _passes(check: Callable[[], None]) -> bool:
    try:
        await sync_to_async(check)()
    except Exception as error:
        logger.warning("The site is not ready: %s", error)
        return False
    return True
