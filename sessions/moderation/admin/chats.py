"""Who is in which chat, and what was said there."""

from typing import Any
from uuid import UUID

from django.contrib import admin
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from rpstudio.accounts.auth import UserRequest
from sessions.models import Entry, Member, Mute, Seat, Session
from sessions.moderation import measures
from sessions.moderation.admin.desk import Desk, TimedActionForm, chosen_span
from sessions.moderation.models import (
    AuditRecord,
    ModeratedMember,
    ModeratedMessage,
    ModeratedSeat,
)
from sessions.speaking.core import Reason


class MutingDesk(Desk):
    action_form = TimedActionForm
    actions = ["mute_here_for", "mute_everywhere_for"]
    ordering = ["-session__last_message_at"]

    def whom(self, row: Any) -> dict[str, Any]:
        raise NotImplementedError

    @admin.action(description=_("Mute in that chat"), permissions=["change"])
    def mute_here_for(self, request: UserRequest, rows: QuerySet[Any]) -> None:
        self._impose(request, [Mute(session=row.session, **self.whom(row)) for row in rows])

    @admin.action(description=_("Mute everywhere"), permissions=["change"])
    def mute_everywhere_for(self, request: UserRequest, rows: QuerySet[Any]) -> None:
        once_each = {(*whom.values(),): Mute(**whom) for whom in map(self.whom, rows)}
        self._impose(request, list(once_each.values()))

    def _impose(self, request: UserRequest, mutes: list[Mute]) -> None:
        span = chosen_span(request)
        self.for_each(request, mutes, lambda mute: measures.impose(request.user, mute, span))

    @admin.display(description=_("last message"), ordering="session__last_message_at")
    def last_message(self, row: Seat | Member) -> object:
        return row.session.last_message_at


@admin.register(ModeratedSeat)
class SeatAdmin(MutingDesk):
    list_display = ["character", "chat", "host", "last_message", "last_decision"]
    list_select_related = ["persona", "session__host"]
    search_fields = ["persona__name", "session__title", "session__host__username"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Seat]:
        seats: QuerySet[Seat] = super().get_queryset(request)
        return seats.filter(has_left=False).exclude(persona=None)

    def whom(self, row: Seat) -> dict[str, Any]:
        return {"persona": row.persona}

    @admin.display(description=_("persona"), ordering="persona__name")
    def character(self, seat: Seat) -> str:
        return str(seat)

    @admin.display(description=_("host"), ordering="session__host__username")
    def host(self, seat: Seat) -> str:
        return seat.session.host.username

    @admin.display(description=_("last decision"))
    def last_decision(self, seat: Seat) -> str | None:
        last = seat.decisions[-1] if seat.decisions else None
        return last and Reason(last["code"], last["blanks"]).message(gettext)


@admin.register(ModeratedMember)
class MemberAdmin(MutingDesk):
    list_display = ["account", "plays", "chat", "last_message"]
    list_select_related = ["user", "identity", "session"]
    search_fields = ["user__username", "identity__name", "session__title"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Member]:
        members: QuerySet[Member] = super().get_queryset(request)
        return members.filter(session__is_room=True)

    def whom(self, row: Member) -> dict[str, Any]:
        return {"person": row.user}

    @admin.display(description=_("account"), ordering="user__username")
    def account(self, member: Member) -> str:
        return member.user.username

    @admin.display(description=_("name"))
    def plays(self, member: Member) -> str:
        return member.name


@admin.register(ModeratedMessage)
class MessageAdmin(Desk):
    """The messages of one chat, as they were written. Every look is recorded."""

    list_display = ["time", "sent_by", "written"]
    list_select_related = ["author", "session"]
    search_fields = ["text", "sender"]
    ordering = ["-seq"]
    actions = ["remove"]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return False

    def changelist_view(self, request: Any, extra_context: Any = None) -> HttpResponse:
        session = self._session(request)
        response: HttpResponse = super().changelist_view(request, {"title": session.title})
        if response.status_code == 200:
            measures.record(request.user, AuditRecord.Action.READ, session.host, session)
        return response

    def get_queryset(self, request: HttpRequest) -> QuerySet[Entry]:
        return ModeratedMessage.objects.messages().filter(session=self._session(request))

    def _session(self, request: HttpRequest) -> Session:
        try:
            return get_object_or_404(Session, pk=UUID(request.GET.get("session", "")))
        except ValueError:
            raise Http404 from None

    @admin.display(description=_("when"), ordering="seq")
    def time(self, message: Entry) -> object:
        return message.created_at

    @admin.display(description=_("by"))
    def sent_by(self, message: Entry) -> str:
        return f"{message.sender} ({message.author})" if message.author else message.sender

    @admin.display(description=_("text"))
    def written(self, message: Entry) -> str:
        return format_html('<div class="whitespace-pre-wrap break-words">{}</div>', message.text)

    @admin.action(description=_("Remove the message"), permissions=["change"])
    def remove(self, request: UserRequest, messages: QuerySet[Entry]) -> None:
        self.for_each(
            request, messages, lambda m: measures.remove_message(request.user, m.session, m.seq)
        )
