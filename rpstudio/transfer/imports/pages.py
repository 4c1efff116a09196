"""The drop zone and its reports."""

from typing import Any
from uuid import UUID, uuid4

from django import forms
from django.contrib.auth.decorators import login_required
from django.db.models import Count, Min, Q
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST

from characters.models import Persona
from rpstudio.accounts.auth import UserRequest
from rpstudio.accounts.models import User
from rpstudio.problems import Refused
from rpstudio.transfer.core import limits
from rpstudio.transfer.core.files import TURNS, turn_of
from rpstudio.transfer.imports.importer import Importer
from rpstudio.transfer.models import Batch


class TargetForm(forms.Form):
    persona = forms.ModelChoiceField(
        Persona.objects.none(),
        required=False,
        label=gettext_lazy("Add to a persona"),
        empty_label=gettext_lazy("No particular persona"),
        help_text=gettext_lazy(
            "For chats, lorebooks, scripts and memory blocks. Without one, a chat goes to the "
            "persona of its name."
        ),
    )

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data)
        self.fields["persona"].queryset = (  # type: ignore[attr-defined]
            Persona.objects.open_to(user)
            .filter(Q(owner=user) | Q(owner=None) | Q(seats__session__host=user))
            .only("name", "owner")
            .distinct()
            .order_by("name", "created_at")
        )


@login_required
def drop_zone(request: UserRequest) -> HttpResponse:
    earlier = Batch.objects.filter(owner=request.user).annotate(
        files=Count("reports"), first_file=Min("reports__file")
    )
    context = {
        "form": TargetForm(request.user, request.GET or None),
        "batch_id": uuid4(),
        "earlier": earlier.filter(files__gt=0).order_by("-created_at")[:10],
        "turns": TURNS,
        "most_bytes": limits.ARCHIVE_BYTES,
    }
    return render(request, "transfer/import.html", context)


@login_required
@require_POST
def upload(request: UserRequest, batch_id: UUID) -> HttpResponse:
    """The page's script sends the files one by one. A plain form sends them together."""
    Batch.objects.get_or_create(pk=batch_id, defaults={"owner": request.user})
    batch = get_object_or_404(Batch, pk=batch_id, owner=request.user)
    if not (form := TargetForm(request.user, request.POST)).is_valid():
        return _refusal(" ".join(map(str, form.errors["persona"])))
    importer = Importer(batch, form.cleaned_data["persona"])
    files = request.FILES.getlist("files")
    try:
        for file in sorted(files, key=lambda file: turn_of(str(file.name))):
            importer.take(str(file.name), file)
    except Refused as refusal:
        return _refusal(refusal.problems[0].message(gettext))
    if request.accepts("text/html"):
        return redirect("transfer:report", batch.pk)
    return progress(request, batch.pk)


def _refusal(words: str) -> HttpResponse:
    return HttpResponse(words, "text/plain; charset=utf-8", status=422)


@login_required
def progress(request: UserRequest, batch_id: UUID) -> HttpResponse:
    counts = Batch.objects.filter(pk=batch_id, owner=request.user).values("done", "total")
    return JsonResponse(counts.first() or {"done": 0, "total": 0})
