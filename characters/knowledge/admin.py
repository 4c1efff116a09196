"""The studio's editors of knowledge."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.db.models.functions import Length
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern
from django.utils.http import content_disposition_header
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from characters.knowledge import versions, writing
from characters.knowledge.library import Library
from characters.knowledge.models import KnowledgeBase, KnowledgeEntry
from characters.knowledge.search import search
from characters.knowledge.source import BaseForm
from characters.studio.source import SourceTab
from rpstudio.accounts.rates import throttle
from rpstudio.accounts.storage import require_room
from rpstudio.fulltext.core.excerpts import marked
from rpstudio.fulltext.core.terms import query_terms
from rpstudio.problems import Refused
from rpstudio.studio.comparing import Line, compare
from rpstudio.studio.forms import EditorForm, invalid
from rpstudio.studio.history import HistoryPages
from rpstudio.studio.links import Link
from rpstudio.studio.models import Revision
from rpstudio.studio.owned import OwnedAdmin, creator
from rpstudio.studio.sites import studio


@admin.register(KnowledgeBase, site=studio)
class BaseEditor(SourceTab, HistoryPages):
    icon, position = "library_books", 40
    blurb = _("Notes and documents that your characters look things up in.")
    form = BaseForm
    fieldsets = [
        (_("Entries"), {"fields": ["name"]}),
        (_("Source"), {"fields": ["json", "json_is_newer", "edited"]}),
    ]
    list_display = ["name", "entry_count", "updated_at"]
    search_fields = ["name"]
    ordering = ["-updated_at"]
    change_form_template = "knowledge/base.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[KnowledgeBase]:
        return super().get_queryset(request).annotate(entry_count=Count("entries"))

    @admin.display(description=_("entries"), ordering="entry_count")
    def entry_count(self, base: Any) -> int:
        return base.entry_count

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("upload/", require_POST(self.upload), "upload"),
            self.route("export/", self.export, "export"),
            self.action("duplicate/", self.duplicate, "duplicate"),
            self.action("history/clear/", self.clear_history, "clear_history"),
            *super().get_urls(),
        ]

    def render_change_form(self, request: HttpRequest, context: Any, **kwargs: Any) -> Any:
        if base := kwargs.get("obj"):
            query = request.GET.get("ask", "")[:1000]
            entries = base.entries.defer("text").annotate(size=Length("text"))
            found = search(Library.of([base]), query)[:5] if query else []
            context |= {
                "page": Paginator(entries, 100).get_page(request.GET.get("page")),
                "used_by": base.own_uses(),
                "is_creation": True,
                "tools": [Link(_("History"), self.url("history", base.pk), "history")],
                "exports": [Link(_("Export as JSON"), self.url("export", base.pk))],
                "query": query,
                "found": [(passage, marked(passage.text, query_terms(query))) for passage in found],
            }
        return super().render_change_form(request, context, **kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if not change:
            obj.owner = request.user
            obj.save()
        entries, deleting, extras = form.cleaned_data["edited"]
        columns = {"name": obj.name, "extras": extras}
        writing.save_entries(obj, entries, deleting=deleting, columns=columns)
        messages.success(request, _("Saved."))

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> Any:
        response = super().history_view(request, object_id, extra_context)
        response.template_name = "knowledge/history.html"
        return response

    def changes(
        self, request: HttpRequest, row: Any, revision: Revision, with_now: bool
    ) -> dict[str, list[Line]]:
        new = versions.after(row, revision)
        if with_now:
            old, ids = versions.Version(row.name, row.extras, {}), new.entries
        else:
            old, ids = versions.before(row, revision), revision.content["entries"]
        return {
            capfirst(gettext("name")): compare(old.name, new.name),
            capfirst(gettext("other keys")): compare(old.extras, new.extras),
            gettext("Entries"): compare(old.text_of(ids, row), new.text_of(ids, row)),
        }

    def restore(self, request: HttpRequest, object_id: str, number: int) -> HttpResponse:
        base = self.own_row(request, object_id)
        writing.restore(base, get_object_or_404(base.history, pk=number))
        messages.success(request, _("That version is back."))
        return redirect(base.editor_url)

    def clear_history(self, request: HttpRequest, object_id: str) -> HttpResponse:
        base = self.own_row(request, object_id)
        base.history.all().delete()
        writing.save_entries(base, [])
        return redirect(self.url("history", base.pk))

    def duplicate(self, request: HttpRequest, object_id: str) -> HttpResponse:
        base = self.own_row(request, object_id)
        throttle(creator(request), "upload")
        copy = writing.duplicate(base)
        messages.success(request, _("This is your copy. Only you can see it."))
        return redirect(copy.editor_url)

    def export(self, request: HttpRequest, object_id: str) -> HttpResponse:
        base = self.own_row(request, object_id)
        filename = f"{' '.join(base.name.split())}.json"
        entries = [entry.as_source() for entry in base.entries.all()]
        return JsonResponse(
            {"name": base.name, **base.extras, "entries": entries},
            json_dumps_params={"ensure_ascii": False, "indent": 2},
            headers={"Content-Disposition": content_disposition_header(True, filename)},
        )

    def upload(self, request: HttpRequest, object_id: str) -> HttpResponse:
        """Apart from the form, whose transaction would be held while a PDF is read."""
        base = self.own_row(request, object_id)
        for document in request.FILES.getlist("documents"):
            try:
                throttle(creator(request), "upload")
                writing.add_document(base, document)
            except Refused as refusal:
                messages.error(request, refusal.problems[0].message(gettext))
            else:
                messages.success(request, gettext("Added %(name)s.") % {"name": document.name})
        return redirect(base.editor_url)


class EntryForm(EditorForm):
    class Meta:
        widgets = {"text": forms.Textarea({"rows": 18})}

    def clean_text(self) -> str:
        text = self.cleaned_data["text"]
        try:
            if (growth := len(text.encode()) - len(self.instance.text.encode())) > 0:
                require_room(self.user, growth)
        except Refused as refusal:
            raise invalid(refusal.problems) from None
        return text


@admin.register(KnowledgeEntry, site=studio)
class EntryEditor(OwnedAdmin):
    """Reached from its base, and leads back to it."""

    owner_path = "base__owner"
    form = EntryForm
    fields = ["base", "title", "text"]

    def get_form(self, request: HttpRequest, obj: Any = None, **options: Any) -> Any:
        form = super().get_form(request, obj, **options)
        form.base_fields["base"].queryset = KnowledgeBase.objects.owned_by(creator(request))
        form.base_fields["base"].disabled = obj is not None
        return form

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        writing.save_entries(obj.base, [obj])
        messages.success(request, _("Saved."))

    def after_saving(self, request: HttpRequest, row: Any) -> HttpResponse:
        return redirect(row.base.editor_url)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        writing.delete_entry(obj)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> Any:
        base = self.own_row(request, object_id).base
        response = super().delete_view(request, object_id, extra_context)
        return redirect(base.editor_url) if request.method == "POST" else response

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("studio:knowledge_knowledgebase_changelist")
