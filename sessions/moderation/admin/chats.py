"""Who is in which chat, and why a character there is quiet."""

from datetime import datetime
from itertools import groupby
from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import SEARCH_VAR
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.timesince import timeuntil
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from rpstudio.accounts.auth import UserRequest
from sessions.models import Member, Mute, Seat, Session
from sessions.moderation import measures
from sessions.moderation.admin.desk import Desk, TimedActionForm, chosen_span, link, link_to_chat
from sessions.moderation.models import ModeratedMember, ModeratedSeat
from sessions.speaking import silence
from sessions.speaking.core import Reason
from sessions.stage import Stage
from sessions.turns.endings import describe_failure


class MutingDesk(Desk):
    action_form = TimedActionForm
    actions = ["mute_here_for", "mute_everywhere_for"]
    #: The mute's field that says whom it silences, and the row's that holds them.
    silences: tuple[str, str]

    def get_ordering(self, request: HttpRequest) -> list[str]:
        # Sorting every chat on the site would be slow. What a search has found is not.
        return ["-session__last_message_at"] if request.GET.get(SEARCH_VAR) else ["-pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        whom, held_in = self.silences
        here = Q(session=OuterRef("session")) | Q(session=None)
        mutes = Mute.objects.in_force(timezone.now()).filter(here, Q((whom, OuterRef(held_in))))
        rows: QuerySet[Any] = super().get_queryset(request)
        return rows.annotate(muted_until=Subquery(mutes.order_by("-until").values("until")[:1]))

    @admin.action(description=_("Mute in that chat"), permissions=["change"])
    def mute_here_for(self, request: UserRequest, rows: QuerySet[Any]) -> None:
        whom, held_in = self.silences
        mutes = [Mute(session=row.session, **{whom: getattr(row, held_in)}) for row in rows]
        self._impose(request, mutes)

    @admin.action(description=_("Mute everywhere"), permissions=["change"])
    def mute_everywhere_for(self, request: UserRequest, rows: QuerySet[Any]) -> None:
        whom, held_in = self.silences
        once_each = dict.fromkeys(getattr(row, held_in) for row in rows)
        self._impose(request, [Mute(**{whom: each}) for each in once_each])

    def _impose(self, request: UserRequest, mutes: list[Mute]) -> None:
        span = chosen_span(request)
        self.for_each(request, mutes, lambda mute: measures.impose(request.user, mute, span))

    @admin.display(description=_("last message"), ordering="session__last_message_at")
    def last_message(self, row: Seat | Member) -> object:
        return row.session.last_message_at

    @admin.display(description=_("muted for"))
    def muted(self, row: Any) -> str | None:
        return timeuntil(row.muted_until) if row.muted_until else None


@admin.register(ModeratedSeat)
class SeatAdmin(MutingDesk):
    purpose = _("Find a character by its name, its chat or the host, to see why it is quiet.")
    silences = ("persona", "persona")
    list_display = ["character", "chat", "host", "last_message", "muted", "why"]
    list_select_related = ["persona", "session__host"]
    search_fields = ["persona__name", "session__title", "session__host__username"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Seat]:
        seats: QuerySet[Seat] = super().get_queryset(request)
        return seats.filter(has_left=False).exclude(persona=None)

    @admin.display(description=_("persona"), ordering="persona__name")
    def character(self, seat: Seat) -> str:
        return str(seat)

    @admin.display(description=_("host"), ordering="session__host__username")
    def host(self, seat: Seat) -> str:
        return seat.session.host.username

    @admin.display(description=_("details"))
    def why(self, seat: Seat) -> str:
        address = reverse("admin:moderation_moderatedseat_change", args=[seat.pk])
        return link(address, _("Why the silence?"))

    def change_view(self, request: Any, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        may_lift = request.user.has_perm("moderation.change_moderatedmute")
        seat = self.row(request, object_id, may_post=may_lift)
        stage = Stage(seat.session)
        mutes = [each for each in stage.mutes if each.persona and each.persona == seat.persona]
        if request.method == "POST":
            chosen = (each for each in mutes if str(each.pk) == request.POST.get("lift"))
            self.for_each(request, chosen, lambda mute: measures.lift(request.user, mute))
            return redirect(request.path)
        reason, failure = silence.explain(stage, seat), stage.session.failure
        return self.page(
            request,
            "moderation/silence.html",
            seat,
            chat=link_to_chat(stage.session),
            reason=reason.message(gettext),
            remedy="" if mutes else reason.remedy(gettext),
            failure=failure and describe_failure(failure)["message"],
            mutes=mutes,
            may_lift=may_lift,
            decisions=_decisions(seat),
        )


def _decisions(seat: Seat) -> list[tuple[datetime, str, int]]:
    """Newest first. A run of the same decision is one line, with its count."""

    def worded(decision: dict[str, Any]) -> str:
        return Reason(decision["code"], decision["blanks"]).message(gettext)

    runs = ((words, list(run)) for words, run in groupby(reversed(seat.decisions), worded))
    return [(datetime.fromisoformat(run[0]["at"]), words, len(run)) for words, run in runs]


@admin.register(ModeratedMember)
class MemberAdmin(MutingDesk):
    purpose = _("Tick people to mute them. They can still read, and cannot write.")
    silences = ("person", "user")
    list_display = ["account", "plays", "chat", "last_message", "muted"]
    list_select_related = ["user", "identity", "session"]
    search_fields = ["user__username", "identity__name", "session__title"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Member]:
        members: QuerySet[Member] = super().get_queryset(request)
        return members.filter(session__in=Session.objects.filter(is_room=True))

    @admin.display(description=_("account"), ordering="user__username")
    def account(self, member: Member) -> str:
        return member.user.username

    @admin.display(description=_("name"))
    def plays(self, member: Member) -> str:
        return member.name
