from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest, JsonResponse
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.timesince import timeuntil
from django.utils.translation import gettext_lazy as _
from unfold.fields import UnfoldAdminAutocompleteModelChoiceField

from characters.models import Persona
from rpstudio.accounts.auth import UserRequest
from rpstudio.accounts.models import User
from sessions.models import Mute, Session
from sessions.moderation import measures
from sessions.moderation.admin.desk import (
    CurrentFirst,
    Desk,
    SpanField,
    TimedActionForm,
    chosen_span,
)
from sessions.moderation.models import ModeratedMute

#: For each field of a new mute: its rows, their name, and who stands behind one.
SEARCHES: dict[str, tuple[Any, str, str]] = {
    "persona": (Persona, "name", "owner__username"),
    "person": (User, "username", "identities__name"),
    "session": (Session, "title", "host__username"),
}


def _searched(field: str, **options: Any) -> forms.Field:
    searched: forms.Field = UnfoldAdminAutocompleteModelChoiceField(
        f"admin:mute-{field}", SEARCHES[field][0].objects.all(), required=False, **options
    )
    # The widget would otherwise read every row to find the one that is chosen.
    searched.widget.choices = []
    return searched


class NewMuteForm(forms.ModelForm[Mute]):
    persona = _searched("persona", label=_("Persona"))
    person = _searched("person", label=_("Person"))
    session = _searched(
        "session", label=_("Chat"), help_text=_("Leave it empty to mute in every chat.")
    )
    span = SpanField(label=_("For how long"))


class InForce(CurrentFirst):
    title = _("status")
    parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("current", _("In force")), ("over", _("Over"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Mute]) -> QuerySet[Mute]:
        in_force = Q(until__gt=timezone.now())
        return queryset.filter(in_force if self.value() == "current" else ~in_force)


class Reach(admin.SimpleListFilter):
    title = _("kind")
    parameter_name = "reach"
    KINDS = {
        "personas": (_("Personas"), Q(person=None)),
        "people": (_("People"), Q(persona=None)),
        "here": (_("In one chat"), ~Q(session=None)),
        "everywhere": (_("Everywhere"), Q(session=None)),
    }

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [(name, label) for name, (label, _which) in self.KINDS.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Mute]) -> QuerySet[Mute]:
        return queryset.filter(self.KINDS.get(self.value() or "", ("", Q()))[1])


@admin.register(ModeratedMute)
class MuteAdmin(Desk):
    list_display = ["persona", "person", "chat", "cause", "imposed_by", "created_at", "time_left"]
    list_select_related = ["persona", "person", "session", "imposed_by"]
    list_filter = [InForce, "cause", Reach]
    search_fields = ["persona__name", "person__username", "session__title", "imposed_by__username"]
    action_form = TimedActionForm
    actions = ["lift", "extend_for"]
    form = NewMuteForm
    fields = ["persona", "person", "session", "span"]

    @admin.display(description=_("time left"), ordering="until")
    def time_left(self, mute: Mute) -> str | None:
        return timeuntil(mute.until) if mute.until > timezone.now() else None

    @admin.action(description=_("Lift"), permissions=["change"])
    def lift(self, request: UserRequest, mutes: QuerySet[Mute]) -> None:
        self.for_each(request, mutes, lambda mute: measures.lift(request.user, mute))

    @admin.action(description=_("Extend"), permissions=["change"])
    def extend_for(self, request: UserRequest, mutes: QuerySet[Mute]) -> None:
        span = chosen_span(request)
        self.for_each(request, mutes, lambda mute: measures.extend(request.user, mute, span))

    # Imposing one

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("moderation.add_moderatedmute")

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> Any:
        return super().add_view(request, form_url, {"show_save_and_continue": False})

    def save_model(self, request: Any, obj: Mute, form: Any, change: bool) -> None:
        measures.impose(request.user, obj, form.cleaned_data["span"])

    def get_urls(self) -> list[URLPattern]:
        search = self.admin_site.admin_view(self.search)
        own = [path(f"find-{f}/", search, {"field": f}, f"mute-{f}") for f in SEARCHES]
        return [*own, *super().get_urls()]

    def search(self, request: HttpRequest, field: str) -> JsonResponse:
        """The admin's own autocomplete would need permission to view the rows themselves."""
        if not self.has_add_permission(request):
            raise PermissionDenied
        model, name, behind = SEARCHES[field]
        term = request.GET.get("term", "").replace("\0", "")
        matches = Q(**{f"{name}__icontains": term}) | Q(**{f"{behind}__icontains": term})
        rows = model.objects.filter(matches).order_by(name).values_list("pk", name, behind)[:30]
        results = [{"id": pk, "text": " · ".join(filter(None, names))} for pk, *names in rows]
        return JsonResponse({"results": results})
