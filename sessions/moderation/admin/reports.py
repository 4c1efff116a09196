from collections.abc import Callable
from datetime import timedelta
from typing import Any, NamedTuple

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from rpstudio.accounts.auth import UserRequest
from rpstudio.accounts.models import User
from sessions.models import Mute
from sessions.moderation import measures
from sessions.moderation.admin.desk import CurrentFirst, Desk, link_to_chat
from sessions.moderation.models import Report


class Verdict(NamedTuple):
    label: Any
    applies: Callable[[Any], object]
    measure: Callable[[User, Any], None]


VERDICTS = {
    "dismiss": Verdict(_("Dismiss"), lambda r: r.status == Report.Status.OPEN, measures.dismiss),
    "remove": Verdict(
        _("Remove the message"),
        lambda r: r.session and r.seq,
        lambda by, r: measures.remove_message(by, r.session, r.seq),
    ),
    "take_down": Verdict(
        _("Take the persona or group down"),
        lambda r: (creation := r.persona or r.group) and not creation.is_taken_down,
        lambda by, r: measures.take_down(by, r.persona or r.group, r.get_reason_display()),
    ),
    "mute": Verdict(
        _("Mute the person in that room for a day"),
        lambda r: r.accused and r.session,
        lambda by, r: measures.impose(by, Mute(person=r.accused, session=r.session), timedelta(1)),
    ),
    "suspend": Verdict(
        _("Suspend the account"),
        lambda r: r.accused and r.accused.is_active,
        lambda by, r: measures.set_suspended(by, r.accused_id, True),
    ),
}


@transaction.atomic
def pass_verdict(moderator: User, report: Report, name: str) -> None:
    verdict = VERDICTS.get(name)
    if not (verdict and verdict.applies(report)):
        raise PermissionDenied(_("That does not apply to this report."))
    verdict.measure(moderator, report)
    if name != "dismiss":
        measures.uphold(moderator, Report.objects.filter(pk=report.pk))


def _in_bulk(name: str) -> Callable[..., None]:
    @admin.action(description=VERDICTS[name].label, permissions=["change"])
    def action(desk: Desk, request: UserRequest, reports: QuerySet[Report]) -> None:
        desk.for_each(request, reports, lambda report: pass_verdict(request.user, report, name))

    action.__name__ = name
    return action


class Waiting(CurrentFirst):
    title = _("status")
    parameter_name = "show"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return Report.Status.choices

    def queryset(self, request: HttpRequest, queryset: QuerySet[Report]) -> QuerySet[Report]:
        return queryset.filter(status=self.value())


@admin.register(Report)
class ReportAdmin(Desk):
    purpose = _("What people have reported, oldest first. Open a report to decide on it.")
    list_display = ["subject", "kind", "reason", "excerpt", "reporter", "created_at"]
    list_display_links = ["subject"]
    list_select_related = ["reporter"]
    list_filter = [Waiting, "kind", "reason"]
    search_fields = ["subject", "snapshot", "note", "accused__username", "reporter__username"]
    ordering = ["pk"]
    actions = [_in_bulk(name) for name in VERDICTS]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Report]:
        reports: QuerySet[Report] = super().get_queryset(request)
        return reports.defer("context", "pictures")

    @admin.display(description=_("as it was"))
    def excerpt(self, report: Report) -> str:
        return Truncator(report.snapshot[:200]).chars(80)

    def change_view(self, request: Any, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        may_decide = self.has_change_permission(request)
        report = self.row(request, object_id, may_post=may_decide)
        if request.method == "POST":
            name = request.POST.get("verdict", "")
            self.for_each(request, [report], lambda one: pass_verdict(request.user, one, name))
            return redirect(request.path)
        return self.page(
            request,
            "moderation/verdict.html",
            report,
            chat=report.session and link_to_chat(report.session),
            verdicts={n: v.label for n, v in VERDICTS.items() if may_decide and v.applies(report)},
        )
