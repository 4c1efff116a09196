from django.contrib import admin
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from rpstudio.accounts.auth import UserRequest
from rpstudio.accounts.models import User
from sessions.moderation import measures
from sessions.moderation.admin.desk import Desk
from sessions.moderation.models import ModeratedAccount


@admin.register(ModeratedAccount)
class AccountAdmin(Desk):
    purpose = _("A suspended account is shut out at once. Nothing is deleted.")
    list_display = ["username", "is_active", "is_staff", "invited_by", "date_joined"]
    list_select_related = ["invited_by"]
    list_filter = ["is_active"]
    search_fields = ["username", "identities__name"]
    actions = ["suspend", "reinstate"]

    @admin.action(description=_("Suspend the account"), permissions=["change"])
    def suspend(self, request: UserRequest, users: QuerySet[User]) -> None:
        self.for_each(request, users, lambda u: measures.set_suspended(request.user, u.pk, True))

    @admin.action(description=_("Reinstate the account"), permissions=["change"])
    def reinstate(self, request: UserRequest, users: QuerySet[User]) -> None:
        self.for_each(request, users, lambda u: measures.set_suspended(request.user, u.pk, False))
