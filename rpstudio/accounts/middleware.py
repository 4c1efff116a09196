from collections.abc import Callable
from functools import cache
from urllib.parse import unquote
from zoneinfo import available_timezones

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone, translation

from rpstudio.accounts.models import User
from rpstudio.accounts.rates import TooOften, count_request

View = Callable[[HttpRequest], HttpResponse]

known_zones = cache(available_timezones)


def remember_locale(get_response: View) -> View:
    """Keep each person's language and time zone, which characters need while no page is open."""

    def middleware(request: HttpRequest) -> HttpResponse:
        user = request.user
        if not isinstance(user, User):
            return get_response(request)
        seen = _language(request, user) | _time_zone(request, user)
        if changed := [name for name, value in seen.items() if getattr(user, name) != value]:
            for name in changed:
                setattr(user, name, seen[name])
            user.save(update_fields=changed)
        translation.activate(user.language)
        request.LANGUAGE_CODE = user.language
        with timezone.override(user.zone):
            return get_response(request)

    return middleware


def _language(request: HttpRequest, user: User) -> dict[str, object]:
    if settings.LANGUAGE_COOKIE_NAME in request.COOKIES:
        return {"language": request.LANGUAGE_CODE, "chose_language": True}
    return {} if user.chose_language else {"language": request.LANGUAGE_CODE}


def _time_zone(request: HttpRequest, user: User) -> dict[str, object]:
    zone = unquote(request.COOKIES.get("time_zone", ""))
    return {"time_zone": zone} if zone in known_zones() and not user.chose_time_zone else {}


def limit_changes(get_response: View) -> View:
    """For people who are signed in by cookie. `TokenAuth` counts the others."""

    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            if isinstance(request.user, User):
                count_request(request, request.user)
        except TooOften as refusal:
            response = render(request, "429.html", status=429)
            response["Retry-After"] = refusal.retry_after
            return response
        return get_response(request)

    return middleware
