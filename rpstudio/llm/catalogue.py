"""The site's models, kept in memory so that routing a call costs one small query.

Every change to a row that routing reads gives `Policy.stamp` a new value, in the database, so
that all processes see it at their next call. `QuerySet.update` sends no signal: call `restamp`.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from django.contrib.auth.models import Group
from django.db import connection
from django.db.models.signals import m2m_changed, post_delete, post_save

from rpstudio.accounts.models import User
from rpstudio.llm.core.dialects import DIALECTS
from rpstudio.llm.core.routes import Endpoint, Source, Strategy, Target
from rpstudio.llm.models import (
    ChatModel,
    Habit,
    Member,
    ModelGroup,
    Offer,
    PersonalModel,
    Policy,
    Provider,
)


@dataclass(frozen=True, slots=True)
class Listing:
    """A model or a group, by the names of the models that may answer for it."""

    members: tuple[str, ...]
    strategy: Strategy
    #: The user groups that it is limited to. None if it is open to everyone.
    audience: frozenset[int] | None


@dataclass(frozen=True, slots=True)
class Visitor:
    groups: frozenset[int] = frozenset()
    personal: Target | None = None


class Catalogue:
    def __init__(self) -> None:
        self.policy = Policy.current()
        self.default = ""
        self.targets: dict[str, Target] = {}
        self.listings: dict[str, Listing] = {}
        for model in ChatModel.objects.select_related("provider").prefetch_related(
            "allowed_groups"
        ):
            self.targets[model.name] = target_of(model)
            self._list(model, (model.name,), Strategy.FAILOVER)
        for group in ModelGroup.objects.prefetch_related("allowed_groups", "members__model"):
            names = (member.model.name for member in group.members.all())
            self._list(
                group, tuple(n for n in names if n in self.targets), Strategy(group.strategy)
            )
        self.habits = {(each.origin, each.may_think): each.evidence for each in Habit.objects.all()}
        self.visitor = lru_cache(maxsize=5000)(self._visitor)

    def _list(self, offer: Offer, members: tuple[str, ...], strategy: Strategy) -> None:
        groups = frozenset(group.pk for group in offer.allowed_groups.all())
        audience = groups if groups or offer.is_restricted else None
        self.listings[offer.name] = Listing(members, strategy, audience)
        if offer.is_default:
            self.default = offer.name

    def _visitor(self, user_id: int) -> Visitor:
        groups = frozenset(Group.objects.filter(user=user_id).values_list("pk", flat=True))
        own = PersonalModel.objects.filter(owner=user_id).first()
        if own and self.policy.allow_personal_models:
            return Visitor(groups, personal_target(own, self.policy))
        return Visitor(groups)


def current() -> Catalogue:
    # On the path of every reply, where building a queryset would cost ten times the query.
    with connection.cursor() as cursor:
        cursor.execute("SELECT stamp FROM llm_policy")
        return _catalogue_at(cursor.fetchone())


@lru_cache(maxsize=1)
def _catalogue_at(stamp: object) -> Catalogue:
    return Catalogue()


def restamp(**signal: Any) -> None:
    if not Policy.objects.update(stamp=uuid4()):
        Policy.objects.get_or_create()


def watch_for_changes() -> None:
    for model in (Policy, Provider, ChatModel, ModelGroup, Member, PersonalModel, Habit):
        post_save.connect(restamp, model)
        post_delete.connect(restamp, model)
    post_delete.connect(restamp, Group)
    m2m_changed.connect(restamp, Offer.allowed_groups.through)
    m2m_changed.connect(restamp, User.groups.through)


def endpoint_of(provider: Provider) -> Endpoint:
    return Endpoint(
        provider.name,
        provider.address,
        provider.key,
        DIALECTS[provider.kind],
        concurrency=provider.concurrency,
        patience=provider.patience,
    )


def target_of(model: ChatModel) -> Target:
    return Target(
        model.name,
        endpoint_of(model.provider),
        model.model_id,
        context_window=model.context_window,
        max_output=min(model.max_output, model.context_window // 2),
        accepts_images=model.accepts_images,
        supports_tools=model.supports_tools,
        prices=model.prices,
        extra_body=model.extra_body,
    )


def personal_endpoint(own: PersonalModel, policy: Policy) -> Endpoint:
    allowed = {host.split("//")[-1].split("/")[0] for host in policy.private_hosts.lower().split()}
    return Endpoint(
        f"@{own.owner_id}",
        own.address,
        own.key,
        DIALECTS[own.kind],
        Source.PERSONAL,
        public_only=urlsplit(own.address).netloc.lower() not in allowed,
        concurrency=8,
    )


def personal_target(own: PersonalModel, policy: Policy) -> Target:
    endpoint = personal_endpoint(own, policy)
    return Target.sized(own.model_id, endpoint, own.context_window, own.accepts_images)
