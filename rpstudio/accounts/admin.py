"""Staff's pages for accounts, invitations and the site's policy."""

from typing import Any
from urllib.parse import urljoin

from allauth.account.models import EmailAddress
from django.conf import settings
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.forms import ModelForm
from django.http import HttpRequest
from django.template.defaultfilters import filesizeformat
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold import forms as unfold_forms
from unfold.admin import ModelAdmin, TabularInline
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from rpstudio.accounts import storage
from rpstudio.accounts.leaving import close_account
from rpstudio.accounts.models import ApiToken, Invitation, SitePolicy, User
from rpstudio.accounts.one_row import OneRowAdmin

POWERS = ("is_staff", "keeps_limits", "is_superuser", "groups", "user_permissions")
_SELECTS_WHOLE = '<code class="select-all block truncate" style="max-width: 55vw">{}</code>'

admin.site.unregister([Group, EmailAddress])


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin, ModelAdmin):
    pass


class AddressInline(TabularInline):
    model = EmailAddress
    fields = ["email", "verified"]
    readonly_fields = ["email"]
    max_num = 0


class TokenInline(TabularInline):
    model = ApiToken
    fields = readonly_fields = ["name", "created_at", "last_used_on"]
    max_num = 0


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin, ModelAdmin):
    form = unfold_forms.UserChangeForm
    add_form = unfold_forms.UserCreationForm
    change_password_form = unfold_forms.AdminPasswordChangeForm
    add_fieldsets = [(None, {"fields": ["username", "email", "password1", "password2"]})]
    fieldsets = [
        (None, {"fields": ["username", "email", "password", "is_active"]}),
        (_("Storage"), {"fields": ["storage_mb", "storage_used"]}),
        (_("Powers"), {"fields": POWERS[:-1]}),
        (_("Advanced"), {"fields": POWERS[-1:], "classes": ["collapse"]}),
        (_("History"), {"fields": ["date_joined", "invited_by", "last_login", "age_confirmed_at"]}),
    ]
    inlines = [AddressInline, TokenInline]
    list_display = ["username", "email", "is_active", "is_staff", "invited_by", "last_login"]
    list_select_related = ["invited_by"]
    search_fields = ["username", "email"]
    ordering = ["-date_joined"]
    filter_horizontal = ["user_permissions"]

    def get_object(self, request: HttpRequest, *args: Any, **kwargs: Any) -> User | None:
        user = super().get_object(request, *args, **kwargs)
        if user and not user.is_staff:
            user.keeps_limits = True  # So that appointing a moderator lifts nothing by the way.
        return user

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if db_field.name == "groups":
            options["widget"] = UnfoldAdminCheckboxSelectMultipleWidget
        return super().formfield_for_manytomany(db_field, request, **options)

    def save_model(self, request: Any, obj: User, form: ModelForm[Any], change: bool) -> None:
        obj.is_staff |= obj.is_superuser  # Or the admin would be shut to an owner.
        super().save_model(request, obj, form, change)

    def save_related(self, request: Any, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if "email" in form.changed_data:  # Or the old address could still reset the password.
            form.instance.emailaddress_set.all().delete()

    @admin.display(description=_("in use"))
    def storage_used(self, user: User) -> str:
        return filesizeformat(storage.used(user))

    def get_inlines(self, request: HttpRequest, obj: User | None) -> list[Any]:
        return self.inlines if obj else []

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        """Only an owner hands out powers, and never changes their own."""
        facts = ["storage_used", "date_joined", "invited_by", "last_login"]
        if obj == request.user:
            return [*facts, "is_active", *POWERS]
        return facts if request.user.is_superuser else [*facts, *POWERS]

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return super().has_change_permission(request, obj) and _outranks(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        allowed = super().has_delete_permission(request, obj) and _outranks(request, obj)
        return allowed and obj != request.user

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        """Names the accounts alone. The usual list would show staff everything that they wrote."""
        forbidden = {str(user) for user in objs if not self.has_delete_permission(request, user)}
        return [*map(str, objs)], {str(self.opts.verbose_name_plural): len(objs)}, forbidden, []

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        close_account(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset:
            close_account(user)


def _outranks(request: HttpRequest, user: User | None) -> bool:
    return user is None or request.user.is_superuser or not (user.is_staff or user.is_superuser)


@admin.register(Invitation)
class InvitationAdmin(ModelAdmin):
    fields = ["note", "places", "expires_at"]
    search_fields = ["note"]
    ordering = ["-pk"]

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        site = settings.PUBLIC_URL or request.build_absolute_uri("/")

        @admin.display(description=_("link to send"))
        def link(invitation: Invitation) -> str:
            if not invitation.is_usable:
                return gettext("It no longer works.")
            address = urljoin(site, invitation.get_absolute_url())
            return format_html(_SELECTS_WHOLE, address)

        return ["note", link, "used", "places", "expires_at"]

    def save_model(self, request: Any, obj: Invitation, form: ModelForm[Any], change: bool) -> None:
        obj.made_by_id = obj.made_by_id or request.user.pk
        super().save_model(request, obj, form, change)


@admin.register(SitePolicy)
class SitePolicyAdmin(OneRowAdmin):
    fieldsets = [
        (_("Accounts"), {"fields": ["sign_up", "members_may_invite", "storage_mb"]}),
        (_("Gallery"), {"fields": ["rules", "allow_mature", "require_review"]}),
    ]
