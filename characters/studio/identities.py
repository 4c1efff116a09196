from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from rpstudio.accounts.models import Identity
from rpstudio.studio.owned import OwnedAdmin, creator
from rpstudio.studio.sites import studio


@admin.register(Identity, site=studio)
class IdentityEditor(OwnedAdmin):
    icon, position = "theater_comedy", 60
    blurb = _("Who you play: the name that characters call you, and what they know about you.")
    fields = ["name", "description", "is_default"]
    list_display = ["name", "is_default"]
    search_fields = ["name"]
    ordering = ["-is_default", "pk"]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if obj.is_default:
            creator(request).identities.exclude(pk=obj.pk).update(is_default=False)
        super().save_model(request, obj, form, change)
