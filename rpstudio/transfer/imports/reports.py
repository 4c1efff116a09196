"""The page that says what came of each file."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from uuid import UUID

from django import forms
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, Q, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from characters.models import ChatGroup, Persona
from rpstudio.accounts.auth import UserRequest
from rpstudio.accounts.models import User
from rpstudio.transfer.exports.downloads import json_download
from rpstudio.transfer.imports.creations import mount
from rpstudio.transfer.models import Batch, Report
from sessions.models import PersonalMount

PAGE_SIZE = 50


@login_required
def report(request: UserRequest, batch_id: UUID) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=batch_id, owner=request.user)
    naming_it = batch.reports.filter(kind="card", is_refused=False, world=OuterRef("world"))
    reports = (
        batch.reports.select_related("persona", "session", "group")
        .annotate(has_original=Q(original__isnull=False))
        .annotate(holds_copy=Subquery(naming_it.exclude(world="").values("name")[:1]))
        .defer("original")
        .order_by("-is_refused", "pk")
    )
    page = Paginator(reports, PAGE_SIZE).get_page(request.GET.get("page"))
    _name_users(request.user, page)
    refused = batch.reports.filter(is_refused=True).count()
    came_with_it = Exists(batch.reports.filter(persona=OuterRef("pk")))
    own = Persona.objects.owned_by(request.user).only("name")
    context = {
        "batch": batch,
        "page": page,
        "refused": refused,
        "taken": page.paginator.count - refused,
        "own_personas": own.order_by(came_with_it.desc(), "name"),
    }
    return render(request, "transfer/report.html", context)


def _name_users(user: User, reports: Sequence[Report]) -> None:
    """Gives each the names of the personas, groups and chats that its setting is mounted on."""
    ids = [one.chat_setting_id for one in reports if one.chat_setting_id]
    users = defaultdict(list)
    for rows in (
        *(
            model.objects.owned_by(user)
            .filter(mounts__setting__in=ids)
            .values_list("mounts__setting", "name")
            for model in (Persona, ChatGroup)
        ),
        PersonalMount.objects.filter(user=user, setting__in=ids).values_list(
            "setting", "session__title"
        ),
    ):
        for setting, name in rows:
            users[setting].append(name or gettext("all your private chats"))
    for one in reports:
        one.users = users[one.chat_setting_id]


@login_required
@require_POST
def mount_setting(request: UserRequest, report_id: int) -> HttpResponse:
    found = get_object_or_404(Report, pk=report_id, batch__owner=request.user)
    choice = forms.ModelChoiceField(Persona.objects.owned_by(request.user))
    # If that persona is gone, the report asks again.
    with suppress(forms.ValidationError):
        mount(choice.clean(request.POST.get("persona")), filter(None, [found.chat_setting]))
    query = {"page": request.POST.get("page", 1)}
    return redirect(
        reverse("transfer:report", args=[found.batch_id], query=query, fragment=f"file-{found.pk}")
    )


@login_required
def original(request: UserRequest, report_id: int) -> HttpResponse:
    kept = Report.objects.filter(batch__owner=request.user, original__isnull=False)
    found = get_object_or_404(kept, pk=report_id)
    return json_download(found.original, found.name)
