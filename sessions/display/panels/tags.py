"""Finds the HTML among a message's Markdown. In a story `<sighs>` and `<time passes>` are text."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from sessions.display.panels.elements import PANEL_TAGS, PLAIN_TAGS

#: With more, a message is all text: the sanitiser's time grows with the square of their depth.
MOST_TAGS = 6_000
#: Characters. A message that could come to more loses its bold, italics and links.
MOST_COPIED = 2_000_000

#: Their content is HTML through and through, so no Markdown is read in it.
_SOLID = {
    *("div", "section", "main", "article", "aside", "header", "footer", "nav", "figure"),
    *("fieldset", "table", "ul", "ol", "dl", "p", "pre", "blockquote", "h1", "h2", "h3", "h4"),
    *("h5", "h6", "summary", "svg"),
}
#: They stand between paragraphs, and may hold Markdown.
_OPEN_BLOCKS = {"details", "center", "hr"}
_PAGE = {"html", "head", "body", "meta", "link", "!doctype"}
_FORMATTING = {
    "a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u",
}  # fmt: skip
_KNOWN = {tag.lower() for tag in PANEL_TAGS} | _PAGE
_FLAGS = {"", "/", "open", "hidden", "checked", "html"}

_PIECE = re.compile(
    r"""`[^`\n<]*+<[^`\n]*+`
      | <(?P<raw>style|script)(?:\s[^<>]*+)?>(?P<source>.*?)(?:</(?P=raw)\s*>|\Z)
      | (?P<comment><!--.*?(?:-->|\Z))
      | <(?P<closes>/?)(?P<name>!?[a-z][a-z0-9]*+)
        (?P<rest>[\s/](?:"[^"]*+"|[^<>"])*+)?>""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_STYLED = re.compile(r"\s(?:style|class|id|align|bgcolor)\s*=", re.IGNORECASE)


@dataclass
class Found:
    sheets: list[str] = field(default_factory=list)
    #: Whether there is anything that the page's own markup has no room for.
    needs_panel: bool = False


def set_html_aside(text: str, stash: Callable[[str], str], found: Found) -> str:
    """The text for Markdown to read, with what `stash` returns in the place of its HTML."""
    pieces = list(_PIECE.finditer(text)) if 0 < text.count("<") <= MOST_TAGS else []
    if not any(_is_html(piece) or _is_for_no_reader(piece) for piece in pieces):
        return text
    dropped = _PAGE | _FORMATTING if _could_multiply(text, pieces) else _PAGE
    done: list[str] = []
    #: The solid element that is open, how deep in its own kind, and where it began in `done`.
    solid, depth, start, position = "", 0, 0, 0
    for piece in pieces:
        done.append(text[position : piece.start()])
        position, name = piece.end(), (piece["name"] or "").lower()
        _take_note(piece, name, found)
        if piece["raw"] or piece["comment"] or name in dropped:
            continue
        if solid:
            done.append(piece[0])
            depth += (name == solid) * (-1 if piece["closes"] else 1)
            if not depth:
                solid, done[start:] = "", [_apart(stash("".join(done[start:])))]
        elif not _is_html(piece):
            done.append(piece[0])
        elif name in _SOLID and not piece["closes"]:
            solid, depth, start = name, 1, len(done)
            done.append(piece[0])
        else:
            done.append(_apart(stash(piece[0])) if name in _OPEN_BLOCKS else stash(piece[0]))
    done.append(text[position:])
    if solid:
        done[start:] = [_apart(stash("".join(done[start:])))]
    return "".join(done)


def _could_multiply(text: str, pieces: list[re.Match[str]]) -> bool:
    """A parser copies a formatting tag that is left open into every block that follows it."""
    opening = (
        one for one in pieces if not one["closes"] and str(one["name"]).lower() in _FORMATTING
    )
    return sum(len(one[0]) for one in opening) * (len(pieces) + text.count("\n")) > MOST_COPIED


def _is_html(piece: re.Match[str]) -> bool:
    rest = (piece["rest"] or "").strip().lower()
    return (piece["name"] or "").lower() in _KNOWN and (rest in _FLAGS or "=" in rest)


def _is_for_no_reader(piece: re.Match[str]) -> bool:
    """Cards hide notes for the model in comments."""
    return str(piece["raw"]).lower() == "style" or str(piece["comment"]).endswith("-->")


def _take_note(piece: re.Match[str], name: str, found: Found) -> None:
    if (piece["raw"] or "").lower() == "style":
        found.sheets.append(piece["source"])
        found.needs_panel = True
    elif _is_html(piece) and (name not in PLAIN_TAGS or _STYLED.search(piece[0])):
        found.needs_panel = True


def _apart(block: str) -> str:
    return f"\n\n{block}\n\n"
