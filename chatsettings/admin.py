from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest
from django.urls import URLPattern, path, reverse_lazy
from django.utils.text import format_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from chatsettings import syntaxes  # noqa: F401
from chatsettings.core.documents import parse_setting
from chatsettings.core.rulebook import Rulebook
from chatsettings.core.scripts import read_saved
from chatsettings.models import ChatSetting
from chatsettings.studio import tools
from chatsettings.studio.bench import outcomes
from chatsettings.studio.entries import ENTRY_LISTS
from chatsettings.studio.forms import SettingForm
from chatsettings.studio.gallery import RecipePages
from chatsettings.studio.mounting import mount
from rpstudio.studio.links import PAGES, Link
from rpstudio.studio.models import Content
from rpstudio.studio.sites import studio


@admin.register(ChatSetting, site=studio)
class ChatSettingEditor(RecipePages):
    icon = "tune"
    position = 30
    blurb = _("Meters, dice, menus and lore: the mechanics that you mount on a persona or a group.")

    form = SettingForm
    fieldsets = [(None, {"fields": ["name", "host", "document", "rehearsals"]})]
    change_form_template = "chatsettings/editor.html"
    unread_keys = ("rehearsals",)

    def get_urls(self) -> list[URLPattern]:
        views = (tools.check, tools.paste, tools.play, tools.describe)
        names = {view.__name__: self.admin_site.admin_view(view) for view in views}
        own = (path(f"{name}/", view, name=f"setting_{name}") for name, view in names.items())
        return [*own, *super().get_urls()]

    def render_change_form(self, request: HttpRequest, context: Any, **kwargs: Any) -> Any:
        return super().render_change_form(request, context | {"lists": ENTRY_LISTS}, **kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if host := form.cleaned_data["host"]:
            messages.success(request, mount(obj, host))

    def saved(self, request: HttpRequest, row: Any, content: Content) -> None:
        if not (rehearsals := read_saved(content["rehearsals"])):
            return
        book = Rulebook([parse_setting(content["document"])])
        for name, faults in (outcome for outcome in outcomes(rehearsals, book) if outcome.faults):
            wording = gettext("The rehearsal “%(name)s” no longer goes as it did. %(fault)s")
            messages.warning(request, wording % {"name": name, "fault": faults[0]})


PAGES += [
    Link(
        _("Recipes"),
        reverse_lazy("studio:recipes"),
        "extension",
        _("Ready mechanics. Pick one, fill in the blanks and mount it."),
    ),
    Link(
        _("Describe it"),
        format_lazy("{}#describe", reverse_lazy("studio:chatsettings_chatsetting_add")),
        "auto_awesome",
        _("Say what should happen, and the model drafts the chat setting."),
    ),
]
