import pytest
from django.core.cache import cache
from django.test import Client
from django.urls import reverse

from rpstudio.operations import redis
from tests.accounts.conftest import PASSWORD
from tests.services import Redis


@pytest.fixture(autouse=True)
def _redis_is_down(settings, tmp_path):
    backend = "rpstudio.operations.redis.ResilientCache"
    settings.CACHES = {"default": {"BACKEND": backend, "LOCATION": f"unix://{tmp_path}/gone"}}
    redis._stand_in.clear()


def signs_in(password):
    client = Client()
    client.post(reverse("account_login"), {"login": "ming", "password": password})
    return "_auth_user_id" in client.session


def test_people_sign_in_and_guesses_are_still_throttled(ming):
    assert signs_in(PASSWORD)
    assert not any(signs_in("a guess") for _ in range(5))
    assert not signs_in(PASSWORD)


def test_readiness_says_that_it_is_down(client, db):
    assert client.get("/readyz").json() == {"database": True, "cache": False}


def test_nothing_is_left_from_one_outage_for_the_next(monkeypatch):
    cache.set("tick", 1)
    assert cache.get("tick") == 1
    with monkeypatch.context() as back:
        back.setattr(redis.RedisCache, "get", lambda *arguments: 2)
        assert cache.get("tick") == 2
    assert cache.get("tick") is None


def test_a_count_goes_on_in_memory_when_redis_stops(settings):
    with Redis() as server:
        settings.CACHES = {"default": settings.CACHES["default"] | {"LOCATION": server.url()}}
        with pytest.raises(ValueError, match="not found"):
            cache.incr("count")
        cache.add("count", 1)
        assert (cache.incr("count"), cache.get("count")) == (2, 2)
    cache.add("count", 1)
    assert cache.incr("count") == 2
