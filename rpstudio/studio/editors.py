from collections.abc import Iterable
from itertools import islice
from typing import Any

from django.contrib import admin, messages
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from rpstudio.accounts.models import SitePolicy
from rpstudio.problems import Problem
from rpstudio.studio import revisions
from rpstudio.studio.history import HistoryPages
from rpstudio.studio.links import Link, exports_of
from rpstudio.studio.models import SHARING, Content, Creation, Visibility
from rpstudio.studio.owned import creator


class Whose(admin.SimpleListFilter):
    title = _("whose")
    parameter_name = "whose"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("others", _("Shared for reuse"))]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        mine = models.Q(owner=request.user)
        return queryset.filter(~mine if self.value() == "others" else mine)


class CreationEditor(HistoryPages):
    """The editor of a creation, with its drafts and history. Each named fieldset is a tab.

    The owner edits it. Once it is shared for reuse, others may read it and make a copy.
    """

    sharing_fields: tuple[str, ...] = SHARING

    list_display = ["name", "standing", "updated_at"]
    list_filter = [Whose]
    search_fields = ["name"]
    ordering = ["-updated_at"]

    def get_queryset(self, request: HttpRequest) -> models.QuerySet[Any]:
        rows = self.model.objects.reusable_by(creator(request)).order_by(*self.ordering)
        bulky = (models.JSONField, models.TextField)
        rows = rows.defer(*(f.name for f in self.opts.concrete_fields if isinstance(f, bulky)))
        return rows.with_unpublished().annotate(viewer=models.Value(request.user.pk))

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        row = super().get_object(request, object_id, from_field)
        return self.model.objects.get(pk=row.pk) if row.get_deferred_fields() else row

    @admin.display(description=_("visibility"), ordering="visibility")
    def standing(self, row: Any) -> str:
        if row.unpublished and row.owner_id == row.viewer:
            return f"{row.get_visibility_display()} · {gettext('Unpublished changes')}"
        return row.get_visibility_display()

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is None or obj.owner_id == request.user.pk

    has_delete_permission = has_change_permission

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        sharing = (_("Sharing"), {"fields": self.sharing_fields})
        return [*super().get_fieldsets(request, obj), sharing]

    def get_urls(self) -> list[URLPattern]:
        return [
            self.action("duplicate/", self.duplicate, "duplicate"),
            self.action("discard/", self.discard, "discard"),
            *super().get_urls(),
        ]

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        row = super().get_object(request, object_id)
        if request.method == "GET" and row.owner_id != request.user.pk:
            return self.reading_view(request, self.get_object(request, object_id))
        return super().change_view(request, object_id, *args, **kwargs)

    def render_change_form(self, request: HttpRequest, context: Any, **kwargs: Any) -> Any:
        if kwargs.get("obj"):
            # The form's instance has the visibility that was typed, which may not have been saved.
            headings = self.model.objects.only("visibility", "owner", "taken_down_at")
            stored = headings.get(pk=kwargs["obj"].pk)
            context |= {
                "standing": _notes_on_takedown(stored) or self.notes_on_listing(stored),
                "is_shared": stored.is_shared,
                "used_by": stored.own_uses(),
                "exports": exports_of(kwargs["obj"]),
                "tools": self.tools(kwargs["obj"]),
            }
        return super().render_change_form(request, context | {"is_creation": True}, **kwargs)

    def notes_on_listing(self, stored: Any) -> list[str]:
        """For its creator: why others do not find it as they might expect."""
        is_offered = stored.visibility == Visibility.PUBLIC and stored.allow_reuse
        if is_offered and SitePolicy.current().require_review and not stored.is_approved:
            return [gettext("Other creators can find and reuse it once staff have reviewed it.")]
        return []

    def tools(self, row: Any) -> list[Link]:
        """The links above the form."""
        return [Link(_("History"), self.url("history", row.pk), "history")]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        content = form.cleaned_content()
        row = self.model.objects.get(pk=obj.pk) if change else obj
        row.owner = creator(request)
        # What is being hidden is hidden first, and what is being shared is shared last. Either
        # way it is private when the content changes, so only its uses can call for a draft.
        if change and obj.visibility == Visibility.PRIVATE:
            _share(row, obj)
        is_live = revisions.save(row, content, publish="_publish" in request.POST)
        _share(row, obj)
        if not is_live:
            messages.success(request, _("Saved as a draft. Others get it when you publish."))
        else:
            messages.success(request, _("Published.") if row.is_shared else _("Saved."))
        self.saved(request, row, content)

    def saved(self, request: HttpRequest, row: Any, content: Content) -> None:
        """Called after each save, whether `content` went live or into the draft."""

    def duplicate(self, request: HttpRequest, object_id: str) -> HttpResponse:
        original = self.get_object(request, object_id)
        copy = revisions.duplicate(original, creator(request))
        messages.success(request, _("This is your copy. Only you can see it."))
        self.duplicated(request, original, copy)
        return redirect(self.url("change", copy.pk))

    def duplicated(self, request: HttpRequest, original: Any, copy: Any) -> None:
        """The place to say what the copy lacks."""

    def discard(self, request: HttpRequest, object_id: str) -> HttpResponse:
        revisions.discard_draft(self.own_row(request, object_id))
        messages.success(request, _("The draft is set aside. It is still in the history."))
        return redirect(self.url("change", object_id))


def warn_of(request: HttpRequest, problems: Iterable[Problem]) -> None:
    """After a save: the first few things that did not stop it."""
    for problem in islice(problems, 5):
        messages.warning(request, problem.message(gettext))


def _notes_on_takedown(row: Creation) -> list[str]:
    if not row.is_taken_down:
        return []
    wording = gettext("Staff took this down, so it no longer works and cannot be shared again.")
    return [wording, row.takedown_reason]


def _share(row: Creation, chosen: Creation) -> None:
    if changed := [name for name in SHARING if getattr(row, name) != getattr(chosen, name)]:
        for name in changed:
            setattr(row, name, getattr(chosen, name))
        row.save(update_fields=changed)
