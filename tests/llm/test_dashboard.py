from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from rpstudio.llm.figures import Figures
from rpstudio.llm.models import Call
from rpstudio.llm.routing import route_for
from tests.llm.calling import ask


def record(payer=None, days_ago=0, **fields):
    usual = {"purpose": "reply", "model": "big", "source": "site", "duration_ms": 900}
    usual |= {"prompt_tokens": 90, "completion_tokens": 10}
    at = timezone.now() - timedelta(days=days_ago)
    Call.objects.create(payer=payer, at=at, **usual | fields)


def test_the_figures(db):
    for number in range(1, 21):
        record(first_word_ms=100 * number, cached_tokens=45, cost=1000)
    record(purpose="summary", first_word_ms=60_000)
    record(error="no_credit", prompt_tokens=None, completion_tokens=None)
    figures = Figures.of(Call.objects.all())
    assert (figures.turns, figures.tokens, figures.errors) == (20, 2100, 1)
    assert (figures.spending, figures.cache_hits) == (20_000, 50)
    assert (figures.first_word_ms(50), figures.first_word_ms(95)) == (1000, 1900)


def test_a_turn_with_a_tool_step_counts_once(model, ming):
    model.call("roll")
    ask(route_for(ming)), ask(route_for(ming))
    assert Figures.of(Call.objects.all()).turns == 1


def test_the_page_is_for_staff_and_ranks_by_cost_to_the_site(client, ming, stranger, site_owner):
    page = reverse("llm:dashboard")
    client.force_login(site_owner)
    assert client.get(page, {"days": "many"}).status_code == 200

    record(ming, cost=2_500_000)
    record(stranger, days_ago=3, prompt_tokens=9000)
    record(stranger, days_ago=8, cost=9_000_000)
    record(site_owner, source="personal", error="key_rejected")
    response = client.get(page, {"days": 7})
    users, _ = response.context["rankings"].values()
    assert [row["name"] for row in users] == ["ming", "stranger"]
    turns, spending, *_ = response.context["charts"]
    assert [bar["height"] for bar in turns["bars"]] == [0, 0, 0, 100, 0, 0, 100]
    assert spending["total"] == "$2.50"
    assert "did not accept the API key" in response.text

    client.force_login(ming)
    assert client.get(page).status_code == 403
