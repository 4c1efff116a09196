"""Who is calling. Pages and the API share one request type."""

from django.http import HttpRequest
from ninja.security import HttpBearer

from rpstudio.accounts.models import User, digest


class UserRequest(HttpRequest):
    """A request from somebody who is signed in, by cookie or by token."""

    user: User


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        user = User.objects.filter(api_tokens__digest=digest(token), is_active=True).first()
        if user:
            request.user = user
        return user
