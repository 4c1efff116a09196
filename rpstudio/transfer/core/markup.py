"""The HTML in a card's greetings and a script's replacements."""

import re

from rpstudio.problems import gettext_noop as _
from rpstudio.transfer.core.notes import Notes

FENCED = re.compile(r"```(\w*+)[ \t]*+\n(.*?)(?:```|\Z)", re.DOTALL)
A_PAGE = re.compile(r"<(?:body|style)[\s>]", re.IGNORECASE)
SCRIPT = re.compile(r"<script[\s>]|\son(?:click|load|error|change|mouse[a-z]+)=", re.IGNORECASE)
SCRIPT_BLOCK = re.compile(r"<script[\s>].*?(?:</script\s*>|\Z)", re.DOTALL | re.IGNORECASE)
REMOTE = re.compile(
    r"""(?:src=|url\(|@import |<link [^<>]{0,200}href=)["']?https?:""", re.IGNORECASE
)


def shown_as_panel(text: str, title: str, notes: Notes) -> str:
    """A whole page in a code fence is meant to be shown, as SillyTavern's add-ons show it."""
    if SCRIPT.search(text):
        wording = _("JavaScript never runs here. Only the HTML and CSS show: %(names)s.")
        notes.left_out("javascript", wording, title)
        text = SCRIPT_BLOCK.sub("", text)
    if REMOTE.search(text):
        wording = _(
            "Pictures from other sites load on a click, and their fonts, backgrounds and styles "
            "not at all: %(names)s."
        )
        notes.approximated("remote", wording, title)
    return FENCED.sub(_unfenced, text)


def _unfenced(fenced: re.Match[str]) -> str:
    language, code = fenced.groups()
    return code if language.lower() in ("", "html", "text") and A_PAGE.search(code) else fenced[0]
