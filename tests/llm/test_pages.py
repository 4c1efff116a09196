"""The set-up page, the admin and reply profiles."""

from decimal import Decimal

import pytest
from django.contrib.auth.models import Permission
from django.urls import reverse

from rpstudio.llm.core.calls import Sampling
from rpstudio.llm.models import Call, ChatModel, Provider, SamplingProfile
from rpstudio.llm.routing import route_for
from tests.llm.calling import add_group, add_model, ask
from tests.llm.fake import Raw, Reply, error

SETUP = "/models/setup/"


@pytest.fixture
def owner(client, model, site_owner):
    client.force_login(site_owner)
    return client


@pytest.fixture
def typed(other_model):
    """As pasted from a provider's example."""
    address = f" {other_model.url}/chat/completions "
    return {"kind": "other", "address": address, "key": "Bearer sk-pasted-key\n", "model_id": "big"}


def test_only_those_who_may_add_providers_can_set_up(client, ming):
    assert client.get(SETUP).status_code == 302
    ming.is_staff = True
    ming.save()
    client.force_login(ming)
    assert client.get(SETUP).status_code == client.post(SETUP).status_code == 403


def test_listing_saves_nothing(owner, other_model, typed):
    other_model.models = [{"id": "models/small"}, {"id": "Big"}]
    assert owner.post(SETUP, typed | {"list": 1}).json()["models"] == ["Big", "small"]
    assert not Provider.objects.exists()


def test_a_working_model_is_saved_with_what_its_provider_says_of_it(
    owner, other_model, typed, monkeypatch
):
    other_model.models = [
        {
            "id": "big",
            "context_length": 65536,
            "architecture": {"input_modalities": ["text"]},
            "pricing": {"prompt": "0.0000003", "completion": "0.0000012"},
        },
        {"id": "auto", "pricing": {"prompt": "-1", "completion": "NaN"}},
    ]
    assert owner.post(SETUP, typed | {"make_default": "on"}).json()["saved"]
    saved = ChatModel.objects.get()
    assert (saved.context_window, saved.accepts_images) == (65536, False)
    assert (saved.input_price, saved.output_price) == (Decimal("0.3"), Decimal("1.2"))
    assert (saved.provider.address, saved.provider.key) == (other_model.url, "sk-pasted-key")
    assert other_model.requests[0].purpose == Call.objects.get().purpose == "check"
    assert "sk-pasted-key" not in owner.get(SETUP).text

    assert owner.post(SETUP, typed | {"key": "", "model_id": "auto"}).json()["saved"]
    assert other_model.requests[-1].headers["authorization"] == "Bearer sk-pasted-key"
    assert (Provider.objects.count(), ChatModel.objects.get(name="auto").prices) == (1, None)
    for name in other_model.environment:
        monkeypatch.delenv(name)
    assert route_for(None).name == "big"


def test_a_server_with_no_list_and_a_model_that_only_thinks_still_connect(
    owner, other_model, typed
):
    add_model(other_model, "big").provider.chat_models.update(model_id="another")
    other_model.say(Raw("Not found", 404), purpose="models")
    other_model.say(Reply(thought="Three words, so", finish="length"))
    assert owner.post(SETUP, typed).json()["saved"]
    assert ChatModel.objects.get(model_id="big").name == "big (2)"


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (error(401), "did not accept the API key"),
        (error(402), "out of credit"),
        (Raw("<html>Welcome</html>"), "not a model server"),
    ],
)
def test_a_failed_test_says_why_and_saves_nothing(owner, other_model, typed, answer, words):
    other_model.say(answer)
    assert words in owner.post(SETUP, typed).json()["message"]
    other_model.say(answer, purpose="models")
    assert words in owner.post(SETUP, typed | {"list": 1}).json()["message"]
    assert not Provider.objects.exists()


@pytest.mark.parametrize(
    ("fault", "label"), [({"address": "models.test"}, "Address"), ({"key": "sk 密钥"}, "API key")]
)
def test_a_mistyped_field_is_named(owner, typed, fault, label):
    assert owner.post(SETUP, typed | fault).json()["message"].startswith(label)


