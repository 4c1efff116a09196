"""What the moderators' lists have in common."""

from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import Any, TypeVar

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext
from unfold.admin import ModelAdmin
from unfold.forms import ActionForm
from unfold.widgets import UnfoldAdminSelectWidget

from sessions.models import Session

Row = TypeVar("Row")

SPANS = {
    10: _("for 10 minutes"),
    60: _("for an hour"),
    24 * 60: _("for a day"),
    7 * 24 * 60: _("for a week"),
    365 * 24 * 60: _("for a year"),
}


class SpanField(forms.TypedChoiceField):
    def __init__(self, **options: Any) -> None:
        options.setdefault("widget", UnfoldAdminSelectWidget)
        super().__init__(
            choices=SPANS, coerce=lambda minutes: timedelta(minutes=int(minutes)), **options
        )


class TimedActionForm(ActionForm):
    """The actions bar, with a length of time beside the actions whose names say they take one."""

    span = SpanField(
        label="",
        widget=UnfoldAdminSelectWidget(
            ActionForm.base_fields["action"].widget.attrs
            | {"x-model": False, "x-bind:hidden": "!action.endsWith('_for')"}
            | {"aria-label": _("For how long")}
        ),
    )


def chosen_span(request: HttpRequest) -> timedelta:
    """The admin has validated the form by the time that it runs an action."""
    span: timedelta = SpanField().clean(request.POST["span"])
    return span


class Desk(ModelAdmin):
    """Rows are changed only through `measures`, never by a form."""

    list_display_links: Any = None
    ordering = ["-pk"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_view_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return obj is None and super().has_view_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return obj is None and super().has_change_permission(request)

    @admin.display(description=_("chat"), ordering="session__title")
    def chat(self, row: Any) -> str:
        return link_to_chat(row.session) if row.session else str(_("Everywhere"))

    def for_each(
        self, request: HttpRequest, rows: Iterable[Row], measure: Callable[[Row], object]
    ) -> None:
        done = 0
        for row in rows:
            try:
                measure(row)
                done += 1
            except PermissionDenied as denial:
                self.message_user(request, f"{row}: {denial}", messages.ERROR)
        if done:
            wording = ngettext("Done for %(count)s row.", "Done for %(count)s rows.", done)
            self.message_user(request, wording % {"count": done}, messages.SUCCESS)


def link_to_chat(session: Session) -> str:
    messages_page = reverse("admin:moderation_moderatedmessage_changelist")
    link = '<a class="text-primary-600 dark:text-primary-400" href="{}?session={}">{}</a>'
    return format_html(link, messages_page, session.pk, session)


class CurrentFirst(admin.SimpleListFilter):
    """A filter that starts on its first choice, not on all rows."""

    def value(self) -> str:
        return super().value() or self.lookup_choices[0][0]

    def choices(self, changelist: Any) -> Any:
        _everything, *choices = super().choices(changelist)
        return choices
