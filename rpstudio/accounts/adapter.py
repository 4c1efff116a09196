"""Where this site departs from allauth's defaults."""

import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.stages import EmailVerificationStage
from allauth.core.exceptions import ImmediateHttpResponse
from django.contrib import messages
from django.db import transaction
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, ngettext_lazy

from rpstudio.accounts import admission
from rpstudio.accounts.models import User

logger = logging.getLogger(__name__)

#: Of allauth's notices, those that say only what the page already shows.
_OBVIOUS = ("logged_in.txt", "logged_out.txt")

# The libraries' catalogues have poor Chinese for these, or none, so ours takes them over.
gettext_noop("Username or email")
ngettext_lazy(
    "This password is too short. It must contain at least %d character.",
    "This password is too short. It must contain at least %d characters.",
)


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return admission.may_sign_up(request)

    @transaction.atomic
    def save_user(
        self, request: HttpRequest, user: User, form: BaseForm, commit: bool = True
    ) -> User:
        if not admission.admit(request, user):
            raise ImmediateHttpResponse(redirect("account_signup"))
        user.language = request.LANGUAGE_CODE
        return super().save_user(request, user, form, commit)

    def get_login_stages(self) -> list[str]:
        return [f"{__name__}.{NewcomerVerification.__name__}"]

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")

    def add_message(
        self,
        request: HttpRequest,
        level: int,
        message_template: str | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        if not (message_template or "").endswith(_OBVIOUS):
            super().add_message(request, level, message_template, *args, **kwargs)

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        try:
            super().send_mail(template_prefix, email, context)
        except OSError as error:
            logger.error("An email could not be sent: %s", type(error).__name__)
            messages.error(self.request, _("The email could not be sent. Please try again later."))


class NewcomerVerification(EmailVerificationStage):
    """Only a first sign-in waits for a confirmed address.

    The owner, people whom staff add and those who joined before the site could send mail may have
    none, and a mistyped new address must not lock anybody out.
    """

    def handle(self) -> tuple[HttpResponse | None, bool]:
        user = self.login.user
        if user.last_login or not user.emailaddress_set.exists():
            return None, True
        return super().handle()
