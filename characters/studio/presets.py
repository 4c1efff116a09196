from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, JsonResponse
from django.urls import URLPattern, path, reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from characters.core.presets import parse_preset
from characters.models import Preset
from characters.studio.forms import PresetEditorForm
from characters.studio.preset_form import PresetForm
from rpstudio.problems import Refused
from rpstudio.studio.editors import CreationEditor, warn_of
from rpstudio.studio.forms import placed
from rpstudio.studio.links import Link
from rpstudio.studio.models import Content
from rpstudio.studio.owned import creator
from rpstudio.studio.sites import studio
from rpstudio.studio.subforms import as_posted, errors_of


@admin.register(Preset, site=studio)
class PresetEditor(CreationEditor):
    icon, position = "description", 50
    blurb = _("The text behind a persona. Make one here if several personas are to share it.")
    form = PresetEditorForm
    fieldsets = [(_("Preset"), {"fields": ["name", "source"]})]
    change_form_template = "characters/studio/editor.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Preset]:
        return super().get_queryset(request).exclude(personas__trial_of__isnull=False)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, Any, Any]:
        return (
            [],
            {},
            set(),
            [
                persona.name if persona.owner_id == preset.owner_id else gettext("(not available)")
                for preset in objs
                for persona in preset.personas.all()
            ],
        )

    def saved(self, request: HttpRequest, row: Any, content: Content) -> None:
        warn_of(request, Preset(source=content["source"]).text.warnings)

    def tools(self, row: Any) -> list[Link]:
        return [day_link(row), *super().tools(row)]

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(convert))
        return [path("convert/", view, name="convert-preset"), *super().get_urls()]


def day_link(row: Any) -> Link:
    url = reverse(f"simulator:{row._meta.model_name}", args=[row.pk])
    return Link(_("Simulate a day"), url, "schedule")


def convert(request: HttpRequest) -> JsonResponse:
    """The values for the other of a preset's two views, or for a preset that was just picked."""
    to_source = request.POST.get("source-editing") == "form"
    if "load" in request.POST:
        picked = forms.ModelChoiceField(Preset.objects.reusable_by(creator(request)))
        try:
            source = picked.clean(request.POST["load"]).source
        except forms.ValidationError:
            raise Http404 from None
        return _showing(source, "form" if to_source else "source")

    form = PresetForm(request.POST, prefix="source", source="")
    form.full_clean()
    if not hasattr(form, "cleaned_source"):
        return JsonResponse({"errors": errors_of(form)}, status=422)
    if to_source:
        values = {"source-source": [form.cleaned_source], "source-editing": ["source"]}
        return JsonResponse({"values": values})
    try:
        parse_preset(form.cleaned_source)
    except Refused as refusal:
        errors = [placed(problem) for problem in refusal.problems if problem.severity == "error"]
        return JsonResponse({"errors": errors}, status=422)
    return _showing(form.cleaned_source, "form")


def _showing(source: str, editing: str) -> JsonResponse:
    values = as_posted(PresetForm(None, prefix="source", source=source))
    return JsonResponse({"values": values | {"source-editing": [editing]}})
