"""Decides which model serves a person."""

import os
from dataclasses import replace

from django.core.exceptions import ImproperlyConfigured
from django.utils.translation import gettext as _

from rpstudio.accounts.models import User
from rpstudio.llm import catalogue
from rpstudio.llm.catalogue import Catalogue, Visitor
from rpstudio.llm.core.addresses import tidy_address
from rpstudio.llm.core.dialects import DIALECTS, dialect_at
from rpstudio.llm.core.routes import Endpoint, Route, Target
from rpstudio.llm.local.choice import built_in_target

# The names of rows cannot start with @.
PERSONAL = "@own"
SITE_DEFAULT = "@site"


def route_for(user: User | None, *references: str, confidential: bool = False) -> Route:
    """The first reference that `user` may use, else their own model, else the site's default.

    `user` pays. Set `confidential` when the prompt holds text that they may not read: their own
    key is then used only at a well-known provider, never at a server that could be theirs.
    """
    menu = _Menu(catalogue.current(), user, confidential)
    found = (menu.route(reference) for reference in (*references, PERSONAL) if reference)
    return replace(
        next(filter(None, found), None) or menu.default(),
        payer=user.pk if user else None,
        payer_quota=menu.site.policy.person_quota if user and not user.is_exempt else None,
        site_quota=menu.site.policy.site_quota,
        habits=menu.site.habits,
    )


def choices_for(user: User, *, confidential: bool = False) -> list[tuple[str, str]]:
    """References with their labels. The first is what the person gets without choosing."""
    menu = _Menu(catalogue.current(), user, confidential)
    default = menu.default().name
    choices = [(SITE_DEFAULT, _("%(model)s (the site's default)") % {"model": default})]
    if own := menu.route(PERSONAL):
        choices.insert(0, (PERSONAL, _("%(model)s (your own key)") % {"model": own.name}))
    names = sorted(menu.site.listings, key=str.casefold)
    return choices + [(name, name) for name in names if menu.route(name)]


class _Menu:
    """The catalogue as one person sees it."""

    def __init__(self, site: Catalogue, user: User | None, confidential: bool) -> None:
        self.site = site
        self._visitor = site.visitor(user.pk) if user else Visitor()
        self._unrestricted = user is None or user.is_staff
        self._confidential = confidential

    def route(self, reference: str) -> Route | None:
        if reference == PERSONAL:
            return self._personal()
        if reference == SITE_DEFAULT:
            return self.default()
        if listing := self.site.listings.get(reference):
            targets = tuple(self.site.targets[n] for n in listing.members if self._may_use(n))
            usable = targets and self._may_use(reference)
            return Route(reference, targets, listing.strategy) if usable else None
        named = environment_target()
        return _alone(named) if named and named.name == reference else None

    def default(self) -> Route:
        if named := environment_target():
            return _alone(named)
        return self.route(self.site.default) or _alone(built_in_target(self.site.policy))

    def _personal(self) -> Route | None:
        own = self._visitor.personal
        if own is None:
            return None
        usual = dialect_at(own.endpoint.address)
        well_known = own.endpoint.address == usual.address and not usual.self_hosted
        return _alone(own) if well_known or not self._confidential else None

    def _may_use(self, name: str) -> bool:
        audience = self.site.listings[name].audience
        return self._unrestricted or audience is None or bool(audience & self._visitor.groups)


def _alone(target: Target) -> Route:
    return Route(target.name, (target,))


def environment_target() -> Target | None:
    """The model that the operator named in the environment, which outranks the default row."""
    address = tidy_address(os.environ.get("OPENAI_BASE_URL", ""))
    model_id = os.environ.get("RPSTUDIO_MODEL", "").strip()
    if not address and not model_id:
        return None
    address = address or DIALECTS["openai"].address
    dialect = dialect_at(address)
    endpoint = Endpoint(
        "OPENAI_BASE_URL",
        address,
        os.environ.get("OPENAI_API_KEY", "").strip(),
        dialect,
        concurrency=_number("RPSTUDIO_MODEL_CONCURRENCY", 512),
        patience=_number("RPSTUDIO_MODEL_PATIENCE", 120),
    )
    window = _number("RPSTUDIO_MODEL_CONTEXT", dialect.context_window)
    # If it turns out to take no images, the client sends the request again without them.
    return Target.sized(model_id or "default", endpoint, window, images=True)


def _number(variable: str, default: int) -> int:
    value = os.environ.get(variable, "").strip() or str(default)
    if not value.isdecimal() or not int(value):
        raise ImproperlyConfigured(f"{variable} must be a whole number above 0, not {value!r}.")
    return int(value)
