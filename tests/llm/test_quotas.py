"""Metering, quotas and the alerts that follow from them."""

from concurrent.futures import wait
from datetime import timedelta
from decimal import Decimal

import pytest
import time_machine
from django.core.cache import cache
from django.urls import reverse
from django.utils import timezone

from rpstudio.llm import quotas
from rpstudio.llm.core.calls import Purpose, Sampling, Usage
from rpstudio.llm.core.errors import Cause
from rpstudio.llm.core.money import Amount, Prices
from rpstudio.llm.models import Call, Policy, Tally
from rpstudio.llm.routing import route_for
from rpstudio.llm.tasks import KEEP_DAYS, prune_meter
from tests.llm.calling import add_model, ask, begin, failure, set_policy
from tests.llm.fake import Gate, Reply, wait_until

SHORT = Sampling(max_tokens=100)


def spend(user, **amount):
    quotas.add(quotas.today(), user.pk, Amount(**amount))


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
    wait_until(lambda: Call.objects.count() == 5)
    assert once < quotas.remaining(ming).used.tokens < 200


@pytest.mark.parametrize(
    ("quota", "cause"), [("person_tokens", Cause.QUOTA), ("site_tokens", Cause.SITE_QUOTA)]
)
def test_a_quota_holds_under_calls_made_at_once(model, ming, quota, cause):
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


def test_proactive_calls_stop_first_and_the_quota_renews(model, ming, stranger):
    set_policy(person_tokens=10_000)
    spend(ming, tokens=8_000)
    assert failure(ask, route_for(ming), sampling=SHORT, proactive=True).cause == Cause.QUOTA
    assert ask(route_for(ming), sampling=SHORT).text
    assert ask(route_for(stranger), sampling=SHORT, proactive=True).text
    with time_machine.travel(quotas.remaining(ming).renews_at):
        assert ask(route_for(ming), sampling=SHORT, proactive=True).text


def test_staff_are_held_to_the_sites_quota_alone(site_owner, staff_mail):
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
