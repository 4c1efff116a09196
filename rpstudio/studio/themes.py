"""Unfold's settings for the two admin sites."""

from typing import Any

from django.templatetags.static import static
from django.urls import reverse_lazy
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

_PAPER = {
    "50": "#faf6ef",
    "100": "#f1eadf",
    "200": "#e3d9ca",
    "300": "#d2c6b6",
    "400": "#b0a394",
    "500": "#6f6357",
    "600": "#564b41",
    "700": "#3b342e",
    "800": "#2e2924",
    "900": "#191614",
    "950": "#110f0d",
}

_SHARED: dict[str, Any] = {
    "COLORS": {"primary": _LAMPLIGHT, "base": _PAPER},
    "SHOW_LANGUAGES": True,
    "SITE_ICON": lambda request: static("site/icon.svg"),
    "SITE_FAVICONS": [{"rel": "icon", "href": lambda request: static("site/icon.svg")}],
    "STYLES": [lambda request: static("studio/studio.css")],
    "SCRIPTS": [lambda request: static("studio/theme.js")],
    "ACCOUNT": {
        "navigation": [
            {"title": _("Change password"), "link": reverse_lazy("account_change_password")}
        ]
    },
}

ADMIN = _SHARED | {"SITE_TITLE": _("RP Studio admin"), "SITE_HEADER": _("RP Studio admin")}
STUDIO = _SHARED | {"SITE_TITLE": _("Studio"), "SITE_HEADER": _("Studio")}
