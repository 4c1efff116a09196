from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Count, ManyToManyField, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.decorators import method_decorator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_post_parameters
from unfold.admin import ModelAdmin, TabularInline
from unfold.decorators import action
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldAdminPasswordWidget

from rpstudio.accounts.models import User
from rpstudio.accounts.one_row import OneRowAdmin
from rpstudio.llm.catalogue import target_of
from rpstudio.llm.core.dialects import DIALECTS
from rpstudio.llm.forms import AddressField, KeyField
from rpstudio.llm.models import Call, ChatModel, Member, ModelGroup, Policy, Provider
from rpstudio.llm.probing import check
from rpstudio.llm.templatetags.metering import failure_words, money

_AUDIENCE = (_("Who may use it"), {"fields": ["is_default", "is_restricted", "allowed_groups"]})


class ProviderForm(forms.ModelForm[Provider]):
    key = KeyField(
        widget=UnfoldAdminPasswordWidget({"autocomplete": "new-password"}),
        help_text=_(
            "Stored encrypted and never shown again. Leave it empty to keep the saved one."
        ),
    )

    class Meta:
        model = Provider
        fields = ["name", "kind", "address", "key", "concurrency", "patience"]
        field_classes = {"address": AddressField}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if address := self.fields.get("address"):
            address.required = False
            address.help_text = _("Leave it empty for the provider's usual one.")

    def clean_address(self) -> str:
        usual = DIALECTS.get(self.cleaned_data.get("kind", ""), DIALECTS["other"]).address
        if address := self.cleaned_data["address"] or usual:
            return address
        raise forms.ValidationError(self.fields["address"].error_messages["required"])

    def clean_key(self) -> str:
        key = self.cleaned_data["key"]
        # Otherwise whoever may edit this row could have the key sent to a server of their own.
        moved = self.cleaned_data.get("address") != self.instance.address
        if not key and self.instance.sealed_key and moved:
            raise forms.ValidationError(gettext("Enter the key again when the address changes."))
        if key:
            self.instance.key = key
        return key


class ChatModelInline(TabularInline):
    model = ChatModel
    fields = ["name", "model_id", "context_window", "is_default"]
    show_change_link = True

    def get_extra(self, request: HttpRequest, obj: Any = None, **options: Any) -> int:
        return 0 if obj else 1


@admin.register(Provider)
class ProviderAdmin(ModelAdmin):
    form = ProviderForm
    inlines = [ChatModelInline]
    list_display = ["name", "address", "has_key", "model_count", "concurrency"]
    actions_list = ["guided_setup"]

    @method_decorator(sensitive_post_parameters("key"))
    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().changeform_view(request, *args, **kwargs)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Provider]:
        return super().get_queryset(request).annotate(model_count=Count("chat_models"))

    def get_fields(self, request: HttpRequest, obj: Provider | None = None) -> list[str]:
        # To somebody who may only look, the admin would show the attribute of that name.
        may_edit = obj is None or self.has_change_permission(request, obj)
        return [name for name in ProviderForm.Meta.fields if may_edit or name != "key"]

    @admin.display(description=_("has a key"), boolean=True)
    def has_key(self, provider: Provider) -> bool:
        return bool(provider.key)

    @admin.display(description=_("models"))
    def model_count(self, provider: Any) -> int:
        return provider.model_count

    @action(description=_("Connect a model"))
    def guided_setup(self, request: HttpRequest) -> HttpResponse:
        return redirect("llm:setup")


class OfferAdmin(ModelAdmin):
    formfield_overrides = {ManyToManyField: {"widget": UnfoldAdminCheckboxSelectMultipleWidget}}


@admin.register(ChatModel)
class ChatModelAdmin(OfferAdmin):
    list_display = [
        "name",
        "provider",
        "is_default",
        "context_window",
        "input_price",
        "output_price",
    ]
    list_select_related = ["provider"]
    search_fields = ["name", "model_id"]
    actions = ["test_connection"]
    fieldsets = [
        (None, {"fields": ["name", "provider", "model_id"]}),
        _AUDIENCE,
        (
            _("What it can do"),
            {"fields": [("context_window", "max_output"), ("accepts_images", "supports_tools")]},
        ),
        (
            _("Prices"),
            {
                "description": _("For a million tokens. Without prices, quotas count its tokens."),
                "fields": [("input_price", "output_price"), ("cached_price", "cache_write_price")],
            },
        ),
        (_("Advanced"), {"classes": ["collapse"], "fields": ["extra_body"]}),
    ]

    @admin.action(description=_("Test the connection"), permissions=["change"])
    def test_connection(self, request: HttpRequest, models: QuerySet[ChatModel]) -> None:
        assert isinstance(request.user, User)
        for model in models:
            verdict = check(target_of(model), request.user)
            if verdict.works:
                messages.success(request, verdict.message)
            else:
                messages.error(request, f"{model}: {verdict.message} {verdict.detail}")


class MemberInline(TabularInline):
    model = Member
    fields = ["model", "position"]
    ordering_field = "position"
    hide_ordering_field = True
    min_num = 1
    extra = 1

    def get_formset(self, request: HttpRequest, obj: Any = None, **options: Any) -> Any:
        return super().get_formset(request, obj, validate_min=True, **options)


@admin.register(ModelGroup)
class ModelGroupAdmin(OfferAdmin):
    list_display = ["name", "strategy", "is_default"]
    fieldsets = [(None, {"fields": ["name", "strategy"]}), _AUDIENCE]
    inlines = [MemberInline]


@admin.register(Policy)
class PolicyAdmin(OneRowAdmin):
    fieldsets = [
        (
            _("Daily quotas"),
            {
                "description": _(
                    "Models with prices draw on money, and the others on tokens. A reply starts "
                    "only if what is left covers its prompt and the model's longest reply."
                ),
                "fields": [
                    ("person_money", "site_money"),
                    ("person_tokens", "site_tokens"),
                    "currency",
                ],
            },
        ),
        (_("People's own keys"), {"fields": ["allow_personal_models", "private_hosts"]}),
        (_("With no provider"), {"fields": ["local_model"]}),
    ]


@admin.register(Call)
class CallAdmin(ModelAdmin):
    list_display = [
        *("at", "payer", "purpose", "model", "prompt_tokens", "cached_tokens"),
        *("completion_tokens", "price", "first_word_ms", "failure"),
    ]
    list_filter = ["purpose", "source", "proactive", "error"]
    list_select_related = ["payer"]
    search_fields = ["payer__username", "model"]
    exclude = ["cost"]
    readonly_fields = ["price"]
    ordering = ["-at"]
    show_full_result_count = False
    actions_list = ["dashboard"]

    @action(description=_("Dashboard"))
    def dashboard(self, request: HttpRequest) -> HttpResponse:
        return redirect("llm:dashboard")

    @admin.display(description=_("cost"), ordering="cost")
    def price(self, call: Call) -> str:
        return money(call.cost, "")

    @admin.display(description=_("error"), ordering="error")
    def failure(self, call: Call) -> str:
        return call.error and failure_words(call.error)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
