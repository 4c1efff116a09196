"""Metering, quotas and the alerts that follow from them."""

from collections import Counter
from concurrent.futures import wait
from datetime import timedelta
from decimal import Decimal

import pytest
import time_machine
from django.core.cache import cache
from django.urls import reverse
from django.utils import timezone
from redis import Redis as Client

from rpstudio.llm import holds, quotas, redis
from rpstudio.llm.core.calls import Purpose, Sampling, Usage
from rpstudio.llm.core.errors import Cause
from rpstudio.llm.core.money import Amount, Prices
from rpstudio.llm.models import Call, Policy, Tally
from rpstudio.llm.routing import route_for
from rpstudio.llm.tasks import KEEP_DAYS, prune_meter
from rpstudio.realtime import event_loop
from tests.llm.calling import add_model, ask, begin, failure, set_policy, start
from tests.llm.fake import Gate, Reply
from tests.services import Redis, redis_server  # noqa: F401
from tests.waiting import wait_until

SHORT = Sampling(max_tokens=100)


def spend(user, **amount):
    quotas.add(quotas.today(), user.pk, Amount(**amount))
    holds.known_spent.clear()


@pytest.fixture(params=["one process", "redis", "redis is away"])
def anywhere(request, settings):
    if request.param == "redis":
        request.getfixturevalue("shared")
    elif request.param == "redis is away":
        with Redis() as stopped:
            settings.REDIS_URL = stopped.url()
        request.getfixturevalue("fresh_connection")


@pytest.fixture
def fresh_connection(monkeypatch):
    monkeypatch.setattr(redis, "_connect", lambda connect=redis._connect: connect())


@pytest.fixture
def shared(settings, redis_server, fresh_connection):  # noqa: F811
    settings.REDIS_URL = redis_server.url()
    with Client.from_url(settings.REDIS_URL) as client:
        client.flushdb()
        yield client


@pytest.fixture
def staff_mail(model, site_owner, mailoutbox):
    site_owner.email = "owner@example.com"
    site_owner.save()
    cache.clear()
    return mailoutbox


def test_cached_tokens_have_their_own_prices():
    prices = Prices(*map(Decimal, ("1", "4", "0.1", "1.25")))
    assert prices.cost(Usage(1000, 10, cached_tokens=800, cache_write_tokens=100)) == 345


def test_a_call_is_metered_to_its_payer_and_purpose(model, ming):
    usage = ask(route_for(ming), purpose=Purpose.SUMMARY).usage
    call = Call.objects.get()
    assert (call.payer, call.purpose, call.model, call.cost) == (ming, "summary", "scripted", None)
    assert (call.prompt_tokens, call.error) == (usage.prompt_tokens, "")
    assert call.first_word_ms <= call.duration_ms
    assert quotas.remaining(ming).used == Amount(usage.prompt_tokens + usage.completion_tokens)


def test_a_priced_model_draws_on_money_and_the_others_go_on_when_it_is_gone(model, ming):
    add_model(model, input_price=2, output_price=10)
    usage = ask(route_for(ming, "row")).usage
    cost = 2 * usage.prompt_tokens + 10 * usage.completion_tokens
    assert (Call.objects.get().cost, quotas.remaining(ming).used) == (cost, Amount(money=cost))
    spend(ming, money=Policy().person_quota.money)
    assert failure(ask, route_for(ming, "row")).cause == Cause.QUOTA
    assert ask(route_for(ming)).text


def test_a_refused_call_is_free_but_one_without_usage_or_stopped_is_not(model, ming):
    model.fail(500)
    failure(ask, route_for(ming))
    assert quotas.remaining(ming).used == Amount()

    model.say(Reply("Yes.", usage="absent"))
    ask(route_for(ming))
    assert Call.objects.latest("pk").prompt_tokens is None
    once = quotas.remaining(ming).used.tokens
    assert 0 < once < 100

    gate = model.hold("Well")
    call = begin(route_for(ming))
    gate.wait()
    call.cancel()
    wait_until(lambda: once < quotas.remaining(ming).used.tokens < 200)


