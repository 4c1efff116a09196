"""Which model serves whom, and the keys behind them."""

import pytest
from django.contrib.auth.models import Group

from rpstudio.llm.core.errors import Cause
from rpstudio.llm.core.routes import Source
from rpstudio.llm.models import Provider
from rpstudio.llm.routing import choices_for, route_for
from tests.llm.calling import add_group, add_model, ask, failure


def test_the_default_is_the_environments_then_the_rows_then_the_built_in(model, ming, monkeypatch):
    row = add_model(model, is_default=True)
    assert route_for(ming).name == "scripted"
    for name in model.environment:
        monkeypatch.delenv(name)
    assert route_for(ming).name == "row"
    add_model(model, "newer", is_default=True)
    assert route_for(ming).name == "newer"
    Provider.objects.exclude(pk=row.provider_id).delete()
    assert route_for(ming).targets[0].endpoint.source == Source.BUILT_IN


def test_the_first_usable_reference_wins(model, ming):
    add_model(model)
    assert route_for(ming, "", "deleted long ago", "row", "scripted").name == "row"


def test_a_restricted_model_follows_membership_at_once(model, ming, site_owner):
    patrons = Group.objects.create(name="patrons")
    costly = add_model(model, "costly", is_restricted=True)
    costly.allowed_groups.add(patrons)
    add_group("either", costly, add_model(model, "cheap"))

    def reachable(user):
        return [target.name for target in route_for(user, "either").targets]

    assert route_for(ming, "costly").name == "scripted"
    assert "costly" not in dict(choices_for(ming))
    assert (reachable(ming), reachable(site_owner)) == (["cheap"], ["costly", "cheap"])
    ming.groups.add(patrons)
    assert reachable(ming) == ["costly", "cheap"]
    patrons.delete()
    assert reachable(ming) == ["cheap"]


def test_routing_costs_one_query(model, ming, django_assert_num_queries):
    add_model(model)
    route_for(ming)
    with django_assert_num_queries(1):
        route_for(ming, "row")


def test_keys_are_encrypted_and_outlive_a_rotated_secret(model, settings):
    row = add_model(model)
    assert model.key not in str(list(Provider.objects.values()))
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "another", [settings.SECRET_KEY]
    assert row.provider.key == model.key
    settings.SECRET_KEY_FALLBACKS = []
    assert failure(ask, route_for(None, "row")).cause == Cause.KEY_UNREADABLE


def test_a_bad_number_in_the_environment_is_named(model, monkeypatch):
    monkeypatch.setenv("RPSTUDIO_MODEL_CONTEXT", "32k")
    with pytest.raises(Exception, match="RPSTUDIO_MODEL_CONTEXT"):
        route_for(None)
