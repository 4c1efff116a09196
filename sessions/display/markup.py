"""A message's Markdown as safe HTML."""

import re
import threading
from html import escape, unescape
from xml.etree.ElementTree import Element

import nh3
from markdown import Markdown
from markdown.inlinepatterns import SimpleTagInlineProcessor
from markdown.preprocessors import Preprocessor
from markdown.treeprocessors import Treeprocessor

from sessions.display.options import replace_options

#: Markdown's time grows with a text's links and fences times its length. Past this product,
#: which is about 100 ms, a message is shown as plain text.
MARKUP_BUDGET = 3_000_000

_LIST_AFTER_TEXT = re.compile(r"^(?![ \t]|[*+-] |\d+\. )(.+\n)(?=[*+-] |1\. )", re.MULTILINE)

_cleaner = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | {"button"},
    attributes={"a": {"href", "title"}, "button": {"data-send", "data-picture"}, "ol": {"start"}},
    set_tag_attribute_values={"a": {"target": "_blank"}, "button": {"type": "button"}},
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
)


def to_html(text: str) -> str:
    costly_marks = text.count("](") + text.count("```") + text.count("~~~")
    if costly_marks * len(text) > MARKUP_BUDGET:
        return "<p>{}</p>".format(escape(text).replace("\n", "<br>"))
    return _cleaner.clean(_per_thread.markdown.reset().convert(text))


def to_plain_text(text: str) -> str:
    return unescape(nh3.clean(to_html(text), tags=set())).strip()


class _ChatHabits(Preprocessor):
    """Option links, and lists that start with no blank line above them."""

    def run(self, lines: list[str]) -> list[str]:
        text = replace_options("\n".join(lines), self._button)
        return _LIST_AFTER_TEXT.sub("\\1\n", text).split("\n")

    def _button(self, label: str, sends: str) -> str:
        markup = f'<button data-send="{escape(sends)}">{escape(label)}</button>'
        return self.md.htmlStash.store(markup)


class _PicturesOnRequest(Treeprocessor):
    """A picture's address can carry chat text away, so none loads until it is clicked."""

    def run(self, root: Element) -> None:
        for picture in list(root.iter("img")):
            address = picture.get("src", "")
            picture.text = picture.get("alt") or address
            remote = address.startswith("https://")
            picture.tag = "button" if remote else "span"
            picture.attrib = {"data-picture": address} if remote else {}


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.markdown = markdown = Markdown(
            extensions=["fenced_code", "nl2br", "sane_lists", "tables"]
        )
        # In a story `<sighs>`, `[Mood]: calm` and an indented line are all just text.
        markdown.preprocessors.deregister("html_block")
        markdown.inlinePatterns.deregister("html")
        markdown.parser.blockprocessors.deregister("reference")
        markdown.parser.blockprocessors.deregister("code")
        markdown.preprocessors.register(_ChatHabits(markdown), "chat_habits", 20)
        markdown.inlinePatterns.register(SimpleTagInlineProcessor("(~~)(.+?)~~", "s"), "strike", 65)
        markdown.treeprocessors.register(_PicturesOnRequest(markdown), "pictures", 15)


_per_thread = _PerThread()
