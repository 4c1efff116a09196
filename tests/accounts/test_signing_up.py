import re
from datetime import timedelta

import pytest
import time_machine
from django.contrib.auth import get_user
from django.contrib.auth.models import AnonymousUser
from django.core import mail
from django.test import Client
from django.urls import include, path
from django.utils import timezone

from rpstudio.accounts import admission
from rpstudio.accounts.models import Invitation, SitePolicy, User
from rpstudio.accounts.ownership import owner_link
from tests.accounts.conftest import PASSWORD

pytestmark = pytest.mark.django_db


def room_link(request, host):
    return admission.welcome_guest(request, User.objects.get(username=host))


urlpatterns = [path("room-of/<host>/", room_link), path("", include("rpstudio.urls"))]


def sign_up(client, name="wren", url="/accounts/signup/", **fields):
    form = {"username": name, "password1": PASSWORD, "password2": PASSWORD} | fields
    return client.post(url, form)


def sign_in(client, name, password=PASSWORD, **extra):
    client.post("/accounts/login/", {"login": name, "password": password}, **extra)
    return get_user(client).is_authenticated


def has_account(name="wren"):
    return User.objects.filter(username=name).exists()


def mailed_link():
    return re.search(r"http://testserver(\S+)", mail.outbox[-1].body)[1]


def test_by_default_a_visitor_needs_an_invitation(client):
    assert "You need an invitation" in sign_up(client).text
    assert not has_account()
    assert "Create an account" not in client.get("/accounts/login/").text


def test_an_open_site_takes_anyone_and_shows_its_rules(client):
    SitePolicy.objects.create(sign_up="open", rules="Be <b>kind</b>.")
    assert "Be &lt;b&gt;kind" in client.get("/accounts/signup/").text
    sign_up(client)
    assert get_user(client).username == "wren"


def test_an_invitation_admits_as_many_as_it_has_places(site_owner):
    invitation = Invitation.objects.create(note="friends", places=2, made_by=site_owner)
    visitors = {name: Client() for name in ("ash", "birch", "cedar")}
    for visitor in visitors.values():
        assert visitor.get(invitation.get_absolute_url()).url == "/accounts/signup/"
    for name, visitor in visitors.items():
        sign_up(visitor, name)
    assert {guest.username for guest in site_owner.guests.all()} == {"ash", "birch"}
    assert not has_account("cedar")
    assert Client().get(invitation.get_absolute_url()).status_code == 404


def test_the_last_place_goes_to_one_of_two_who_ask_at_once(site_owner, client, monkeypatch):
    invitation = Invitation.objects.create(note="one", made_by=site_owner)
    client.get(invitation.get_absolute_url())
    admit = admission.admit

    def lose_the_race(request, newcomer):
        Invitation.objects.update(used=1)
        return admit(request, newcomer)

    monkeypatch.setattr(admission, "admit", lose_the_race)
    assert sign_up(client).url == "/accounts/signup/"
    assert not has_account()


@pytest.mark.parametrize("spoil", ["expire", "delete", "close"])
def test_an_invitation_that_was_opened_can_still_be_withdrawn(site_owner, client, spoil):
    invitation = Invitation.objects.create(note="one", made_by=site_owner)
    client.get(invitation.get_absolute_url())
    {
        "expire": lambda: Invitation.objects.update(expires_at=timezone.now()),
        "delete": invitation.delete,
        "close": lambda: SitePolicy.objects.create(sign_up="closed"),
    }[spoil]()
    sign_up(client)
    assert not has_account()


@pytest.mark.urls(__name__)
class TestARoomsLink:
    def test_leads_through_sign_up_and_back(self, ming, client):
        door = client.get("/room-of/ming/").url
        assert sign_up(client, url=door).url == "/room-of/ming/"
        assert get_user(client).invited_by == ming

    def test_leads_back_after_the_address_is_confirmed(self, ming, client, with_mail):
        sign_up(client, url=client.get("/room-of/ming/").url, email="wren@example.org")
        assert client.post(mailed_link()).url == "/room-of/ming/"

    @pytest.mark.parametrize(
        ("policy", "host", "door"),
        [
            ({"members_may_invite": False}, "ming", "login"),
            ({"members_may_invite": False}, "owner", "signup"),
            ({"sign_up": "closed"}, "owner", "login"),
        ],
    )
    def test_obeys_the_policy(self, ming, site_owner, client, policy, host, door):
        SitePolicy.objects.create(**policy)
        assert client.get(f"/room-of/{host}/").url.startswith(f"/accounts/{door}/")

    def test_does_not_keep_the_door_open(self, ming, client):
        client.get("/room-of/ming/")
        with time_machine.travel(timezone.now() + timedelta(hours=2)):
            sign_up(client)
        assert not has_account()

    def test_brings_in_only_so_many_a_day(self, ming, client, monkeypatch):
        monkeypatch.setattr(admission, "GUESTS_A_DAY", 1)
        User.objects.create(username="first", invited_by=ming)
        assert client.get("/room-of/ming/").url.startswith("/accounts/login/")


