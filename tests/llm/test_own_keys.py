"""A person's own key and address. Every connection here ends at a scripted server."""

from urllib.parse import urlsplit

import httpcore2
import pytest
from django.urls import reverse

from rpstudio.llm import transport
from rpstudio.llm.core.addresses import is_public
from rpstudio.llm.core.dialects import DIALECTS
from rpstudio.llm.core.errors import Cause
from rpstudio.llm.models import Call, PersonalModel, Tally
from rpstudio.llm.routing import route_for
from tests.llm.calling import ask, failure, set_policy
from tests.llm.fake import Drop, Reply

PUBLIC = "11.22.33.44"


def bring_key(user, address):
    own = PersonalModel(owner=user, address=address, model_id="mine")
    own.key = "sk-my-very-own"
    own.save()


def allow(server):
    set_policy(private_hosts=urlsplit(server.url).netloc)


@pytest.fixture
def internet(monkeypatch, other_model):
    """Names resolve as the test says, and whatever is dialled is the second scripted server."""

    class Internet(httpcore2.AnyIOBackend):
        answers, dialled = [], []

        async def resolve(self, host, port):
            return self.answers.pop(0)

        async def connect_tcp(self, host, port, *options):
            self.dialled.append(host)
            return await super().connect_tcp("127.0.0.1", urlsplit(other_model.url).port)

    stub = Internet()
    monkeypatch.setattr(transport, "resolve", stub.resolve)
    monkeypatch.setattr(transport._PublicBackend, "connector", stub)
    return stub


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.0.0.7", "192.168.1.7", "169.254.0.7", "100.64.0.7", "224.0.0.7"),
        *("0.0.0.0", "::1", "fe80::7", "fd00::7", "ff0e::7", "::ffff:10.0.0.7", "64:ff9b::a00:7"),
        "2002:a00:7::",
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


def test_addresses_that_are_public():
    assert all(map(is_public, [PUBLIC, f"::ffff:{PUBLIC}", "2600::7"]))


def test_a_private_address_needs_the_operators_leave(model, other_model, ming):
    bring_key(ming, other_model.url)
    assert failure(ask, route_for(ming)).cause == Cause.ADDRESS_REFUSED
    assert not other_model.requests
    allow(other_model)
    assert ask(route_for(ming)).model == "mine"


def test_the_address_is_checked_at_each_connection(model, other_model, ming, internet):
    bring_key(ming, "http://models.test/v1")
    internet.answers = [[PUBLIC], [PUBLIC, "10.0.0.7"]]
    other_model.say(Reply([Drop()]))
    assert failure(ask, route_for(ming)).cause == Cause.ADDRESS_REFUSED
    assert internet.dialled == [PUBLIC]
    assert [sent.headers["host"] for sent in other_model.requests] == ["models.test"]


def test_an_own_key_serves_its_owner_alone_and_draws_on_no_quota(
    model, other_model, ming, stranger
):
    bring_key(ming, other_model.url)
    allow(other_model)
    ask(route_for(ming))
    assert other_model.requests[0].headers["authorization"] == "Bearer sk-my-very-own"
    assert (Call.objects.get().source, Tally.objects.count()) == ("personal", 0)
    assert route_for(stranger, "@own", "mine").name == "scripted"
    set_policy(allow_personal_models=False)
    assert route_for(ming).name == "scripted"


def test_a_creators_hidden_prompt_goes_to_no_server_that_the_payer_could_run(model, ming, stranger):
    bring_key(ming, "https://models.test/v1")
    bring_key(stranger, DIALECTS["deepseek"].address)
    assert route_for(ming, "@own", confidential=True).name == "scripted"
    assert route_for(stranger, confidential=True).name == "mine"


def test_the_page_tests_saves_and_forgets_a_key(client, model, other_model, ming):
    client.force_login(ming)
    page = reverse("llm:own-key")
    typed = {"kind": "other", "address": other_model.url, "key": "sk-typed-in", "model_id": "m"}
    assert "private network" in client.post(page, typed).json()["message"]
    assert not PersonalModel.objects.exists()

    allow(other_model)
    assert client.post(page, typed).json()["saved"]
    assert "sk-typed-in" not in client.get(page).text
    client.post(page, typed | {"key": "", "model_id": "n"})
    assert other_model.requests[-1].headers["authorization"] == "Bearer sk-typed-in"
    assert route_for(ming).name == "n"

    allow(model)
    client.post(page, typed | {"key": "", "address": model.url})
    assert "authorization" not in model.requests[-1].headers

    client.post(reverse("llm:forget-own-key"))
    assert route_for(ming).name == "scripted"