@pytest.mark.parametrize(
    ("quota", "cause"), [("person_tokens", Cause.QUOTA), ("site_tokens", Cause.SITE_QUOTA)]
)
def test_a_quota_holds_under_calls_made_at_once(model, anywhere, ming, quota, cause):
    set_policy(**{quota: 500})
    model.always(Reply([gate := Gate(), "Yes."]))
    calls = [begin(route_for(ming), sampling=SHORT) for _ in range(20)]
    wait_until(lambda: sum(call.done() for call in calls) == 17)
    gate.release()
    wait(calls)
    assert len(model.requests) == 3
    assert {call.exception().cause for call in calls if call.exception()} == {cause}
    really = sum(c.prompt_tokens + c.completion_tokens for c in Call.objects.filter(error=""))
    assert set(Tally.objects.values_list("tokens", flat=True)) == {really}
    set_policy(**{quota: really + 100})
    assert failure(ask, route_for(ming), sampling=SHORT).cause == cause
    set_policy(**{quota: really + 200})
    assert ask(route_for(ming), sampling=SHORT).text


def test_only_a_persons_first_call_reads_the_database(model, anywhere, ming, monkeypatch):
    ask(route_for(ming))
    monkeypatch.delattr(quotas, "spent")
    assert ask(route_for(ming)).text


def test_a_hold_lasts_as_long_as_its_process(model, shared, ming, monkeypatch):
    monkeypatch.setattr(holds, "LEASE_SECONDS", 2)
    set_policy(person_tokens=200)
    elsewhere = holds.Hold([f"{quotas.today()}:{ming.pk}:tokens"], 150)
    start(elsewhere.take()).result()
    monkeypatch.setattr(holds, "_held", Counter())
    [key] = shared.keys("rpstudio:held:*")

    def lapses_at():
        return shared.zrange(key, 0, 0, withscores=True)[0][1]

    first = lapses_at()
    wait_until(lambda: lapses_at() > first)
    assert failure(ask, route_for(ming), sampling=SHORT).cause == Cause.QUOTA
    event_loop().call_soon_threadsafe(elsewhere._renewal.cancel)
    wait_until(lambda: not begin(route_for(ming), sampling=SHORT).exception())


def test_a_call_outlives_its_payer(model, ming):
    gate = model.hold("Well")
    call = begin(route_for(ming))
    gate.wait()
    ming.delete()
    gate.release()
    assert call.result().text.startswith("Well")
    assert Call.objects.get().payer is None


def test_proactive_calls_stop_first_and_the_quota_renews(model, ming, stranger):
    set_policy(person_tokens=10_000)
    spend(ming, tokens=8_000)
    assert failure(ask, route_for(ming), sampling=SHORT, proactive=True).cause == Cause.QUOTA
    assert ask(route_for(ming), sampling=SHORT).text
    assert ask(route_for(stranger), sampling=SHORT, proactive=True).text
    with time_machine.travel(quotas.remaining(ming).renews_at):
        assert ask(route_for(ming), sampling=SHORT, proactive=True).text


def test_staff_have_a_quota_only_if_they_keep_their_limits(model, ming):
    set_policy(person_tokens=0)
    ming.is_staff = True
    assert ask(route_for(ming)).text
    ming.keeps_limits = True
    assert quotas.remaining(ming).quota is not None
    assert failure(ask, route_for(ming)).cause == Cause.QUOTA


def test_owners_are_held_to_the_sites_quota_alone(site_owner, staff_mail):
    set_policy(person_tokens=0)
    assert ask(route_for(site_owner)).text
    set_policy(site_tokens=0)
    assert failure(ask, route_for(site_owner)).cause == Cause.SITE_QUOTA
    assert [letter.subject for letter in staff_mail] == ["The site has used today's quota"]


@pytest.mark.parametrize(("status", "words"), [(402, "out of credit"), (401, "rejected")])
def test_staff_are_emailed_once(model, staff_mail, status, words):
    model.fail(status, times=3)
    failure(purpose=Purpose.CHECK)
    assert not staff_mail
    failure(), failure()
    [letter] = staff_mail
    assert (words in letter.subject, letter.to) == (True, ["owner@example.com"])


def test_the_usage_page_shows_a_person_their_own(client, model, ming, stranger):
    set_policy(person_tokens=50_000)
    ask(route_for(stranger), purpose=Purpose.SUMMARY)
    ask(route_for(ming))
    client.force_login(ming)
    page = client.get(reverse("llm:usage")).text
    assert f"{50_000 - quotas.remaining(ming).used.tokens:,}" in page
    assert ("Replies" in page, "Summaries" in page) == (True, False)


def test_old_calls_are_pruned(model, ming):
    ask(route_for(ming))
    assert prune_meter() == 0
    with time_machine.travel(timezone.now() + timedelta(days=KEEP_DAYS + 1)):
        assert (prune_meter(), Tally.objects.count()) == (1, 0)
