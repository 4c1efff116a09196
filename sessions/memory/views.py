from contextlib import suppress
from itertools import groupby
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
from sessions.memory.notes import Note, Recollection, acquaintances
from sessions.models import Session
from sessions.status.forms import field_for
from sessions.status.showing import failures


class NoteForm(forms.Form):
    def __init__(self, note: Note, request: UserRequest) -> None:
        self.note = note
        is_sent = note.name in (request.POST.get("save"), request.POST.get("erase"))
        super().__init__(request.POST if is_sent else None, prefix=note.name, label_suffix="")
        self.fields["text"] = field_for(note.variable, note.value)


@login_required
def index(request: UserRequest) -> HttpResponse:
    known = acquaintances(request.user).order_by("name")
    personas = [persona for persona in known if persona.preset.text.kind == "character"]
    return render(request, "memory/index.html", {"personas": personas})


@never_cache
@login_required
def of_persona(request: UserRequest, persona_id: UUID) -> HttpResponse:
    kept = Recollection(request.user, persona_id)
    notes = kept.notes()
    texts = [NoteForm(note, request) for note in notes if not note.variable.is_number]
    if request.method == "POST" and (done := _change(request, kept, texts)):
        messages.success(request, done)
        return redirect(request.get_full_path())

    failed = failures(kept.seats.values_list("pk", flat=True))
    places: list[dict[str, Any]] = [
        {
            "seat": seat,
            "numbers": [note for note in found if note.variable.is_number],
            "forms": [form for form in texts if form.note.seat == seat],
        }
        for seat, found in ((seat, list(run)) for seat, run in groupby(notes, lambda n: n.seat))
    ]
    context = {
        "persona": kept.persona,
        "places": places,
        "is_shared": kept.is_shared,
        "failures": set(failed.values()),
        "came_from": _came_from(request, kept),
    }
    return render(request, "memory/persona.html", context)


def _came_from(request: UserRequest, kept: Recollection) -> Session | None:
    with suppress(ValueError):
        return Session.objects.filter(
            pk=UUID(request.GET.get("chat", "")), seats__in=kept.seats
        ).first()
    return None


def _change(request: UserRequest, kept: Recollection, texts: list[NoteForm]) -> str | None:
    """Carry out what was asked, and say so. None if a form has an error to show."""
    if "forget" in request.POST:
        kept.erase()
        return _("All of it has been erased.")
    if "share" in request.POST:
        kept.share(request.POST["share"] == "yes")
        return _("Saved.")
    form = next((form for form in texts if form.is_bound), None)
    if form is None:
        messages.error(request, _("That memory is no longer there, so nothing was changed."))
    elif "erase" in request.POST:
        kept.rewrite(form.note, "")
        return _("Erased.")
    elif form.is_valid():
        kept.rewrite(form.note, form.cleaned_data["text"])
        return _("Saved.")
    return None
