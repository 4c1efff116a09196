"""The studio's links to importing and exporting."""

from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

from rpstudio.studio.links import PAGES, Link

PAGES.append(
    Link(
        _("Import"),
        reverse_lazy("transfer:import"),
        "upload",
        _("Bring cards, lorebooks, scripts and chats from other programs."),
    )
)