@pytest.mark.usefixtures("with_mail")
class TestWithMail:
    def test_a_newcomer_confirms_their_address_first(self, client):
        SitePolicy.objects.create(sign_up="open")
        sign_up(client, email="wren@example.org")
        assert not sign_in(Client(), "wren")
        client.post(mailed_link())
        assert get_user(client).username == "wren"
        assert sign_in(Client(), "wren@example.org")

    def test_staff_correct_a_mistyped_address(self, client, site_owner):
        SitePolicy.objects.create(sign_up="open")
        sign_up(Client(), email="wern@example.org")
        wren = User.objects.get(username="wren")
        form = {"username": "wren", "email": "wren@example.org", "is_active": "on"}
        for inline in ("emailaddress_set", "api_tokens"):
            form |= {f"{inline}-TOTAL_FORMS": 0, f"{inline}-INITIAL_FORMS": 0}
        client.force_login(site_owner)
        client.post(f"/admin/accounts/user/{wren.pk}/change/", form)
        assert sign_in(Client(), "wren")
        mail.outbox.clear()
        for address in ("wern@example.org", "wren@example.org"):
            Client().post("/accounts/password/reset/", {"email": address})
        assert [letter.to for letter in mail.outbox] == [["wren@example.org"]]

    def test_nobody_else_is_locked_out(self, ming, client):
        assert sign_in(client, "ming")
        client.post("/accounts/email/", {"email": "mistyped@example.org", "action_add": ""})
        assert "mistyped@example.org is waiting" in client.get("/accounts/email/").text
        assert sign_in(Client(), "ming")

    def test_a_password_is_reset_once_by_link(self, ming, client):
        User.objects.update(email="ming@example.org", last_login=timezone.now())
        client.post("/accounts/password/reset/", {"email": "ming@example.org"})
        link, new = mailed_link(), "a kettle on the hob"
        client.post(client.get(link).url, {"password1": new, "password2": new})
        assert sign_in(Client(), "ming", new)
        assert not sign_in(Client(), "ming")
        assert "password1" not in Client().get(link, follow=True).text

    def test_an_unknown_address_gets_no_mail_and_the_same_page(self, client):
        response = client.post("/accounts/password/reset/", {"email": "nobody@example.org"})
        assert (response.url, mail.outbox) == ("/accounts/password/reset/done/", [])

    def test_a_mail_server_that_is_down_is_reported(self, client, monkeypatch):
        def refuse(message):
            raise ConnectionRefusedError

        monkeypatch.setattr(mail.EmailMessage, "send", refuse)
        SitePolicy.objects.create(sign_up="open")
        page = client.get(sign_up(client, email="wren@example.org").url)
        assert "could not be sent" in page.text


def test_without_mail_the_reset_page_says_what_to_do(client):
    assert "changepassword" in client.get("/accounts/password/reset/").text


def test_guessing_a_password_is_throttled_from_any_address(ming, client):
    for attempt in range(5):
        assert not sign_in(client, "ming", "a guess", REMOTE_ADDR=f"192.0.2.{attempt}")
    assert not sign_in(client, "ming")
    with time_machine.travel(timezone.now() + timedelta(minutes=6)):
        assert sign_in(client, "ming")


@pytest.mark.parametrize("site", ["admin", "studio"])
def test_the_admin_sites_have_no_door_of_their_own(site_owner, client, site):
    response = client.post(f"/{site}/login/", {"username": "owner", "password": PASSWORD})
    assert response.url == f"/accounts/login/?next=/{site}/"
    assert get_user(client) == AnonymousUser()


def test_a_member_who_opens_the_admin_is_refused(ming, client):
    client.force_login(ming)
    assert client.get("/admin/", follow=True).status_code == 403


def test_the_owners_link_works_once(client):
    link = owner_link()
    assert client.get("/welcome/a-guess/").status_code == 404
    sign_up(client, url=link)
    assert get_user(client).is_superuser
    sign_up(Client(), "second", url=link)
    assert not has_account("second")
    assert owner_link() is None
