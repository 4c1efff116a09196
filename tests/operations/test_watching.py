from datetime import timedelta

import pytest
import time_machine
from django.core import mail
from django.core.cache import cache
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from rpstudio.accounts.models import Invitation
from rpstudio.llm.models import Call
from rpstudio.operations import pulse, tasks
from sessions.models import Session, Trace, Turn
from tests.chatting import api_client

pytestmark = pytest.mark.django_db


@pytest.fixture
def chat(ming):
    return Session.objects.create(host=ming, title="Tides")


def ago(**span):
    return timezone.now() - timedelta(**span)


def add_turn(chat, **fields):
    return Turn.objects.create(session=chat, kind="reply", slot=1, variant=1, **fields)


@pytest.mark.parametrize("probe", ["/healthz", "/readyz"])
def test_a_probe_needs_neither_tls_nor_the_sites_name(client, settings, probe):
    settings.SECURE_SSL_REDIRECT = True
    assert client.get(probe, headers={"Host": "192.0.2.7:8000"}).status_code == 200
    assert client.get("/", headers={"Host": "192.0.2.7:8000"}).status_code == 400


def test_metrics_are_for_staff_and_the_operators_token(client, settings, ming, site_owner):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    assert api_client(ming).get("/metrics").status_code == 404
    assert api_client(site_owner).get("/metrics").status_code == 200
    settings.METRICS_TOKEN = "for the scraper"
    assert client.get("/metrics", headers={"Authorization": "Bearer for the scraper"}).text


def test_metrics_tell_how_the_site_is_doing(site_owner, chat):
    add_turn(chat, due_at=ago(minutes=2))
    call = {"purpose": "reply", "duration_ms": 900, "prompt_tokens": 70, "first_word_ms": 400}
    Call.objects.create(**call)
    Call.objects.create(**call, at=ago(hours=1))
    staff = api_client(site_owner)
    staff.get(f"/api/sessions/{chat.pk}")
    page = staff.get("/metrics").text
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(page)
        for sample in family.samples
    }
    assert samples["rpstudio_turns", "queued"] == 1
    assert samples["rpstudio_turn_wait_seconds",] >= 120
    assert samples["rpstudio_recent_calls", "", "reply"] == 1
    assert samples["rpstudio_recent_tokens", "prompt"] == 70
    assert samples["rpstudio_recent_first_word_seconds",] == 0.4
    assert any(key[0] == "rpstudio_request_seconds_count" and "404" in key for key in samples)
    assert str(chat.pk) not in page


def test_staff_are_told_once_when_beat_stalls(site_owner):
    cache.clear()
    site_owner.email = "owner@example.org"
    site_owner.save()
    with time_machine.travel(timezone.now()) as clock:
        for _ in range(3):
            tasks.tick()
            clock.shift(timedelta(minutes=4))
            pulse.alert_if_stalled()
        assert not mail.outbox
        for _ in range(3):
            clock.shift(timedelta(minutes=2))
            pulse.alert_if_stalled()
    [letter] = mail.outbox
    assert (letter.to, "Beat" in letter.body) == (["owner@example.org"], True)


def test_only_what_has_expired_is_pruned(chat, site_owner, monkeypatch):
    monkeypatch.setattr(tasks, "BATCH", 2)
    for _ in range(5):
        Trace.objects.create(session=chat, variant=1, created_at=ago(days=15))
        add_turn(chat, state="done", finished_at=ago(days=8))
    Invitation.objects.create(made_by=site_owner, expires_at=ago(days=31))
    trace = Trace.objects.create(session=chat, variant=1, created_at=ago(days=13))
    turns = {
        add_turn(chat, state="done", finished_at=ago(days=6)),
        add_turn(chat, due_at=ago(days=9)),
    }
    message = chat.entries.create(seq=1, revision=1, created_at=ago(days=900))
    tasks.prune()
    assert (Trace.objects.get(), {*Turn.objects.all()}) == (trace, turns)
    assert chat.entries.get() == message
    assert not Invitation.objects.exists()


def test_pages_are_compressed_and_streams_are_not(client, settings):
    def encoding(url):
        return client.get(url, headers={"Accept-Encoding": "gzip"}).get("Content-Encoding")

    assert encoding("/accounts/login/") == "gzip"
    assert encoding(f"{settings.STATIC_URL}site/site.css") is None
