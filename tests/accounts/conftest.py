import pytest
from django.core.cache import cache

PASSWORD = "a lantern by the door"


@pytest.fixture(autouse=True)
def _no_throttles_yet():
    cache.clear()


@pytest.fixture
def with_mail(settings):
    settings.SENDS_MAIL = True
    settings.ACCOUNT_SIGNUP_FIELDS = ["username*", "email*", "password1*"]
    settings.ACCOUNT_LOGIN_METHODS = {"username", "email"}
    settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"
