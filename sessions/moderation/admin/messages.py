from typing import Any
from uuid import UUID

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _

from rpstudio.accounts.auth import UserRequest
from sessions.attachments.models import Attachment
from sessions.attachments.projection import attached_to
from sessions.attachments.views import file_response
from sessions.models import Entry, Session
from sessions.moderation import measures
from sessions.moderation.admin.desk import Desk, link
from sessions.moderation.models import ModeratedMessage


@admin.register(ModeratedMessage)
class MessageAdmin(Desk):
    """The messages of one chat, as they were written. Every look is recorded."""

    purpose = _("The messages as they were written, newest first. Your visit is in the audit log.")
    list_per_page = 50
    list_display = ["time", "sent_by", "written"]
    list_select_related = ["author", "session"]
    search_fields = ["text", "sender"]
    ordering = ["-seq"]
    actions = ["remove"]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return False

    def changelist_view(self, request: Any, extra_context: Any = None) -> HttpResponse:
        if "session" not in request.GET and self.has_view_permission(request):
            # The theme's own links, such as the one in the page's title, name no chat.
            return redirect("admin:moderation_moderatedseat_changelist")
        session = self._session(request)
        context = {"title": session.title, "chat": session}
        response: HttpResponse = super().changelist_view(request, context)
        if response.status_code == 200:
            measures.note_reading(request.user, session)
        return response

    def get_urls(self) -> list[URLPattern]:
        file = self.admin_site.admin_view(self.file_view)
        return [path("files/<slug:key>/", file, name="moderated-file"), *super().get_urls()]

    def file_view(self, request: Any, key: str) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        session = self._session(request)
        held = Attachment.objects.filter(messages__session=session).distinct()
        attachment = get_object_or_404(held, pk=_uuid(key))
        measures.note_reading(request.user, session)
        return file_response(attachment)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Entry]:
        return ModeratedMessage.objects.messages().filter(session=self._session(request))

    def _session(self, request: HttpRequest) -> Session:
        return get_object_or_404(Session, pk=_uuid(request.GET.get("session", "")))

    @admin.display(description=_("when"), ordering="seq")
    def time(self, message: Entry) -> object:
        return message.created_at

    @admin.display(description=_("sender"))
    def sent_by(self, message: Entry) -> str:
        account = str(message.author or message.sender)
        return account if account == message.sender else f"{message.sender} ({account})"

    @admin.display(description=_("text"))
    def written(self, message: Entry) -> str:
        chat = {"session": str(message.session_id)}
        files = (
            [link(reverse("admin:moderated-file", args=[file.id], query=chat), file.name)]
            for file in attached_to(message)
        )
        listed = format_html_join("", "<p>📎 {}</p>", files)
        return format_html('<div class="desk-words">{}{}</div>', message.text, listed)

    @admin.action(description=_("Remove the message"), permissions=["change"])
    def remove(self, request: UserRequest, messages: QuerySet[Entry]) -> None:
        self.for_each(
            request, messages, lambda m: measures.remove_message(request.user, m.session, m.seq)
        )


def _uuid(text: str) -> UUID:
    try:
        return UUID(text)
    except ValueError:
        raise Http404 from None
