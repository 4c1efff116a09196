"""A message's Markdown as safe HTML."""

import re
import threading
from collections.abc import Callable, Sequence
from html import escape, unescape
from uuid import UUID

import nh3
from django.urls import reverse
from markdown import Markdown
from markdown.inlinepatterns import SimpleTagInlineProcessor
from markdown.preprocessors import Preprocessor

from chatsettings.core.options import replace_options
from sessions.display.panels.addresses import Pictures
from sessions.display.panels.elements import clean_plain
from sessions.display.panels.frames import framed
from sessions.display.panels.tags import Found, set_html_aside

#: Markdown's time grows with a text's links and fences times its length. Past this product,
#: which is about 100 ms, a message is shown as plain text.
MARKUP_BUDGET = 3_000_000

_LIST_AFTER_TEXT = re.compile(r"^(?![ \t]|[*+-] |\d+\. )(.+\n)(?=[*+-] |1\. )", re.MULTILINE)

#: One line that begins no block and holds no mark. Most short messages are, and need no parser.
_BARE_LINE = re.compile(r"(?![ \d#+=-])(?: *+[^\s\x00-\x1f*_`~\[\]<>&\\\ufeff])++")

Frame = Callable[[str, Sequence[str], Pictures | None], str]


def to_html(text: str, persona_id: UUID | None = None, *, has_html: bool = False) -> str:
    """It may show that persona's pictures by name. Without `has_html`, every tag is text."""

    def picture(name: str) -> str:
        return reverse("transfer:picture", args=[persona_id, name])

    return render(text, picture if persona_id else None, framed, has_html=has_html)


def may_have_html(written: str, *, by_person: bool) -> bool:
    """A person's own tags stay text. Those that a rule adds to their plain words do not."""
    return not by_person or "<" not in written


def to_plain_text(text: str) -> str:
    html = render(text, None, lambda html, sheets, pictures: html, has_html=True)
    return unescape(nh3.clean(html, tags=set())).strip()


def render(text: str, pictures: Pictures | None, frame: Frame, *, has_html: bool) -> str:
    if _BARE_LINE.fullmatch(text):
        return f"<p>{text}</p>"
    costly_marks = text.count("](") + text.count("```") + text.count("~~~")
    if costly_marks * len(text) > MARKUP_BUDGET:
        return "<p>{}</p>".format(escape(text).replace("\n", "<br>"))
    found = _per_thread.habits.found = Found() if has_html else None
    html = _per_thread.markdown.reset().convert(text)
    if found and found.needs_panel:
        return frame(html, found.sheets, pictures)
    return clean_plain(html, pictures)


class _ChatHabits(Preprocessor):
    """Option links, HTML, and lists that start with no blank line above them."""

    #: Where to note the HTML of the text at hand, if it may have any.
    found: Found | None = None

    def run(self, lines: list[str]) -> list[str]:
        text = replace_options("\n".join(lines), self._button)
        if self.found:
            text = set_html_aside(text, self.md.htmlStash.store, self.found)
        return _LIST_AFTER_TEXT.sub("\\1\n", text).split("\n")

    def _button(self, label: str, sends: str) -> str:
        markup = f'<button data-send="{escape(sends)}">{escape(label)}</button>'
        return self.md.htmlStash.store(markup)


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.markdown = markdown = Markdown(
            extensions=["fenced_code", "nl2br", "sane_lists", "tables"]
        )
        self.habits = _ChatHabits(markdown)
        # In a story `<sighs>`, `[Mood]: calm` and an indented line are all just text.
        markdown.preprocessors.deregister("html_block")
        markdown.inlinePatterns.deregister("html")
        markdown.parser.blockprocessors.deregister("reference")
        markdown.parser.blockprocessors.deregister("code")
        markdown.preprocessors.register(self.habits, "chat_habits", 20)
        markdown.inlinePatterns.register(SimpleTagInlineProcessor("(~~)(.+?)~~", "s"), "strike", 65)


_per_thread = _PerThread()
