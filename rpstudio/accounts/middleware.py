from collections.abc import Callable
from functools import cache
from urllib.parse import unquote
from zoneinfo import available_timezones

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from rpstudio.accounts.models import User

View = Callable[[HttpRequest], HttpResponse]

_known_zones = cache(available_timezones)


def remember_locale(get_response: View) -> View:
    """Keep the browser's language and time zone, which characters need while no page is open."""

    def middleware(request: HttpRequest) -> HttpResponse:
        user = request.user
        if not isinstance(user, User):
            return get_response(request)
        zone = unquote(request.COOKIES.get("time_zone", ""))
        seen = (request.LANGUAGE_CODE, zone if zone in _known_zones() else user.time_zone)
        if seen != (user.language, user.time_zone):
            user.language, user.time_zone = seen
            user.save(update_fields=["language", "time_zone"])
        with timezone.override(user.zone):
            return get_response(request)

    return middleware
