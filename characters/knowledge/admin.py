"""The studio's editors of knowledge."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.db.models.functions import Length
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from characters.knowledge import writing
from characters.knowledge.library import Library
from characters.knowledge.models import KnowledgeBase, KnowledgeEntry
from characters.knowledge.search import search
from rpstudio.accounts.rates import throttle
from rpstudio.accounts.storage import require_room
from rpstudio.fulltext.core.excerpts import marked
from rpstudio.fulltext.core.terms import query_terms
from rpstudio.problems import Refused
from rpstudio.studio.forms import EditorForm, invalid
from rpstudio.studio.owned import OwnedAdmin, creator
from rpstudio.studio.sites import studio

BASE_PAGE = "studio:knowledge_knowledgebase_change"


@admin.register(KnowledgeBase, site=studio)
class BaseEditor(OwnedAdmin):
    icon, position = "library_books", 40
    blurb = _("Notes and documents that your characters look things up in.")
    fields = ["name"]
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
        return [self.route("upload/", require_POST(self.upload), "upload"), *super().get_urls()]

    def render_change_form(self, request: HttpRequest, context: Any, **kwargs: Any) -> Any:
        if base := kwargs.get("obj"):
            query = request.GET.get("ask", "")[:1000]
            entries = base.entries.defer("text").annotate(size=Length("text"))
            found = search(Library.of([base]), query)[:5] if query else []
            context |= {
                "page": Paginator(entries, 100).get_page(request.GET.get("page")),
                "personas": [
                    mount.persona
                    for mount in base.mounts.filter(persona__trial_of=None).select_related(
                        "persona"
                    )
                ],
                "query": query,
                "found": [(passage, marked(passage.text, query_terms(query))) for passage in found],
            }
        return super().render_change_form(request, context, **kwargs)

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
        return redirect(BASE_PAGE, base.pk)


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
        return redirect(BASE_PAGE, row.base_id)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        writing.delete_entry(obj)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> Any:
        base_id = self.own_row(request, object_id).base_id
        response = super().delete_view(request, object_id, extra_context)
        return redirect(BASE_PAGE, base_id) if request.method == "POST" else response

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("studio:knowledge_knowledgebase_changelist")
