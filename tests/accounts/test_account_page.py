import re

import pytest
from django.contrib.auth import get_user
from django.test import Client

from rpstudio.accounts import forms, leaving
from rpstudio.accounts.auth import bearer_of
from rpstudio.accounts.models import ApiToken, Identity, User
from tests.accounts.conftest import PASSWORD


@pytest.fixture
def page(ming, client):
    client.force_login(ming)
    return client


def locale_of(user):
    user.refresh_from_db()
    return user.language, user.time_zone


def test_language_and_time_zone_follow_the_browser(ming, page):
    page.cookies["time_zone"] = "Asia%2FTokyo"
    page.get("/account/", headers={"Accept-Language": "zh-CN"})
    assert locale_of(ming) == ("zh-hans", "Asia/Tokyo")
    page.cookies["time_zone"] = "../../etc/passwd"
    page.get("/account/")
    assert locale_of(ming) == ("en", "Asia/Tokyo")


def test_a_choice_holds_on_another_device(ming, page):
    page.post("/account/", {"language": "zh-hans", "chosen_zone": "Europe/Oslo"})
    phone = Client(headers={"Accept-Language": "en"})
    phone.force_login(ming)
    phone.cookies["time_zone"] = "Asia/Tokyo"
    assert 'lang="zh-hans"' in phone.get("/account/").text[:60]
    assert locale_of(ming) == ("zh-hans", "Europe/Oslo")
    phone.post("/account/", {"language": "en", "chosen_zone": ""}, follow=True)
    assert locale_of(ming) == ("en", "Asia/Tokyo")


def test_one_identity_is_the_default(ming, page):
    for name in ("Keeper", "<i>Pilot</i>"):
        page.post("/account/identities/new/", {"name": name, "is_default": "on"})
    assert [(each.name, each.is_default) for each in ming.identities.all()] == [
        ("<i>Pilot</i>", True),
        ("Keeper", False),
    ]
    assert "&lt;i&gt;Pilot" in page.get("/account/").text
    page.post(f"/account/identities/{ming.identities.first().pk}/delete/")
    assert ming.identities.get().name == "Keeper"


def test_identities_are_bounded(ming, page, monkeypatch):
    monkeypatch.setattr(forms, "MOST_IDENTITIES", 1)
    kept = Identity.objects.create(owner=ming, name="Keeper")
    assert "Delete one first" in page.post("/account/identities/new/", {"name": "Pilot"}).text
    page.post(f"/account/identities/{kept.pk}/", {"name": "Pilot"})
    assert ming.identities.get().name == "Pilot"


def test_a_token_is_shown_once_stored_hashed_and_revocable(ming, page):
    secret = re.search(r"rp_[\w-]{40,}", page.post("/account/tokens/", {"name": "bot"}).text)[0]
    assert secret not in page.get("/account/tokens/").text
    assert secret[3:] not in str(ApiToken.objects.values().get())
    assert bearer_of(secret) == ming
    assert "Last used on" in page.get("/account/tokens/").text
    page.post(f"/account/tokens/{ApiToken.objects.get().pk}/revoke/")
    assert bearer_of(secret) is None


def test_a_token_costs_one_query(ming, django_assert_num_queries):
    secret = ApiToken.objects.issue(ming, "bot")
    bearer_of(secret)
    with django_assert_num_queries(1):
        assert bearer_of(secret) == ming


def test_deleting_an_account_takes_the_password(page):
    page.post("/account/delete/", {"password": "a guess"})
    assert User.objects.exists()
    page.post("/account/delete/", {"password": PASSWORD})
    assert not User.objects.exists()
    assert not get_user(page).is_authenticated


def test_the_only_owner_cannot_leave_the_site_to_anyone(site_owner, client):
    client.force_login(site_owner)
    assert "only owner" in client.post("/account/delete/", {"password": PASSWORD}).text
    assert User.objects.exists()


@pytest.mark.parametrize(
    ("change", "hangs_up"),
    [
        (lambda page, user: page.post("/accounts/logout/"), True),
        (lambda page, user: user.api_tokens.all().delete(), True),
        (lambda page, user: user.save(update_fields=["is_active"]), True),
        (lambda page, user: user.save(), True),
        (lambda page, user: page.post("/account/", {"language": "en"}), False),
    ],
)
def test_sockets_are_hung_up_when_access_may_have_ended(ming, page, monkeypatch, change, hangs_up):
    ApiToken.objects.issue(ming, "bot")
    events = []
    monkeypatch.setattr(leaving, "publish", lambda group, event: events.append(group))
    change(page, ming)
    assert events == [f"user.{ming.pk}"] * hangs_up
