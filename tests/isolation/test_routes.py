"""Walks every route with one person's ids, as each kind of person who should not get at them."""

import json
import re
from dataclasses import dataclass
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.conf import settings
from django.contrib.auth.models import Group
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from rpstudio.accounts.models import ApiToken, User
from sessions.moderation.moderators import GROUP
from tests.chatting import sign_in_cookie
from tests.isolation.routes import LINES, all_routes, place
from tests.isolation.world import World, fill

pytestmark = [
    pytest.mark.timeout(900),
    pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume"),
]

#: The headings of the table under which each may get an answer.
OPEN_TO = {
    "stranger": {"ANYONE"},
    "suspended": {"ANYONE"},
    "another user": {"ANYONE", "SIGNED_IN"},
    "removed member": {"ANYONE", "SIGNED_IN"},
    "moderator": {"ANYONE", "SIGNED_IN", "STAFF", "MODERATORS"},
}
#: Its call is metered on another thread, which would wait for this request's transaction.
ASKS_THE_MODEL = "POST /api/sessions/{session_id}/suggestion"

_WRITE = re.compile(
    r'(?:INSERT INTO|UPDATE|DELETE FROM) "(?!django_session|accounts_apitoken" SET)'
)


@dataclass
class Answer:
    request: str
    status: int
    leads_to: str
    body: str
    wrote: bool
    policy: str

    @property
    def is_refusal(self):
        turned_away = "/login/" in self.leads_to or self.leads_to in ("/admin/", "/studio/")
        return self.status in (401, 403, 404, 405) or turned_away


class Caller:
    def __init__(self, user):
        self.cookie = user and sign_in_cookie(user).value
        self.token = user and ApiToken.objects.issue(user, "walking")
        self.client = Client(raise_request_exception=False)

    def ask(self, route, blanks):
        """Once for each way of asking. Whatever a request changes is undone."""
        path, data = fill(route.path, blanks), json.loads(fill(place(route).data or "{}", blanks))
        if not route.method:
            return [self._send(method, path, data) for method in ("GET", "POST")]
        bearer = {"Authorization": f"Bearer {self.token}"}
        return [self._send(route.method, path, data, headers) for headers in ({}, bearer)]

    def _send(self, method, path, data, headers=None):
        self.client.cookies.clear()
        if self.cookie and not headers:
            self.client.cookies[settings.SESSION_COOKIE_NAME] = self.cookie
        send, options = getattr(self.client, method.lower()), {"headers": headers}
        is_admin = path.startswith(("/admin/", "/studio/"))
        if "file" in data:
            data = {"file": ContentFile(b"Some words.", data["file"])}
        elif path.startswith("/api/") and method != "GET":
            options["content_type"] = "application/json"
        with transaction.atomic(), CaptureQueriesContext(connection) as queries:
            response = send(path, data, **options)
            # An admin sends some addresses on, unchecked, to the page that does the checking.
            if (onward := response.get("Location", "")).startswith((path, "/models/")) and is_admin:
                response = send(onward, data, **options)
            body = b"".join(response) if response.streaming else response.content
            transaction.set_rollback(True)
        wrote = any(_WRITE.match(query["sql"]) for query in queries)
        connection.queries_log.clear()
        return Answer(
            f"{method} {path}",
            response.status_code,
            response.get("Location", ""),
            _unpacked(body).decode(errors="replace"),
            wrote,
            response.get("Content-Security-Policy", ""),
        )


def _unpacked(body):
    if not body.startswith(b"PK"):
        return body
    with ZipFile(BytesIO(body)) as archive:
        return b"".join(_unpacked(archive.read(name)) for name in archive.namelist())


@pytest.fixture
def world(model, settings):
    # These two guard nothing, and would cost the test client an event loop for each request.
    asynchronous = ("observe", "ServeStaticMiddleware")
    settings.MIDDLEWARE = [name for name in settings.MIDDLEWARE if not name.endswith(asynchronous)]
    return World("ming")


def routes_under(*headings):
    return [route for route in all_routes() if place(route) and place(route).heading in headings]


def caller_for(role, world):
    if role == "suspended":
        caller = Caller(world.owner)
        User.objects.filter(pk=world.owner.pk).update(is_active=False)
        return caller
    if role == "moderator":
        moderator = User.objects.create(username="moderator", is_staff=True)
        moderator.groups.add(Group.objects.get(name=GROUP))
        return Caller(moderator)
    if role == "another user":
        return Caller(World("wren").owner)
    return Caller(world.removed if role == "removed member" else None)


def test_the_table_is_complete():
    routes = all_routes()
    assert [str(route) for route in routes if not place(route)] == [], "Add these to table.py."
    used = {place(route).name for route in routes}
    assert [line.name for line in LINES if line.name not in used] == [], "These are gone."


@pytest.mark.parametrize("role", OPEN_TO)
def test_nothing_private_is_shown_to_or_changed_by(role, world):
    caller, faults = caller_for(role, world), []
    for route in filter(place, all_routes()):
        heading = place(route).heading
        for answer in caller.ask(route, world.blanks(route.path)):
            is_closed = heading not in OPEN_TO[role]
            may_read = heading == "MODERATORS" and not is_closed
            found = {
                "crashed": answer.status >= 500,
                "answered": is_closed and not answer.is_refusal,
                "wrote": is_closed and answer.wrote,
                "leaked": not may_read
                and (world.shared in answer.body or world.own in answer.body),
            }
            faults += [f"{answer.request} {k} ({answer.status})" for k in found if found[k]]
    assert not faults, "\n".join(faults)


def test_the_owner_gets_in_by_the_same_requests(world):
    """Or the refusals above could be those of a wrong id. Each page also has its policy."""
    caller, faults = Caller(world.owner), []
    for route in routes_under("PRIVATE"):
        answers = (
            caller.ask(route, world.blanks(route.path)) if str(route) != ASKS_THE_MODEL else []
        )
        if answers and all(answer.is_refusal for answer in answers):
            faults.append(f"{route} refused")
        for answer in answers:
            if answer.status >= 500:
                faults.append(f"{answer.request} crashed")
            is_strict = "default-src 'self'" in answer.policy and "unsafe" not in answer.policy
            if not (is_strict or route.path.startswith("/studio/")):
                faults.append(f"{answer.request} has the policy {answer.policy!r}")
    assert not faults, "\n".join(faults)


def test_a_guest_in_a_room_sees_nothing_of_how_it_is_made(world):
    caller = Caller(world.guest)
    routes = [r for r in routes_under("PRIVATE", "SIGNED_IN") if str(r) != ASKS_THE_MODEL]
    answers = [each for route in routes for each in caller.ask(route, world.blanks(route.path))]
    assert [each.request for each in answers if world.own in each.body or each.status >= 500] == []
    assert any(world.shared in each.body for each in answers)


def test_a_row_is_not_reached_through_a_parent_of_ones_own(world):
    own, faults = World("wren"), []
    caller = Caller(own.owner)
    for route in routes_under("PRIVATE"):
        parent, *children = re.findall(r"\{(\w+)\}", route.path) or [None]
        # A picture's name, unlike an id, may mean one of the parent's own.
        if children and children != ["name"]:
            blanks = world.blanks(route.path) | {parent: own.blanks(route.path)[parent]}
            answers = caller.ask(route, blanks)
            faults += [f"{a.request} ({a.status})" for a in answers if not a.is_refusal]
    assert not faults, "\n".join(faults)
