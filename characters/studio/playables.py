"""The editors of what people chat with: personas and groups."""

from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import URLPattern, path, reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from characters.models import ChatGroup, Persona
from characters.models.attachments import ATTACHMENTS
from characters.studio import memory_blocks, pictures, source
from characters.studio.forms import GroupForm, PersonaForm, with_pickers
from characters.studio.presets import day_link
from characters.studio.prompts import preset_problems, readable_book
from characters.studio.standing import standing_of
from characters.studio.trials import drafted_parts, with_drafts
from chatsettings.core.linter import lint_for_private_chats
from chatsettings.studio.mounting import HOSTS
from rpstudio.studio.editors import CreationEditor, warn_of
from rpstudio.studio.links import Link
from rpstudio.studio.models import Content, Visibility
from rpstudio.studio.owned import creator
from rpstudio.studio.sites import studio


class PlayableEditor(source.SourceTab, CreationEditor):
    change_form_template = "characters/studio/playable.html"
    sharing_fields = ("visibility", "allow_reuse", "rating", "tagline", "tags", "about")
    unread_keys = ("from_preset",)
    #: The lists that the first tab has a place for. The others go under "Abilities".
    first_tab_lists: tuple[str, ...] = ()

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form = with_pickers(self.form, self.model)
        kwargs["form"] = type(form.__name__, (source.WithSource, form), {})
        return super().get_form(request, *args, **kwargs)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        first, *others, sharing = super().get_fieldsets(request, obj)
        lists = [key for key in ATTACHMENTS[self.model] if key not in self.first_tab_lists]
        return [
            first,
            (_("Abilities"), {"fields": [*sorted(lists, key="settings".__ne__), "model"]}),
            *others,
            (_("Behaviour"), {"fields": ["scene"]}),
            sharing,
            (_("Source"), {"fields": ["json", "json_is_newer", "extras"]}),
        ]

    def render_change_form(self, request: HttpRequest, context: Any, **kwargs: Any) -> Any:
        if row := kwargs.get("obj"):
            stored = self.model.objects.get(pk=row.pk)
            context["drafted_parts"] = [*drafted_parts(stored)]
            if stored.visibility != Visibility.PRIVATE:
                context["link"] = request.build_absolute_uri(stored.get_absolute_url())
        return super().render_change_form(request, context, **kwargs)

    def notes_on_listing(self, stored: Any) -> list[str]:
        return standing_of(self.model.objects.get(pk=stored.pk))

    def tools(self, row: Any) -> list[Link]:
        page = [] if row.is_silenced else [Link(_("Its page"), row.get_absolute_url(), "badge")]
        return [*page, *super().tools(row)]

    def saved(self, request: HttpRequest, row: Any, content: Content) -> None:
        warn_of(request, readable_book(creator(request), content["settings"]).warnings)

    def duplicated(self, request: HttpRequest, original: Any, copy: Any) -> None:
        lists = ATTACHMENTS[self.model].values()
        if any(len(each.ids(copy)) < len(each.ids(original)) for each in lists):
            wording = gettext("Some of its parts are not shared for reuse, so the copy lacks them.")
            messages.warning(request, wording)

    def after_saving(self, request: HttpRequest, row: Any) -> HttpResponse:
        stored = self.model.objects.get(pk=row.pk) if "_try" in request.POST else None
        if stored is None or stored.is_silenced:
            return super().after_saving(request, row)
        subject = with_drafts(stored)
        start = reverse(f"sessions:start-{self.opts.model_name}", args=[subject.pk])
        return HttpResponseRedirect(start, preserve_request=True)


@admin.register(Persona, site=studio)
class PersonaEditor(PlayableEditor):
    icon, position = "face", 10
    blurb = _("Someone to talk to: a name, a face and a personality.")
    form = PersonaForm
    fieldsets = [
        (_("Character"), {"fields": [("name", "picture"), "source", "greetings", "from_preset"]}),
        (_("Stickers"), {"fields": ["pictures"]}),
        (_("Memory blocks"), {"fields": ["memory_blocks"]}),
    ]

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("pictures/", guarded(pictures.preview, cacheable=True), name="picture"),
            path("pictures/new/", guarded(require_POST(pictures.upload)), name="upload-picture"),
            path("blocks/", guarded(require_POST(memory_blocks.read_files)), name="read-blocks"),
            *super().get_urls(),
        ]

    def tools(self, row: Any) -> list[Link]:
        return [day_link(row), *super().tools(row)]

    def saved(self, request: HttpRequest, row: Any, content: Content) -> None:
        super().saved(request, row, content)
        book = readable_book(creator(request), content["settings"])
        warn_of(request, preset_problems(content["source"], book.fields))
        for setting in book.settings:
            warn_of(request, lint_for_private_chats(setting))


@admin.register(ChatGroup, site=studio)
class GroupEditor(PlayableEditor):
    icon, position = "groups", 20
    blurb = _("Several personas in one scene, who talk to you and to each other.")
    form = GroupForm
    first_tab_lists = ("cast",)
    fieldsets = [
        (
            _("Group"),
            {
                "fields": [
                    ("name", "picture"), "cast", "opening", "prompt", "speaker_mode",
                    "director_prompt", "director_edits_state",
                ]
            },
        ),
    ]  # fmt: skip


HOSTS[Persona] = HOSTS[ChatGroup] = "settings"
