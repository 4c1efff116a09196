"""Wraps a panel in a shadow tree, which keeps its CSS in, and a box that clips what it draws."""

from collections.abc import Sequence
from html import escape

from sessions.display.panels.addresses import Pictures
from sessions.display.panels.elements import clean_panel
from sessions.display.panels.styles import clean_sheet

#: The page's own CSS stops at the shadow tree. Any rule of the author's outweighs this layer.
#: `mes_text` and the variables are SillyTavern's names, which panels are written against.
_BASE = """@layer base {
:host { --SmartThemeBodyColor: var(--ink); --SmartThemeEmColor: var(--faint);
  --SmartThemeQuoteColor: var(--accent); --SmartThemeBorderColor: var(--line);
  --SmartThemeBlurTintColor: var(--card) }
*, ::before, ::after { box-sizing: border-box }
.mes_text > :is(div, section, table, details) { font-family: var(--sans); line-height: 1.4 }
.mes_text > :is(p, ul, ol, pre, blockquote) { margin-block: .6em }
.mes_text > p:first-child { margin-top: 0 } .mes_text > p:last-child { margin-bottom: 0 }
.mes_text > p em { color: var(--faint) }
a { color: var(--accent) } img { max-width: 100% } pre { white-space: pre-wrap }
summary, label, button { cursor: pointer }
[data-send] { margin-block: .15rem; padding: .6rem 1rem; border: 1px solid; border-radius: 1.3rem;
  background: var(--card); color: var(--accent); font: 500 .95rem/1.3 var(--sans) }
@media (prefers-reduced-motion: reduce) {
  *, ::before, ::after { animation: none !important; transition: none !important } }
}"""


def framed(html: str, sheets: Sequence[str], pictures: Pictures | None) -> str:
    """For a page of this site, whose policy forbids inline style: `panels.js` applies it.

    The buttons that load remote pictures stand outside, where no author's CSS can disguise them.
    """
    content, hosts = clean_panel(html, pictures, "data-style")
    buttons = "".join(
        f'<button type="button" data-host="{escape(host)}">{escape(host)}</button>'
        for host in hosts
    )
    return (
        f'<rp-panel data-css="{escape(_css(sheets, pictures))}">'
        f'<template><div class="mes_text">{content}</div></template>{buttons}</rp-panel>'
    )


def framed_for_a_file(html: str, sheets: Sequence[str], pictures: Pictures | None) -> str:
    """For a page that is saved, and runs no script."""
    content, _hosts = clean_panel(html, pictures, "style")
    css = _css(sheets, pictures).replace("</", "<\\/")
    return (
        f'<div class="panel"><div><template shadowrootmode="open"><style>{css}</style>'
        f'<div class="mes_text">{content}</div></template></div></div>'
    )


def _css(sheets: Sequence[str], pictures: Pictures | None) -> str:
    # A rule that matches several times in a message brings its sheet each time.
    return _BASE + clean_sheet("\n".join(dict.fromkeys(sheets)), pictures)
