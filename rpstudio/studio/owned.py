from typing import Any
from urllib.parse import quote

from django.contrib import messages
from django.contrib.admin.options import BaseModelAdmin
from django.db import models, transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.functional import Promise
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from unfold.admin import ModelAdmin

from rpstudio.accounts.models import User
from rpstudio.problems import Refused
from rpstudio.studio.forms import EditorForm, Text, placed
from rpstudio.studio.models import Creation


def creator(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


class OwnerPermissions(BaseModelAdmin[Any]):
    """In the studio, having a row is the permission. An inline needs this too."""

    def has_module_permission(self, request: HttpRequest) -> bool:
        return True

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if issubclass(db_field.related_model, Creation):
            rows = db_field.related_model.objects.reusable_by(creator(request))
            kwargs.setdefault("queryset", rows)
        return super().formfield_for_foreignkey(db_field, request, **kwargs)


class OwnedAdmin(OwnerPermissions, ModelAdmin):
    """An editor in which everybody, staff included, has their own rows alone."""

    #: The lookup from a row to the person whose it is.
    owner_path = "owner"
    # How the sidebar and the studio's front page show it. One with no blurb is left out.
    icon = "edit"
    blurb: str | Promise = ""
    position = 100

    form = EditorForm
    change_form_template = "studio/editor.html"
    change_list_template = "studio/list.html"
    delete_confirmation_template = "studio/delete.html"
    actions = None
    view_on_site = False
    list_per_page = 50
    show_full_result_count = False

    def own_rows(self, request: HttpRequest) -> models.QuerySet[Any]:
        return self.model._default_manager.filter(**{self.owner_path: request.user})

    def get_queryset(self, request: HttpRequest) -> models.QuerySet[Any]:
        return self.own_rows(request).order_by(*self.get_ordering(request) or ["pk"])

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        row = super().get_object(request, object_id, from_field)
        if row is None:
            raise Http404
        if request.method == "POST" and transaction.get_connection().in_atomic_block:
            # Of two saves at once, the second waits here and then sees the first.
            return self.model._base_manager.select_for_update().get(pk=row.pk)
        return row

    def own_row(self, request: HttpRequest, object_id: str) -> Any:
        row = self.get_object(request, object_id)
        if not self.own_rows(request).filter(pk=row.pk).exists():
            raise Http404
        return row

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form = super().get_form(request, *args, **kwargs)
        form.user, form.refusal = creator(request), getattr(request, "refusal", None)
        return form

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return [name for name in super().get_fields(request, obj) if name != "based_on"]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        """Plain controls, which the studio's own style sheet dresses."""
        if db_field.is_relation:
            return super().formfield_for_dbfield(db_field, request, **kwargs)
        if isinstance(db_field, models.TextField):
            kwargs.setdefault("form_class", Text)
        return db_field.formfield(**kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if not change and self.owner_path == "owner":
            obj.owner = request.user
        super().save_model(request, obj, form, change)
        messages.success(request, _("Saved."))

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> Any:
        return self.response_change(request, obj)

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        response = self.after_saving(request, obj)
        # Tells the next editor that opens which unsaved text the browser need no longer keep.
        response.set_cookie("studio_saved", quote(request.path, safe=""), 14 * 24 * 3600)
        return response

    def after_saving(self, request: HttpRequest, row: Any) -> HttpResponse:
        return redirect(self.url("change", row.pk))

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except Refused as refusal:
            # The save was rolled back. Go through the form again, to show it with what was typed.
            request.refusal = refusal  # type: ignore[attr-defined]
            return super().changeform_view(request, *args, **kwargs)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, Any, Any]:
        """The admin would list every row that goes with it, other people's too."""
        return [str(row) for row in objs], {}, set(), []

    def route(self, pattern: str, view: Any, name: str) -> URLPattern:
        """A page about one row, named like the admin's own: studio:app_model_name."""
        name = f"{self.opts.app_label}_{self.opts.model_name}_{name}"
        return path(f"<uuid:object_id>/{pattern}", self.admin_site.admin_view(view), name=name)

    def action(self, pattern: str, view: Any, name: str) -> URLPattern:
        """A button's route. If it is refused, the row's page says why."""

        @require_POST
        def act(request: HttpRequest, object_id: str, **more: Any) -> HttpResponse:
            try:
                return view(request, object_id, **more)
            except Refused as refusal:
                for problem in refusal.problems:
                    messages.error(request, placed(problem))
                return redirect(self.url("change", object_id))

        return self.route(pattern, act, name)

    def url(self, name: str, *args: Any) -> str:
        name = f"{self.admin_site.name}:{self.opts.app_label}_{self.opts.model_name}_{name}"
        return reverse(name, args=args)

    def page(self, request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
        request.current_app = self.admin_site.name
        shared = {**self.admin_site.each_context(request), "opts": self.opts}
        return TemplateResponse(request, template, shared | context)
