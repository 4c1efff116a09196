"""An editor's pages that show content without a form: its history, and another creator's work."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.forms import ChoiceField, Field
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from rpstudio.studio import revisions
from rpstudio.studio.comparing import Line, compare, outline
from rpstudio.studio.links import exports_of
from rpstudio.studio.models import Content, Creation, Revision
from rpstudio.studio.owned import OwnedAdmin


class HistoryPages(OwnedAdmin):
    #: Keys of the content that only hold it together, and mean nothing to a reader.
    unread_keys: tuple[str, ...] = ()

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("history/<int:number>/", self.revision_view, "revision"),
            self.action("history/<int:number>/restore/", self.restore, "restore"),
            *super().get_urls(),
        ]

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> Any:
        row = self.own_row(request, object_id)
        saves = Paginator(row.history.defer("content"), 50).get_page(request.GET.get("page"))
        context = {"title": _("History"), "original": row, "saves": saves}
        return self.page(request, "studio/history.html", context)

    def revision_view(self, request: HttpRequest, object_id: str, number: int) -> HttpResponse:
        row = self.own_row(request, object_id)
        revision = get_object_or_404(row.history, pk=number)
        with_now = request.GET.get("with") == "now"
        changes = self.changes(request, row, revision, with_now)
        context = {
            "title": _("History"),
            "original": row,
            "revision": revision,
            "with_now": with_now,
            "changes": [(label, lines) for label, lines in changes.items() if lines],
        }
        return self.page(request, "studio/revision.html", context)

    def changes(
        self, request: HttpRequest, row: Any, revision: Revision, with_now: bool
    ) -> dict[str, list[Line]]:
        """By label: what that save changed or, `with_now`, what restoring it would change."""
        if with_now:
            old = revisions.working_content(row)
        else:
            previous = row.history.filter(pk__lt=revision.pk).first()
            old = previous.content if previous else {}
        fields = self._fields(request, row)
        before, after = self.readable(fields, old), self.readable(fields, revision.content)
        return {label: compare(before.get(label), value) for label, value in after.items()}

    def restore(self, request: HttpRequest, object_id: str, number: int) -> HttpResponse:
        row = self.own_row(request, object_id)
        if revisions.save(row, get_object_or_404(row.history, pk=number).content):
            messages.success(request, _("That version is back."))
        else:
            messages.success(request, _("That version is back, as a draft."))
        return redirect(self.url("change", row.pk))

    def reading_view(self, request: HttpRequest, row: Creation) -> HttpResponse:
        readable = self.readable(self._fields(request, row), row.content())
        parts = [(label, "\n".join(outline(value))) for label, value in readable.items()]
        context = {"title": row.name, "original": row, "parts": parts, "exports": exports_of(row)}
        return self.page(request, "studio/reading.html", context)

    def readable(self, fields: dict[str, Field], content: Content) -> dict[str, Any]:
        """The content in the form's order and under its labels, with names in place of ids."""
        keys = dict.fromkeys([*(key for key in fields if key in content), *content])
        return {
            capfirst(str(getattr(fields.get(key), "label", None) or key)): _worded(
                fields.get(key), content[key]
            )
            for key in keys
            if key not in self.unread_keys
        }

    def _fields(self, request: HttpRequest, row: Creation) -> dict[str, Field]:
        # A form dresses its instance in the draft, so it gets one of its own.
        return self.get_form(request, row)(instance=self.model.objects.get(pk=row.pk)).fields


def _worded(field: Field | None, value: Any) -> Any:
    if describe := getattr(field, "describe", None):
        return describe(value)
    if isinstance(field, ChoiceField) and isinstance(value, str):
        return dict(field.choices).get(value, value)  # type: ignore[arg-type]
    return value
