"""Who is calling. Pages and the API share one request type."""

from django.contrib.auth import REDIRECT_FIELD_NAME
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja.security import HttpBearer

from rpstudio.accounts.models import ApiToken, User, digest
from rpstudio.accounts.rates import count_request


class UserRequest(HttpRequest):
    """A request from somebody who is signed in, by cookie or by token."""

    user: User


def bearer_of(secret: str) -> User | None:
    tokens = ApiToken.objects.filter(digest=digest(secret), user__is_active=True)
    token = tokens.select_related("user").first()
    if token is None:
        return None
    if token.last_used_on != (today := timezone.now().date()):
        tokens.update(last_used_on=today)
    return token.user


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := bearer_of(token):
            request.user = user
            count_request(request, user)
        return user


def admin_sign_in(request: HttpRequest, site: str) -> HttpResponse:
    """Takes the place of the admin sites' own sign-in pages, which nothing throttles."""
    if request.user.is_authenticated and site == "admin" and not request.user.is_staff:
        raise PermissionDenied
    return redirect_to_login(request.GET.get(REDIRECT_FIELD_NAME, f"/{site}/"))
