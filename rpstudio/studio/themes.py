"""Unfold's settings for the two admin sites."""

from typing import Any

from django.utils.translation import gettext_lazy as _

_LAMPLIGHT = {
    "50": "#fdf4ef",
    "100": "#fae5d9",
    "200": "#f4c8b2",
    "300": "#eda382",
    "400": "#e57a52",
    "500": "#d45a30",
    "600": "#b0431f",
    "700": "#93361b",
    "800": "#772e1b",
    "900": "#61281a",
    "950": "#34120b",
}

_SHARED: dict[str, Any] = {"COLORS": {"primary": _LAMPLIGHT}, "SHOW_LANGUAGES": True}

ADMIN = _SHARED | {"SITE_TITLE": _("RP Studio admin"), "SITE_HEADER": _("RP Studio admin")}
STUDIO = _SHARED | {"SITE_TITLE": _("Studio"), "SITE_HEADER": _("Studio")}
