import json
import logging

import pytest
from django.db import IntegrityError, transaction
from django.test import Client
from django.urls import include, path

from rpstudio.accounts.models import Identity
from rpstudio.operations.logs import JsonFormatter, PlainFormatter

PRIVATE = "what she whispered"

logger = logging.getLogger(__name__)


def broken(request, secret):
    return int(request.GET["q"])


urlpatterns = [path("broken/<secret>/", broken), path("", include("rpstudio.urls"))]


@pytest.fixture(params=[JsonFormatter, PlainFormatter])
def log(request, caplog):
    caplog.handler.setFormatter(request.param())
    return caplog


@pytest.mark.urls(__name__)
def test_a_crash_is_logged_with_its_place_and_without_its_values(log, db):
    Client(raise_request_exception=False).get("/broken/an-invitation/", {"q": PRIVATE})
    assert "/broken/<secret>/" in log.text
    assert "ValueError" in log.text
    assert "in broken" in log.text
    assert "an-invitation" not in log.text
    assert PRIVATE not in log.text


def test_a_row_that_the_database_refuses_is_not_quoted(log, ming):
    with pytest.raises(IntegrityError) as refusal, transaction.atomic():
        Identity.objects.create(owner=ming, name=None, description=PRIVATE)
    logger.error("Task failed: %r", refusal.value, exc_info=refusal.value)
    assert "IntegrityError" in log.text
    assert PRIVATE not in log.text


def test_an_exception_that_a_library_has_already_formatted_is_not_quoted(log):
    error = KeyError(PRIVATE)
    logger.error("Task raised unexpected: %(exc)s", {"exc": repr(error)}, exc_info=error)
    assert "unexpected: KeyError" in log.text
    assert PRIVATE not in log.text


def test_a_fault_of_the_machine_keeps_its_message(log):
    logger.warning("Not saved: %s", OSError("No space left on device"))
    assert "OSError: No space left on device" in log.text


@pytest.mark.parametrize(
    ("line", "logged"),
    [
        ("key sk-live-0123456789 refused", "key [secret] refused"),
        (f"token rp_{'x' * 43}", "token [secret]"),
        ("sent Bearer abc.def", "sent [secret]"),
        ("redis://:hunter2@cache:6379", "redis://[secret]@cache:6379"),
        ("rp_sessions_entry is locked", "rp_sessions_entry is locked"),
    ],
)
def test_keys_are_blanked(log, line, logged):
    logger.warning(line)
    assert logged in log.text


def test_each_request_is_one_line_of_json(caplog, client, db):
    caplog.handler.setFormatter(JsonFormatter())
    with caplog.at_level(logging.INFO, "rpstudio.requests"):
        client.get("/invited/a-secret/?q=private")
    line = json.loads(caplog.text)
    assert (line["method"], line["route"], line["status"]) == ("GET", "/invited/<str:secret>/", 404)
