from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django.http import HttpRequest, JsonResponse
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.html import format_html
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
    return searched


class NewMuteForm(forms.ModelForm[Mute]):
    persona = _searched("persona", label=_("Persona"))
    person = _searched("person", label=_("Person"))
    session = _searched(
        "session", label=_("Chat"), help_text=_("Leave it empty to mute in every chat.")
    )
    span = SpanField(label=_("For how long"))

    #: Set by the admin, on the class that it makes for each request.
    moderator: User

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Each widget would otherwise draw every row on the site to find the one that is chosen.
        for name in SEARCHES:
            field = self.fields[name]
            field.widget.choices = []
            with suppress(forms.ValidationError):
                if chosen := field.to_python(self[name].value()):
                    field.widget.choices = [(chosen.pk, str(chosen))]

    def clean(self) -> None:
        persona, person, session = map(self.cleaned_data.get, SEARCHES)
        try:
            measures.require_rank(self.moderator, person)
        except PermissionDenied as denial:
            self.add_error("person", str(denial))
        if session and (persona or person):
            seated = persona and session.seats.filter(persona=persona).exists()
            if not (seated or session.members.filter(user=person).exists()):
                self.add_error("session", _("They are not in that chat."))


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
    purpose = _("Who is silenced now, by members or by staff. Tick a row to lift or extend it.")
    list_display = ["who", "chat", "cause", "imposed_by", "created_at", "time_left"]
    list_select_related = ["persona", "person", "session", "imposed_by"]
    list_filter = [InForce, "cause", Reach]
    search_fields = ["persona__name", "person__username", "session__title", "imposed_by__username"]
    action_form = TimedActionForm
    actions = ["lift", "extend_for"]
    form = NewMuteForm
    fields = ["persona", "person", "session", "span"]

    @admin.display(description=_("who"), ordering=Coalesce("persona__name", "person__username"))
    def who(self, mute: Mute) -> str:
        kind = _("persona") if mute.persona else _("person")
        return format_html('{} <span class="desk-kind">{}</span>', mute, kind)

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

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form = super().get_form(request, *args, **kwargs)
        form.moderator = request.user
        return form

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
