import inspect
import json
import re
from contextlib import suppress

import pytest
from django.conf import settings
from django.test import Client
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from rpstudio.accounts.leaving import close_account
from rpstudio.accounts.models import User
from sessions.access import visit
from sessions.posting import post_message
from sessions.rooms import membership
from sessions.socket import ChatSocket
from tests.chatting import sign_in_cookie
from tests.isolation.table import SOCKET_FRAMES
from tests.isolation.world import World


@pytest.fixture
def world(site):
    site.pause()
    return World("ming")


def open_socket(site, world, cookie, origin=None):
    return connect(
        f"ws{site.url[4:]}/chats/{world.session.pk}/socket",
        origin=origin or site.url,
        additional_headers={"Cookie": f"{settings.SESSION_COOKIE_NAME}={cookie}"},
        proxy=None,
    )


def heard_until_closed(socket):
    """Tries every frame. It times out if the site leaves the socket open."""
    heard = []
    with suppress(ConnectionClosed):
        for frame in SOCKET_FRAMES:
            socket.send(json.dumps(frame))
    with suppress(ConnectionClosed):
        while True:
            heard.append(socket.recv(timeout=30))
    return heard


def test_the_table_has_every_frame():
    handled = re.findall(r'kind == "(\w+)"', inspect.getsource(ChatSocket))
    assert {frame["type"] for frame in SOCKET_FRAMES} == {*handled}


def test_outsiders_hear_and_change_nothing(site, world, stranger, site_owner):
    cookies = [
        sign_in_cookie(each).value for each in (stranger, site_owner, world.removed, world.guest)
    ]
    User.objects.filter(pk=world.guest.pk).update(is_active=False)
    entries = world.session.entries.count()
    for cookie in ["none", *cookies]:
        with suppress(InvalidStatus), open_socket(site, world, cookie) as socket:
            assert heard_until_closed(socket) == []
    assert world.session.entries.count() == entries


@pytest.mark.parametrize("origin", ["https://elsewhere.example", "http://127.0.0.1:1", "null"])
def test_another_sites_page_cannot_connect(site, world, origin):
    with pytest.raises(InvalidStatus):
        open_socket(site, world, sign_in_cookie(world.owner).value, origin).__enter__()


def sign_out(world, cookie):
    browser = Client()
    browser.cookies[settings.SESSION_COOKIE_NAME] = cookie
    browser.post("/accounts/logout/")


def suspend(world, cookie):
    world.guest.is_active = False
    world.guest.save(update_fields=["is_active"])


def change_password(world, cookie):
    world.guest.set_password("a kettle on the hob")
    world.guest.save()


def remove(world, cookie):
    membership.remove(visit(world.owner, world.session.pk), world.member.pk)


def delete_account(world, cookie):
    close_account(world.guest)


@pytest.mark.parametrize("end", [sign_out, suspend, change_password, remove, delete_account])
def test_a_socket_closes_when_access_ends(site, world, end):
    cookie = sign_in_cookie(world.guest).value
    with open_socket(site, world, cookie) as socket:
        assert json.loads(socket.recv(timeout=30))["type"] == "changes"
        end(world, cookie)
        post_message(visit(world.owner, world.session.pk), "said afterwards")
        with suppress(ConnectionClosed):
            while True:
                assert "said afterwards" not in socket.recv(timeout=30)
    with suppress(InvalidStatus), open_socket(site, world, cookie) as socket:
        assert heard_until_closed(socket) == []
