from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from rpstudio.accounts.auth import UserRequest
from rpstudio.llm.core.errors import explain
from rpstudio.problems import Refused
from sessions.access import Visit, visit
from sessions.context.correcting import KeptSummary, correct
from sessions.ledger.reading import Reader, view

_PINS_LISTED = 100


class SummaryForm(forms.Form):
    summary = forms.IntegerField(widget=forms.HiddenInput)
    text = forms.CharField(widget=forms.Textarea)

    def __init__(self, kept: KeptSummary, request: UserRequest) -> None:
        self.kept, prefix = kept, str(kept.seat.pk)
        sent = request.POST.copy() if f"{prefix}-summary" in request.POST else None
        super().__init__(sent, prefix=prefix, label_suffix="")
        text, readable = self.fields["text"], kept.is_readable
        text.label = _("Summary") if readable else _("Add a correction")
        text.widget.attrs["rows"], text.required = (12 if readable else 3), not readable
        if kept.summary:
            self.initial = {
                "summary": kept.summary.pk,
                "text": (readable and kept.summary.text) or "",
            }

    def save(self, chat: Visit) -> bool:
        try:
            correct(chat, self.kept.seat, self.cleaned_data["summary"], self.cleaned_data["text"])
        except Refused as refusal:
            self.add_error("text", refusal.problems[0].message(_))
            self.data[self.add_prefix("summary")] = self.initial.get("summary", 0)  # type: ignore[index]
        return not self.errors


@never_cache
@login_required
def summary(request: UserRequest, session_id: UUID) -> HttpResponse:
    chat = visit(request.user, session_id)
    kept = [SummaryForm(KeptSummary.of(chat, seat), request) for seat in chat.cast]
    if any(form.is_valid() and form.save(chat) for form in kept):
        messages.success(request, _("Saved. It counts from the next reply on."))
        return redirect(request.path)
    seats = [
        {
            "form": form,
            "kept": form.kept,
            "engine": chat.scene(form.kept.seat).context.engine,
            "failure": form.kept.window.failure and explain(form.kept.window.failure, _),
        }
        for form in kept
    ]
    context = {"session": chat.session, "seats": seats, "can_direct": chat.can_direct}
    return render(request, "context/summary.html", context | {"pins": _pins(chat)})


def _pins(chat: Visit) -> list[dict[str, Any]]:
    pinned = chat.session.entries.messages().filter(pinned=True).order_by("-seq")[:_PINS_LISTED]
    reader = Reader.person(chat.member)
    read = [(each, view(chat, each, reader).safe_text) for each in pinned]
    return [{"entry": each, "text": text} for each, text in reversed(read) if text]