def test_every_admin_page_opens_and_none_shows_a_key(owner, model):
    row = add_model(model)
    group = add_group("all", row)
    ask()
    pages = [reverse("admin:llm_policy_changelist")]
    for each in (row.provider, row, group, Call.objects.get()):
        name = f"admin:llm_{each._meta.model_name}"
        pages += [reverse(f"{name}_changelist"), reverse(f"{name}_change", args=[each.pk])]
    for page in pages:
        response = owner.get(page, follow=True)
        assert response.status_code == 200
        assert model.key not in response.text
        assert row.provider.sealed_key not in response.text


def test_staff_who_may_only_look_see_no_key(client, model, ming):
    provider = add_model(model).provider
    ming.is_staff = True
    ming.save()
    ming.user_permissions.add(Permission.objects.get(codename="view_provider"))
    client.force_login(ming)
    page = client.get(reverse("admin:llm_provider_change", args=[provider.pk])).text
    assert provider.address in page
    assert model.key not in page


def test_a_saved_key_stays_but_does_not_follow_a_new_address(owner, model, other_model):
    provider = add_model(model).provider
    page = reverse("admin:llm_provider_change", args=[provider.pk])
    fields = {"name": "N", "kind": "other", "address": model.url, "concurrency": 2, "patience": 9}
    fields |= {"chat_models-TOTAL_FORMS": 0, "chat_models-INITIAL_FORMS": 0}
    assert owner.post(page, fields).status_code == 302
    assert Provider.objects.get().key == model.key
    assert "key again" in owner.post(page, fields | {"address": other_model.url}).text
    assert "sk-new-key" not in owner.post(page, fields | {"key": "sk-new-key", "name": ""}).text
    assert "key again" in owner.post(page, fields | {"kind": "deepseek", "address": ""}).text
    assert "is required" in owner.post(page, fields | {"address": "", "key": "sk-new-key"}).text
    owner.post(page, fields | {"kind": "deepseek", "address": "", "key": "sk-new-key"})
    provider = Provider.objects.get()
    assert (provider.address, provider.key) == ("https://api.deepseek.com/v1", "sk-new-key")


def test_a_group_is_made_in_the_admin(owner, model):
    first, second = add_model(model, "first"), add_model(model, "second")
    fields = {"name": "pair", "strategy": "failover", "members-INITIAL_FORMS": 0}
    page = reverse("admin:llm_modelgroup_add")
    assert owner.post(page, fields | {"members-TOTAL_FORMS": 0}).status_code == 200
    for number, row in enumerate([second, first]):
        fields |= {f"members-{number}-model": row.pk, f"members-{number}-position": number}
    owner.post(page, fields | {"members-TOTAL_FORMS": 2})
    assert [target.name for target in route_for(None, "pair").targets] == ["second", "first"]


def test_the_admin_tests_a_connection(owner, model):
    chosen = {"action": "test_connection", "_selected_action": add_model(model).pk}
    page = reverse("admin:llm_chatmodel_changelist")
    assert "It works" in owner.post(page, chosen, follow=True).text


def test_a_profile_is_its_owners_alone(client, ming, stranger):
    client.force_login(ming)
    new = reverse("llm:new-profile")
    assert "less than or equal to 2" in client.post(new, {"name": "Wild", "temperature": 9}).text
    client.post(new, {"name": "Calm", "temperature": 0, "reasoning_effort": "low"})
    profile = SamplingProfile.objects.get(owner=ming)
    assert profile.sampling == Sampling(temperature=0, reasoning_effort="low")
    assert "Calm" in client.get(reverse("llm:profiles")).text
    edit, delete = (reverse(f"llm:{n}", args=[profile.pk]) for n in ("profile", "delete-profile"))

    client.force_login(stranger)
    assert "Calm" not in client.get(reverse("llm:profiles")).text
    assert client.get(edit).status_code == client.post(delete).status_code == 404

    client.force_login(ming)
    client.post(delete)
    assert not SamplingProfile.objects.exists()
