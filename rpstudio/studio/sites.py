from django.http import HttpRequest
from unfold.sites import UnfoldAdminSite


class StudioSite(UnfoldAdminSite):
    """The admin for creators. Anyone may enter; each editor shows them their own rows alone."""

    settings_name = "STUDIO"

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active


studio = StudioSite(name="studio")
