"""A person's own account."""

from copy import copy
from typing import Any

from allauth.account.forms import ReauthenticateForm
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from rpstudio.accounts import storage
from rpstudio.accounts.auth import UserRequest
from rpstudio.accounts.forms import IdentityForm, LocaleForm, TokenForm
from rpstudio.accounts.leaving import close_account
from rpstudio.accounts.models import ApiToken, Identity
from rpstudio.problems import Refused


@login_required
def account(request: UserRequest) -> HttpResponse:
    user = request.user
    form = LocaleForm(request.POST or None, instance=user)
    if form.is_valid():
        form.save()
        response = redirect("account")
        age = settings.LANGUAGE_COOKIE_AGE
        response.set_cookie(settings.LANGUAGE_COOKIE_NAME, user.language, max_age=age)
        messages.success(request, _("Saved."))
        return response
    context = {"form": form, "used": storage.used(user), "quota": storage.quota(user)}
    return render(request, "accounts/account.html", context)


@login_required
def identity(request: UserRequest, identity_id: int | None = None) -> HttpResponse:
    identities = request.user.identities
    if identity_id is None:
        instance = Identity(owner=request.user, is_default=not identities.exists())
    else:
        instance = get_object_or_404(identities, pk=identity_id)
    form = IdentityForm(request.POST or None, instance=instance)
    if form.is_valid():
        form.save()
        return redirect(reverse("account", fragment="identities"))
    return render(request, "accounts/identity.html", {"form": form})


@login_required
@require_POST
def delete_identity(request: UserRequest, identity_id: int) -> HttpResponse:
    get_object_or_404(request.user.identities, pk=identity_id).delete()
    return redirect(reverse("account", fragment="identities"))


@login_required
@never_cache
def tokens(request: UserRequest) -> HttpResponse:
    form = TokenForm(request.POST or None, instance=ApiToken(user=request.user))
    context: dict[str, Any] = {"form": form, "tokens": request.user.api_tokens.order_by("-pk")}
    if form.is_valid():
        secret = ApiToken.objects.issue(request.user, form.cleaned_data["name"])
        context |= {"secret": secret, "form": TokenForm()}
    return render(request, "accounts/tokens.html", context)


@login_required
@require_POST
def revoke_token(request: UserRequest, token_id: int) -> HttpResponse:
    get_object_or_404(request.user.api_tokens, pk=token_id).delete()
    messages.success(request, _("The token no longer works."))
    return redirect("account-tokens")


@login_required
def delete_account(request: UserRequest) -> HttpResponse:
    form = ReauthenticateForm(request.POST or None, user=request.user)
    if form.is_valid():
        try:
            # Deleting takes an instance's id away, and signing out still needs it.
            close_account(copy(request.user))
        except Refused as refusal:
            form.add_error(None, refusal.problems[0].message(_))
        else:
            logout(request)
            messages.success(request, _("Your account has been deleted."))
            return redirect("account_login")
    return render(request, "accounts/delete.html", {"form": form})
