"""CSS that loads nothing from elsewhere. It is rewritten token by token, as a browser reads it."""

from collections.abc import Iterator, Sequence
from typing import Any

import tinycss2
from tinycss2 import ast
from tinycss2.serializer import serialize_string_value

from sessions.display.panels.addresses import Pictures, harmless

#: A message's CSS past this length is left out. Reading it takes about a second a megabyte.
MOST_CHARACTERS = 300_000
MOST_NESTING = 20

#: These take a plain string for an address, which a variable could bring from anywhere.
_LOADING_FUNCTIONS = {"image", "image-set", "-webkit-image-set", "src"}
_GROUPING_RULES = {"media", "supports", "container", "layer", "scope", "starting-style"}
_OTHER_RULES = {"keyframes", "-webkit-keyframes", "counter-style"}
_BLOCKS = {"() block": "()", "[] block": "[]", "{} block": "{}"}


def clean_sheet(css: str, pictures: Pictures | None) -> str:
    return "".join(_rules(css if len(css) <= MOST_CHARACTERS else "", pictures, 0))


def clean_declarations(css: str, pictures: Pictures | None) -> str:
    """For a `style` attribute, or one that SVG reads as a CSS value."""
    # Whatever loads is a function or an at-rule, and neither bracket nor sign can be escaped.
    if "(" not in css and "@" not in css:
        return css
    return _values(tinycss2.parse_component_value_list(css, skip_comments=True), pictures, 0)


def _rules(source: Any, pictures: Pictures | None, depth: int) -> Iterator[str]:
    rules = tinycss2.parse_stylesheet(source, skip_comments=True, skip_whitespace=True)
    for rule in rules if depth < MOST_NESTING else ():
        if rule.type == "error" or rule.content is None:
            continue
        head = _values(list(_for_the_panel(rule.prelude)), pictures, depth)
        keyword = rule.lower_at_keyword if rule.type == "at-rule" else None
        if keyword in _GROUPING_RULES:
            yield f"@{keyword} {head}{{{''.join(_rules(rule.content, pictures, depth + 1))}}}"
        elif keyword is None or keyword in _OTHER_RULES:
            opening = f"@{keyword} {head}" if keyword else head
            yield f"{opening}{{{_values(rule.content, pictures, depth)}}}"


def _for_the_panel(selector: Sequence[Any]) -> Iterator[Any]:
    """What an author wrote for a whole page applies to the panel."""
    for before, token in zip([None, *selector], selector, strict=False):
        name = token.lower_value if token.type == "ident" else ""
        if name == "root" and before == ":":
            yield ast.IdentToken(0, 0, "host")
        elif name in ("html", "body") and before not in (".", ":"):
            yield from tinycss2.parse_component_value_list(
                ":host" if name == "html" else ".mes_text"
            )
        else:
            yield token


def _values(tokens: Sequence[Any], pictures: Pictures | None, depth: int) -> str:
    return tinycss2.serialize(_cleaned(tokens, pictures, depth))


def _cleaned(tokens: Sequence[Any], pictures: Pictures | None, depth: int) -> list[Any]:
    return [_token(token, pictures, depth) for token in tokens] if depth < MOST_NESTING else []


def _token(token: Any, pictures: Pictures | None, depth: int) -> Any:
    name = token.lower_name if token.type == "function" else ""
    if token.type == "url":
        return _address(token.value, pictures)
    if name == "url":
        texts = (one.value for one in token.arguments if one.type == "string")
        return _address(next(texts, ""), pictures)
    is_foreign_rule = token.type == "at-keyword" and token.lower_value not in _GROUPING_RULES
    if name in _LOADING_FUNCTIONS or is_foreign_rule or token.type == "error":
        return _address("", None)
    if name:
        token.arguments = _cleaned(token.arguments, pictures, depth + 1)
    elif token.type in _BLOCKS:
        token.content = _cleaned(token.content, pictures, depth + 1)
    return token


def _address(address: str, pictures: Pictures | None) -> Any:
    # One that starts with # is a part of the panel's own SVG.
    if not (address := address if address.startswith("#") else harmless(address, pictures)):
        return ast.IdentToken(0, 0, "none")
    quoted = f'"{serialize_string_value(address)}"'
    return ast.FunctionBlock(0, 0, "url", [ast.StringToken(0, 0, address, quoted)])
