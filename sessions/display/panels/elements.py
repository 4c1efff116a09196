"""The HTML that a message may hold: none that runs, submits or loads from another site."""

import re
from collections.abc import Callable
from html import escape, unescape

import nh3

from sessions.display.panels.addresses import Pictures, harmless, remote_host
from sessions.display.panels.styles import clean_declarations

PLAIN_TAGS = nh3.ALLOWED_TAGS - {"area", "map"} | {"button", "tfoot"}
_SVG_TAGS = {
    "svg", "g", "defs", "path", "circle", "ellipse", "rect", "line", "polyline", "polygon", "text",
    "tspan", "linearGradient", "radialGradient", "stop", "clipPath",
}  # fmt: skip
PANEL_TAGS = PLAIN_TAGS | _SVG_TAGS | {
    "section", "main", "font", "big", "label", "input", "progress", "meter", "fieldset", "legend",
}  # fmt: skip

#: Attributes whose value is CSS.
_STYLING = {"style", "fill", "stroke", "clip-path"}
_SVG_ATTRIBUTES = {
    *("viewBox", "preserveAspectRatio", "d", "points", "transform", "opacity", "offset", "x"),
    *("y", "x1", "y1", "x2", "y2", "cx", "cy", "r", "rx", "ry", "dx", "dy", "fill-opacity"),
    *("fill-rule", "stop-color", "stop-opacity", "gradientUnits", "stroke-width"),
    *("stroke-linecap", "stroke-linejoin", "stroke-dasharray", "stroke-dashoffset"),
    *("stroke-opacity", "pathLength", "text-anchor", "dominant-baseline", "font-size"),
    "font-weight",
    *_STYLING,
}
_PLAIN_ATTRIBUTES = {
    "a": {"href", "title"},
    "button": {"data-send"},
    "details": {"open"},
    "img": {"src", "alt", "title", "width", "height"},
    "ol": {"start"},
    **dict.fromkeys(("td", "th"), frozenset({"colspan", "rowspan"})),
}
_PANEL_ATTRIBUTES = {
    **_PLAIN_ATTRIBUTES,
    **dict.fromkeys(_SVG_TAGS, _SVG_ATTRIBUTES),
    **dict.fromkeys(("meter", "progress"), frozenset({"value", "min", "max", "low", "high"})),
    "*": {
        *("class", "id", "style", "title", "lang", "dir", "role", "aria-label", "aria-hidden"),
        *("hidden", "tabindex", "align", "valign", "width", "height", "bgcolor", "border"),
        *("cellpadding", "cellspacing"),
    },
    "font": {"color", "size", "face"},
    "input": {"type", "name", "checked", "disabled"},
    "label": {"for"},
}
#: What the page's own script acts on, so that no author may write it.
_OURS = ("data-style", "data-remote", "data-host")

#: The sanitiser writes every tag in just this form.
_TAG = re.compile(r'<(\w+)((?: [^\s=]+="[^"]*")*)>')
_ATTRIBUTE = re.compile(r' ([^\s=]+)="([^"]*)"')
Attributes = dict[str, str]


def _attribute(tag: str, name: str, value: str) -> str | None:
    if name == "href":
        return value if re.match(r"(?i)https?://|mailto:", value) else None
    if name == "tabindex":
        return "0"
    # A name of any other form would keep its tag from being matched, and so from being rewritten.
    return value if name not in _OURS and re.fullmatch(r"[A-Za-z0-9_-]+", name) else None


def _cleaner(tags: set[str], attributes: dict[str, set[str]], prefixes: set[str]) -> nh3.Cleaner:
    return nh3.Cleaner(
        tags=tags,
        clean_content_tags={"script", "style", "title", "template", "iframe", "textarea"},
        attributes={"*": set(), **{tag: set(names) for tag, names in attributes.items()}},
        attribute_filter=_attribute,
        generic_attribute_prefixes=prefixes,
        set_tag_attribute_values={"a": {"target": "_blank"}, "button": {"type": "button"}},
        url_schemes={"http", "https", "mailto", "data"},
    )


_plain = _cleaner(PLAIN_TAGS, _PLAIN_ATTRIBUTES, set())  # type: ignore[arg-type]
_panel = _cleaner(PANEL_TAGS, _PANEL_ATTRIBUTES, {"data-"})  # type: ignore[arg-type]


def clean_plain(html: str, pictures: Pictures | None) -> str:
    """For the page itself. A remote picture, whose address can carry text away, is a button."""

    def rewrite(tag: str, attributes: Attributes) -> str:
        if tag != "img" or _is_at_hand(attributes, pictures):
            return _written(tag, attributes)
        address = attributes.get("src", "")
        label = escape(attributes.get("alt") or address)
        if remote_host(address):
            return (
                _written("button", {"data-picture": address, "type": "button"})
                + f"{label}</button>"
            )
        return f"<span>{label}</span>"

    html = _plain.clean(html)
    return _rewritten(html, rewrite) if "<img" in html else html


def clean_panel(html: str, pictures: Pictures | None, style_as: str) -> tuple[str, list[str]]:
    """For a shadow tree, with the hosts of the pictures that wait to be asked for."""
    hosts: dict[str, None] = {}

    def rewrite(tag: str, attributes: Attributes) -> str:
        if tag == "input" and attributes.get("type", "").lower() not in ("checkbox", "radio"):
            return ""
        for name in _STYLING & attributes.keys():
            cleaned = clean_declarations(attributes.pop(name), pictures)
            attributes[style_as if name == "style" else name] = cleaned
        if tag == "img" and not _is_at_hand(attributes, pictures):
            address = attributes.pop("src", "")
            if host := remote_host(address):
                hosts[host] = None
                attributes |= {"data-remote": address, "data-host": host}
        return _written(tag, attributes)

    return _rewritten(_panel.clean(html), rewrite), list(hosts)


def _is_at_hand(image: Attributes, pictures: Pictures | None) -> bool:
    """If it is, it gets its real address."""
    if address := harmless(image.get("src", ""), pictures):
        image.setdefault("alt", "" if address == image["src"] else image["src"])
        image["src"] = address
    return bool(address)


def _rewritten(html: str, rewrite: Callable[[str, Attributes], str]) -> str:
    def tag(found: re.Match[str]) -> str:
        return rewrite(found[1], {k: unescape(v) for k, v in _ATTRIBUTE.findall(found[2])})

    return _TAG.sub(tag, html)


def _written(tag: str, attributes: Attributes) -> str:
    return "<{}{}>".format(tag, "".join(f' {k}="{escape(v)}"' for k, v in attributes.items()))
