from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, URLResolver, path, reverse
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from unfold.sites import UnfoldAdminSite

from rpstudio.studio import links
from rpstudio.studio.live import check

#: Parts of every admin site that look at any row at all, or that the account pages replace.
_LEFT_OUT = {"view_on_site", "password_change", "password_change_done"}


class StudioSite(UnfoldAdminSite):
    """The admin for creators. Anyone may enter; each editor shows them their own rows alone."""

    settings_name = "STUDIO"
    index_template = app_index_template = "studio/index.html"

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect_to_login(request.GET.get("next") or reverse("studio:index"))

    def get_urls(self) -> list[URLPattern | URLResolver]:
        kept = [url for url in super().get_urls() if getattr(url, "name", "") not in _LEFT_OUT]
        return [path("check/", self.admin_view(require_POST(check)), name="check"), *kept]

    def shelves(self) -> list[dict[str, Any]]:
        """The editors that have a blurb, and then the pages that other apps have added."""
        editors = [editor for editor in self._registry.values() if getattr(editor, "blurb", "")]
        shelves = []
        for editor in sorted(editors, key=lambda editor: editor.position):
            stem = f"{self.name}:{editor.opts.app_label}_{editor.opts.model_name}"
            label, url = capfirst(editor.opts.verbose_name_plural), reverse(f"{stem}_changelist")
            link = links.Link(label, url, editor.icon, editor.blurb)
            shelves.append({"link": link, "add": reverse(f"{stem}_add"), "editor": editor})
        return [*shelves, *({"link": link} for link in links.PAGES)]

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        return super().each_context(request) | {"shelves": self.shelves}

    def get_sidebar_list(self, request: HttpRequest) -> list[dict[str, Any]]:
        pages = [shelf["link"] for shelf in self.shelves()]
        above = [str(link.url) for link in pages if request.path.startswith(str(link.url))]

        def item(link: links.Link) -> dict[str, Any]:
            shown = {"title": link.label, "link": link.url, "icon": link.icon}
            return {**shown, "active": link.url == max(above, default=""), "has_permission": True}

        back = links.Link(_("Back to the chats"), "/", "forum")
        return [
            {"items": list(map(item, pages))},
            {"items": [item(back)], "separator": True},
        ]


studio = StudioSite(name="studio")
