from django.contrib import admin

from sessions.moderation.admin.desk import Desk
from sessions.moderation.models import AuditRecord


@admin.register(AuditRecord)
class AuditAdmin(Desk):
    list_display = ["created_at", "moderator", "action", "subject", "chat", "until"]
    list_filter = ["action", "moderator", "created_at"]
    search_fields = ["subject", "chat", "moderator"]
