"""The studio's links to importing and exporting."""

from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _

from characters.models import Persona, Preset
from chatsettings.models import ChatSetting
from rpstudio.studio.links import PAGES, Link, exports

PAGES.append(
    Link(
        _("Import"),
        reverse_lazy("transfer:import"),
        "upload",
        _("Bring cards, lorebooks, scripts and chats from other programs."),
    )
)


@exports(Persona)
def as_cards(persona: Persona) -> list[Link]:
    return [
        Link(_("Export as a PNG card"), reverse("transfer:persona-png", args=[persona.pk])),
        Link(_("Export as a CHARX card"), reverse("transfer:persona-charx", args=[persona.pk])),
    ]


@exports(Preset)
def as_markdown(preset: Preset) -> list[Link]:
    return [Link(_("Export as Markdown"), reverse("transfer:preset", args=[preset.pk]))]


@exports(ChatSetting)
def as_json(setting: ChatSetting) -> list[Link]:
    return [Link(_("Export as JSON"), reverse("transfer:setting", args=[setting.pk]))]
