from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from sessions.moderation.admin.desk import Desk
from sessions.moderation.models import AuditRecord


@admin.register(AuditRecord)
class AuditAdmin(Desk):
    purpose = _("What moderators have done. Nobody can change or delete a record.")
    list_display = ["created_at", "moderator", "action", "subject", "chat", "until"]
    list_filter = ["action", "moderator", "created_at"]
    search_fields = ["subject", "chat", "moderator"]
