"""The staff's pages for the gallery and the site's behaviour. Creators' editors are in `studio`."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget

from characters.dossier import dossier_of
from characters.models import ChatGroup, Persona, Preset, Rating, SiteScene
from characters.signals import reviewed
from characters.studio import identities, playables, presets  # noqa: F401
from characters.studio.forms import SiteSceneForm
from chatsettings.models import ChatSetting
from rpstudio.accounts.one_row import OneRowAdmin
from rpstudio.studio.models import Visibility


@admin.register(SiteScene)
class SiteSceneAdmin(OneRowAdmin):
    form = SiteSceneForm
    fields = ["scene", "based_on"]
    change_form_template = "characters/studio/site_scene.html"

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form = super().get_form(request, *args, **kwargs)
        form.user = request.user
        return form


class Standing(admin.SimpleListFilter):
    title = _("standing")
    parameter_name = "standing"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("waiting", _("Not reviewed")), ("down", _("Taken down"))]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        if self.value() == "waiting":
            unreviewed = queryset.filter(visibility=Visibility.PUBLIC, is_approved=False)
            return unreviewed.exclude(owner=None)
        if self.value() == "down":
            return queryset.exclude(taken_down_at=None)
        return queryset


class ReviewForm(forms.ModelForm[Any]):
    """The staff's fields are not editable, which keeps them out of creators' forms and drafts."""

    verdict = forms.ChoiceField(
        label=capfirst(_("verdict")),
        widget=UnfoldAdminSelectWidget,
        required=False,
        choices={"": _("Not reviewed"), "approved": _("Approved"), "down": _("Taken down")},
    )
    reason = forms.CharField(
        label=capfirst(_("reason")),
        widget=UnfoldAdminTextareaWidget({"rows": 2}),
        required=False,
        help_text=_("Its creator reads this if you take it down."),
    )
    #: The digest of all that the page showed.
    seen = forms.CharField(widget=forms.HiddenInput, label="")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        row = self.instance
        verdict = "down" if row.is_taken_down else "approved" if row.is_approved else ""
        self.initial.update(verdict=verdict, reason=row.takedown_reason)

    def clean(self) -> None:
        approves = self.cleaned_data.get("verdict") == "approved"
        if approves and self.cleaned_data.get("seen") != dossier_of(self.instance).digest:
            raise forms.ValidationError(gettext("It changed while you read it. Open it again."))


class GalleryForm(ReviewForm):
    rated = forms.ChoiceField(
        label=capfirst(_("staff's rating")),
        widget=UnfoldAdminSelectWidget,
        required=False,
        choices=[("", _("As its creator rated it")), *Rating.choices],
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["rated"] = self.instance.staff_rating


class ReviewAdmin(ModelAdmin):
    """Reading, approving and taking down what people have shared."""

    change_form_template = "characters/review.html"
    list_select_related = ["owner"]
    ordering = ["-updated_at"]
    actions = None

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return self.model.objects.reviewable().order_by(*self.ordering)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.display(description=_("creator"), ordering="owner__username")
    def creator(self, row: Any) -> str:
        return row.owner.username if row.owner else gettext("Comes with RP Studio")

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        row = super().get_object(request, object_id, from_field)
        if row and request.method == "POST":
            # A change that is on its way waits for the verdict, and then withdraws an approval.
            return self.model.objects.select_for_update().get(pk=row.pk)
        return row

    def render_change_form(self, request: HttpRequest, context: Any, **kwargs: Any) -> Any:
        asked = request.GET.get("page", "")
        page = int(asked) if asked.isdecimal() and len(asked) < 10 else 1
        dossier = dossier_of(kwargs["obj"], page)
        context["adminform"].form.initial["seen"] = dossier.digest
        return super().render_change_form(
            request, context | {"dossier": dossier, "page": page}, **kwargs
        )

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        verdict = form.cleaned_data["verdict"]
        if verdict == "down":
            obj.take_down(form.cleaned_data["reason"])
        elif obj.is_taken_down:
            obj.reinstate()
        obj.is_approved = verdict == "approved"
        obj.save(update_fields=["is_approved"])
        reviewed.send(type(obj), creation=obj, by=request.user, verdict=verdict)

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        self.message_user(request, gettext("Saved."))
        return self.response_post_save_change(request, obj)


@admin.register(Preset, ChatSetting)
class PartAdmin(ReviewAdmin):
    """What is shared for reuse on its own. Whoever reviews personas reads such parts already."""

    form = ReviewForm
    readonly_fields = ["creator", "visibility"]
    fields = [*readonly_fields, "verdict", "reason", "seen"]
    list_display = ["name", "creator", "visibility", "is_approved"]
    list_filter = [Standing]
    search_fields = ["name", "owner__username"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        offered = Q(visibility=Visibility.PUBLIC, allow_reuse=True)
        return super().get_queryset(request).filter(offered | ~Q(taken_down_at=None))

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("characters.change_persona")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_change_permission(request)

    has_module_permission = has_view_permission


@admin.register(Persona, ChatGroup)
class GalleryAdmin(ReviewAdmin):
    """What the gallery shows can also be rated."""

    form = GalleryForm
    readonly_fields = ["creator", "visibility", "rating"]
    fields = [*readonly_fields, "verdict", "rated", "reason", "seen"]
    list_display = ["name", "creator", "visibility", "rating", "staff_rating", "is_approved"]
    list_filter = [Standing, "visibility", "rating"]
    search_fields = ["name", "tagline", "owner__username"]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.rate(form.cleaned_data["rated"])
        super().save_model(request, obj, form, change)
