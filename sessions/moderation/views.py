from uuid import UUID

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from characters.models import ChatGroup, Persona
from rpstudio.accounts.auth import UserRequest
from rpstudio.problems import Refused
from sessions.access import visit
from sessions.moderation import reporting
from sessions.moderation.models import Report


class ReportForm(forms.ModelForm[Report]):
    reason = forms.ChoiceField(
        label=gettext_lazy("What is wrong?"),
        choices=Report.Reason.choices,
        widget=forms.RadioSelect,
    )

    class Meta:
        model = Report
        fields = ["reason", "note"]
        widgets = {"note": forms.Textarea({"rows": 3})}


@login_required
def report_message(request: UserRequest, session_id: UUID) -> HttpResponse:
    chat, wanted = visit(request.user, session_id), request.GET.get("message", "")
    if not wanted.isdecimal() or len(wanted) > 18:
        raise Http404
    return _ask_why(request, reporting.about_message(chat, int(wanted)), chat.session)


@login_required
def report_person(request: UserRequest, session_id: UUID, member_id: int) -> HttpResponse:
    chat = visit(request.user, session_id)
    member = get_object_or_404(chat.session.members, pk=member_id)
    return _ask_why(request, reporting.about_person(chat, member), chat.session)


@login_required
def report_character(request: UserRequest, session_id: UUID, seat_id: int) -> HttpResponse:
    """A guest may meet a persona that has no page for them."""
    chat = visit(request.user, session_id)
    seat = chat.seat_for(seat_id)
    if seat is None or seat.persona is None:
        raise Http404
    return _ask_why(request, reporting.about_creation(seat.persona), chat.session)


@login_required
def report_creation(
    request: UserRequest, model: type[Persona] | type[ChatGroup], pk: UUID
) -> HttpResponse:
    creation = get_object_or_404(model.objects.open_to(request.user), pk=pk)
    return _ask_why(request, reporting.about_creation(creation), creation)


def _ask_why(request: UserRequest, report: Report, origin: object) -> HttpResponse:
    form = ReportForm(request.POST or None, instance=report, label_suffix="")
    if form.is_valid():
        try:
            reporting.file_report(request.user, report)
        except Refused as refusal:
            form.add_error(None, refusal.problems[0].message(_))
    context = {"form": form, "report": report, "origin": origin}
    return render(request, "moderation/report.html", context)
