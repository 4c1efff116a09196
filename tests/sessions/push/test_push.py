import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import http_ece
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from django.contrib.staticfiles import finders
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode
from PIL import Image
from py_vapid import Vapid

from rpstudio.llm import transport
from sessions.access import visit
from sessions.models import Entry
from sessions.push import devices, sending, tasks
from sessions.push.models import Device
from tests.chatting import make_setting
from tests.sessions.status.characters import make_wren, open_room

KEY, SECRET = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
POINT = KEY.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
KEYS = {"p256dh": urlsafe_base64_encode(POINT), "auth": urlsafe_base64_encode(SECRET)}


@pytest.fixture
def service(monkeypatch):
    """A push service on loopback, which opens what it is sent as the browser would."""
    seen = SimpleNamespace(status=201, notifications=[], headers=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            opened = http_ece.decrypt(body, private_key=KEY, auth_secret=SECRET)
            seen.notifications.append(json.loads(opened))
            seen.headers.append(self.headers)
            self.send_response(seen.status)
            self.send_header("Location", seen.url)
            self.end_headers()

    server = HTTPServer(("127.0.0.1", 0), Handler)
    seen.url = f"http://127.0.0.1:{server.server_port}/push"
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setattr(tasks, "GRACE_SECONDS", 0)
    yield seen
    server.shutdown()
    server.server_close()


@pytest.fixture
def device_for(service, monkeypatch):
    monkeypatch.setattr(transport, "is_public", lambda address: address == "127.0.0.1")

    def make(user, **fields):
        endpoint, sign_in = f"{service.url}/{user.pk}", user.get_session_auth_hash()
        return user.devices.create(endpoint=endpoint, sign_in=sign_in, **KEYS, **fields)

    return make


def subscribe(client, endpoint="https://push.example/1", **more):
    body = {"endpoint": endpoint, "keys": KEYS} | more
    return client.put("/api/push", body, "application/json")


def test_by_default_a_notification_tells_neither_who_nor_what(talk, service, device_for, ming):
    device_for(ming)
    chat = talk()
    chat.say("Hello")

    assert service.notifications == [
        {"title": "RP Studio", "body": "You have a new message.", "url": f"/chats/{chat.id}/"}
    ]
    signature = service.headers[0]["Authorization"]
    assert signature.endswith(f",k={sending.public_key()}")
    assert Vapid.verify(signature)
    claims = json.loads(urlsafe_base64_decode(signature.split(".")[1]))
    assert claims["aud"] == service.url.removesuffix("/push")


def test_a_preview_is_the_persons_own_view_of_every_bubble(talk, model, service, device_for, ming):
    device_for(ming, shows_text=True)
    setting = make_setting(
        ming, rules=[{"search": r"\[.*\]", "replace": "", "targetChannels": ["user"]}]
    )
    model.say("<think>hm</think><message>**Tea?**[poisoned]</message><message>Now</message>")
    talk(make_wren(ming, settings=[setting])).say("Hello")
    [notification] = service.notifications
    assert (notification["title"], notification["body"].split()) == ("Wren", ["Tea?", "Now"])


def test_an_answer_notifies_only_the_person_who_asked(site, service, device_for, ming, stranger):
    device_for(stranger)
    room = open_room(site, make_wren(ming), ming, stranger)
    room.say("Hello")
    assert not service.notifications
    room.as_user(stranger).say("Hello again")
    assert len(service.notifications) == 1


@pytest.mark.parametrize("since", ["read", "regenerated", "left", "new password", "nothing"])
def test_what_has_happened_since_can_call_it_off(talk, service, device_for, ming, since):
    chat = talk()
    chat.say("Hello")
    reply = Entry.objects.messages().latest("seq").pk
    if since == "regenerated":
        chat.regenerate()
    device_for(ming)
    if since == "read":
        visit(ming, chat.id).mark_read()
    elif since == "left":
        chat.session.members.all().delete()
    elif since == "new password":
        ming.set_password("another lantern")
        ming.save()
    tasks.notify(ming.pk, [reply])
    assert len(service.notifications) == (since == "nothing")


@pytest.mark.parametrize(("status", "kept"), [(410, False), (500, True), (307, True)])
def test_a_service_is_asked_once_and_a_lapsed_device_is_dropped(
    transactional_db, service, device_for, ming, status, kept
):
    service.status = status
    sending.push(device_for(ming), {"title": "Hello"})
    assert (len(service.notifications), Device.objects.exists()) == (1, kept)


def test_a_name_that_leads_to_a_private_address_is_not_called(
    transactional_db, service, ming, monkeypatch
):
    async def resolve(host, port):
        return ["127.0.0.1"]

    monkeypatch.setattr(transport, "resolve", resolve)
    endpoint = service.url.replace("127.0.0.1", "push.example")
    sending.push(ming.devices.create(endpoint=endpoint, **KEYS), {"title": "Hello"})
    assert not service.notifications


def test_a_bad_subscription_is_refused_with_its_cause(client, ming, service):
    client.force_login(ming)
    nearby = service.url.replace("http:", "https:")
    for endpoint in (nearby, nearby.replace("127.0.0.1", "localhost"), "http://push.example/", "x"):
        assert subscribe(client, endpoint).json()["problems"][0]["code"] == "push.bad-address"
    for keys in (KEYS | {"auth": "abcd"}, KEYS | {"p256dh": "A" * 87}):
        assert subscribe(client, keys=keys).json()["problems"][0]["code"] == "push.bad-keys"
    assert not Device.objects.exists()


def test_a_browser_belongs_to_whoever_subscribed_last_until_they_sign_out(client, ming, stranger):
    assert subscribe(client).status_code == 401
    for user in (stranger, ming):
        client.force_login(user)
        assert subscribe(client).status_code == 204
    assert list(Device.objects.values_list("user", "shows_text")) == [(ming.pk, False)]
    client.post("/accounts/logout/")
    assert not Device.objects.exists()


def test_the_oldest_device_makes_way(client, ming, monkeypatch):
    monkeypatch.setattr(devices, "MOST_DEVICES", 2)
    for number in range(3):
        client.cookies.clear()
        client.force_login(ming)
        subscribe(client, f"https://push.example/{number}")
    assert sorted(device.endpoint[-1] for device in ming.devices.all()) == ["1", "2"]


def test_the_manifests_icons_are_there_at_their_stated_sizes(client, settings):
    for icon in client.get("/manifest.webmanifest").json()["icons"]:
        with Image.open(finders.find(icon["src"].removeprefix(settings.STATIC_URL))) as image:
            assert f"{image.width}x{image.height}" == icon["sizes"]
