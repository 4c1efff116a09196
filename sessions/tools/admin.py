from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html_join
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminPasswordWidget

from rpstudio.llm.keys import seal
from sessions.tools.models import ToolServer
from sessions.tools.servers import list_tools


class ToolServerForm(forms.ModelForm[ToolServer]):
    token = forms.CharField(
        label=_("Access token"),
        required=False,
        widget=UnfoldAdminPasswordWidget(attrs={"autocomplete": "new-password"}),
        help_text=_("Leave it empty to keep the saved one. A new address drops that."),
    )

    class Meta:
        help_texts = {"address": _("Of an MCP server that speaks Streamable HTTP.")}


@admin.register(ToolServer)
class ToolServerAdmin(ModelAdmin):
    form = ToolServerForm
    fields = [
        *("name", "address", "token", "enabled"),
        *("for_everyone", "groups", "personas"),
        *("offered", "problem"),
    ]
    readonly_fields = ["offered", "problem"]
    autocomplete_fields = ["groups", "personas"]
    list_display = ["name", "address", "enabled", "for_everyone", "tool_count", "problem"]
    actions = ["ask_again"]

    @admin.display(description=_("Tools"))
    def offered(self, server: ToolServer) -> str:
        rows = ((tool["name"], tool["description"]) for tool in server.tools)
        return format_html_join("", "<p><b>{}</b> {}</p>", rows) or "–"

    @admin.display(description=_("Tools"))
    def tool_count(self, server: ToolServer) -> int:
        return len(server.tools)

    def save_model(self, request: HttpRequest, obj: ToolServer, form: Any, change: bool) -> None:
        if form.cleaned_data["token"] or "address" in form.changed_data:
            obj.sealed_token = seal(form.cleaned_data["token"])
        if "address" in form.changed_data:
            obj.tools = []
        super().save_model(request, obj, form, change)
        # Once the form's transaction is over, since on SQLite it would hold up the whole site.
        transaction.on_commit(lambda: self._ask(request, obj))

    @admin.action(description=_("Ask for the list of tools again"), permissions=["change"])
    def ask_again(self, request: HttpRequest, servers: QuerySet[ToolServer]) -> None:
        for server in servers:
            self._ask(request, server)

    def _ask(self, request: HttpRequest, server: ToolServer) -> None:
        list_tools(server)
        blanks = {"name": server, "count": len(server.tools), "problem": server.problem}
        if server.problem:
            messages.warning(request, gettext("%(name)s did not answer: %(problem)s") % blanks)
        else:
            messages.success(request, gettext("Tools that %(name)s offers: %(count)s") % blanks)
