import logging
import time
from collections.abc import Awaitable, Callable

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.gzip import GZipMiddleware
from django.utils.decorators import async_only_middleware

from rpstudio.operations.logs import route_of
from rpstudio.operations.metrics import REQUEST_SECONDS
from rpstudio.operations.urls import urlpatterns

logger = logging.getLogger("rpstudio.requests")

View = Callable[[HttpRequest], Awaitable[HttpResponse]]

_PROBES = {f"/{probe.pattern}": probe.callback for probe in urlpatterns}
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}


@async_only_middleware
def observe(get_response: View) -> View:
    """Times and logs each request. It comes first, and answers probes before anything else can.

    A probe calls one process by its own address, in plain HTTP, which the rest would turn away.
    """

    async def middleware(request: HttpRequest) -> HttpResponse:
        if probe := _PROBES.get(request.path):
            return await probe(request)
        started = time.perf_counter()
        response = await get_response(request)
        seconds = time.perf_counter() - started
        method = request.method if request.method in _METHODS else "other"
        route, status = route_of(request), response.status_code
        REQUEST_SECONDS.labels(method, route, status).observe(seconds)
        fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000)}
        logger.info("%s %s %s", method, route, status, extra={"fields": fields})
        return response

    return middleware


class CompressPages(GZipMiddleware):
    """Django compresses each chunk of an asynchronous stream apart, and browsers read only one."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        return response if response.streaming else super().process_response(request, response)
