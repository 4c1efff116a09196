"""The one-time link that makes its visitor the site's owner, so that no password ships."""

from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext_lazy as _

from rpstudio.accounts.models import User


class OwnerForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username", "email"]
        help_texts = {
            "username": "",
            "email": _(
                "Optional. For alerts and a forgotten password, once the site can send mail."
            ),
        }


def ownerless() -> bool:
    return not User.objects.filter(is_superuser=True).exists()


def _secret() -> str:
    return salted_hmac("rpstudio.owner-link", "", algorithm="sha256").hexdigest()[:32]


def owner_link() -> str | None:
    return reverse("claim-site", args=[_secret()]) if ownerless() else None


@transaction.atomic
def claim_site(request: HttpRequest, secret: str) -> HttpResponse:
    if not constant_time_compare(secret, _secret()):
        raise Http404
    if not ownerless():
        return redirect("/")
    form = OwnerForm(request.POST or None, instance=User(is_staff=True, is_superuser=True))
    if form.is_valid():
        login(request, form.save())
        return redirect("/")
    return render(request, "accounts/claim.html", {"form": form})
