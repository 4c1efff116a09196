"""Connecting a provider: the site's, on the set-up page, and a person's own."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.mixins import LoginRequiredMixin, PermissionRequiredMixin
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST
from django.views.generic import FormView

from rpstudio.accounts.models import User
from rpstudio.accounts.rates import TooOften, throttle
from rpstudio.llm import catalogue
from rpstudio.llm.core.dialects import DIALECTS
from rpstudio.llm.core.errors import ModelError
from rpstudio.llm.core.listings import Listed
from rpstudio.llm.core.routes import Endpoint, Target, usual_output
from rpstudio.llm.forms import ConnectionForm
from rpstudio.llm.local import supervisor
from rpstudio.llm.models import ChatModel, Offer, PersonalModel, Policy, Provider
from rpstudio.llm.probing import Verdict, check, list_models
from rpstudio.llm.routing import environment_target, route_for

Fields = dict[str, Any]


@method_decorator(sensitive_post_parameters("key"), name="dispatch")
class Connecting(FormView[ConnectionForm]):
    """The page posts by script and gets JSON, so that a key need never be sent back to it."""

    form_class = ConnectionForm

    @property
    def user(self) -> User:
        assert isinstance(self.request.user, User)
        return self.request.user

    def endpoint(self, fields: Fields) -> Endpoint:
        raise NotImplementedError

    def save(self, fields: Fields, target: Target) -> None:
        raise NotImplementedError

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(dialects=DIALECTS, **context)

    def form_invalid(self, form: ConnectionForm) -> HttpResponse:
        faults = (f"{field.label}: {error}" for field in form for error in field.errors)
        return _answer(Verdict(False, " ".join(faults)))

    def form_valid(self, form: ConnectionForm) -> HttpResponse:
        try:
            throttle(self.user, "heavy")
        except TooOften as refusal:
            return _answer(Verdict(False, refusal.problems[0].message(_)))
        fields = form.cleaned_data
        endpoint = self.endpoint(fields)
        if "list" in self.request.POST or not fields["model_id"]:
            return _listing(endpoint)
        target = _target(endpoint, fields)
        verdict = check(target, self.user)
        if verdict.works:
            self.save(fields, target)
            messages.success(self.request, verdict.message)
        return _answer(verdict, saved=verdict.works)


def _answer(verdict: Verdict, **more: object) -> HttpResponse:
    return JsonResponse(asdict(verdict) | more)


def _listing(endpoint: Endpoint) -> HttpResponse:
    try:
        ids = [model.id for model in list_models(endpoint)]
    except ModelError as error:
        return _answer(Verdict.of_failure(error))
    found = ngettext("It offers %d model.", "It offers %d models.", len(ids)) % len(ids)
    advice = _("Pick one.") if ids else _("Add one there, or type its name here.")
    return _answer(Verdict(True, f"{found} {advice}"), models=ids)


def _target(endpoint: Endpoint, fields: Fields) -> Target:
    listed = Listed(fields["model_id"])
    with suppress(ModelError):  # Not every server that can chat keeps a list.
        listed = next((model for model in list_models(endpoint) if model.id == listed.id), listed)
    window = fields["context_window"] or listed.context_window or endpoint.dialect.context_window
    return Target(
        listed.id,
        endpoint,
        listed.id,
        window,
        usual_output(window),
        # If it turns out to take none, the client sends the request again without them.
        accepts_images=listed.accepts_images is not False,
        prices=listed.prices if Policy.current().currency == "$" else None,
    )


class SetUp(PermissionRequiredMixin, Connecting):
    permission_required = "llm.add_provider"
    template_name = "llm/setup.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(
            default=route_for(None),
            from_environment=bool(environment_target()),
            offers=ChatModel.objects.select_related("provider"),
            **context,
        )

    def _provider(self, fields: Fields) -> Provider:
        """A saved key is only ever sent to the address that it was saved with."""
        address, dialect = fields["address"], DIALECTS[fields["kind"]]
        provider = Provider.objects.filter(address=address).first()
        if provider is None:
            name = dialect.label if address == dialect.address else urlsplit(address).netloc
            provider = Provider(name=_unused(Provider, name), address=address)
            if dialect.self_hosted:
                provider.concurrency, provider.patience = 4, 600
        provider.kind = fields["kind"]
        if fields["key"]:
            provider.key = fields["key"]
        return provider

    def endpoint(self, fields: Fields) -> Endpoint:
        return catalogue.endpoint_of(self._provider(fields))

    def save(self, fields: Fields, target: Target) -> None:
        with transaction.atomic():
            provider = self._provider(fields)
            provider.save()
            model = provider.chat_models.filter(model_id=target.model_id).first() or ChatModel(
                provider=provider,
                name=_unused(Offer, target.model_id),
                model_id=target.model_id,
                max_output=target.max_output,
                accepts_images=target.accepts_images,
            )
            if fields["context_window"] or not model.pk:
                model.context_window = target.context_window
            model.prices = model.prices or target.prices
            model.is_default |= "make_default" in self.request.POST
            model.save()
        if model.is_default:
            supervisor.stop()


def _unused(table: type[Provider | Offer], wish: str) -> str:
    wish = wish.lstrip("@")[:90]
    taken = set(table._default_manager.values_list("name", flat=True))
    names = (wish, *(f"{wish} ({number})" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)


class OwnKey(LoginRequiredMixin, Connecting):
    template_name = "llm/own_key.html"

    def _saved(self) -> PersonalModel | None:
        return PersonalModel.objects.filter(owner=self.user).first()

    def get_initial(self) -> Fields:
        own = self._saved()
        return {name: getattr(own, name) for name in ("kind", "address", "model_id") if own}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        allowed = Policy.current().allow_personal_models
        return super().get_context_data(own=self._saved(), allowed=allowed, **context)

    def _own(self, fields: Fields) -> PersonalModel:
        own = self._saved() or PersonalModel(owner=self.user)
        if fields["key"] or fields["address"] != own.address:
            own.key = fields["key"]
        own.kind, own.address = fields["kind"], fields["address"]
        return own

    def endpoint(self, fields: Fields) -> Endpoint:
        policy = Policy.current()
        if not policy.allow_personal_models:
            raise Http404
        return catalogue.personal_endpoint(self._own(fields), policy)

    def save(self, fields: Fields, target: Target) -> None:
        own = self._own(fields)
        own.model_id, own.context_window = target.model_id, target.context_window
        own.accepts_images = target.accepts_images
        own.save()


@login_required
@require_POST
def forget_own_key(request: HttpRequest) -> HttpResponse:
    PersonalModel.objects.filter(owner=request.user.pk).delete()
    messages.success(request, _("Your key was removed. Your chats use the site's models again."))
    return redirect("llm:own-key")
