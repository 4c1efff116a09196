"""Reads typed values from frontmatter, noting every problem with its line in the file."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from typing import Literal, Self, TypeVar

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from characters.core.frontmatter.document import Document
from rpstudio.problems import Problem
from rpstudio.problems import gettext_noop as _

T = TypeVar("T")

COMMAS = re.compile("[,，、]")
_MOST_ITEMS = 200


class Fields:
    """One mapping. A value that is missing, null or faulty reads as None or as empty."""

    def __init__(self, document: Document, node: MappingNode, problems: list[Problem]) -> None:
        self.document, self.problems, self._node = document, problems, node
        self._entries: dict[str, tuple[Node, Node]] = {}
        self._asked: set[str] = set()
        for key, value in node.value:
            name = key.value if isinstance(key, ScalarNode) else "?"
            repeated = name in self._entries
            self._entries[name] = (key, value)
            if repeated:
                self.complain(name, _("“%(key)s” is given twice."), code="duplicate-key")

    def complain(
        self,
        key: str,
        wording: str,
        *,
        code: str = "bad-value",
        severity: Literal["error", "warning"] = "error",
        at: Node | None = None,
        **blanks: object,
    ) -> None:
        problem = Problem(f"character-md.{code}", wording, {"key": key, **blanks}, severity)
        self.report(key, problem, at)

    def report(self, key: str, problem: Problem, at: Node | None = None) -> None:
        node = at or (self._entries[key][0] if key in self._entries else self._node)
        offset = node.start_mark.index if node.start_mark else 0
        placed = self.document.in_header(problem, offset)
        if placed not in self.problems[-10:]:
            self.problems.append(placed)

    def has(self, key: str) -> bool:
        return self._value(key) is not None

    def text(self, key: str) -> str:
        node = self._value(key)
        if isinstance(node, ScalarNode):
            return node.value.strip()
        if node is not None:
            self.complain(key, _("“%(key)s” must be text. Put quotes around brackets or braces."))
        return ""

    def parsed(self, key: str, parse: Callable[[str], T | None], wording: str) -> T | None:
        text = self.text(key)
        value = parse(text) if text else None
        if text and value is None:
            self.complain(key, wording, value=text[:80])
        return value

    def number(self, key: str) -> float | None:
        return self.parsed(key, as_number, _("“%(key)s” must be a number, not “%(value)s”."))

    def choice(self, key: str, choices: Sequence[T]) -> T | None:
        text = self.text(key).lower()
        if text and text not in choices:
            wording = _("“%(key)s” must be one of: %(choices)s.")
            self.complain(key, wording, choices=", ".join(map(str, choices)))
        return next((choice for choice in choices if choice == text), None)

    def texts(self, key: str) -> tuple[str, ...]:
        """A list of texts. On one line, unquoted, any kind of comma separates them."""
        node = self._value(key)
        one_a_line = isinstance(node, SequenceNode) and not node.flow_style
        texts: list[str] = []
        for item in self._items(key):
            if not isinstance(item, ScalarNode):
                self.complain(key, _("Each item of “%(key)s” must be text."), at=item)
            elif item.style or one_a_line:
                texts.append(item.value)
            else:
                texts += COMMAS.split(item.value)
        return tuple(dict.fromkeys(filter(None, map(str.strip, texts))))

    def group(self, key: str) -> Self | None:
        return self._nested(key, self._value(key))

    def groups(self, key: str) -> Iterator[Self]:
        return filter(None, (self._nested(key, item) for item in self._items(key)))

    def warn_of_unread(self) -> None:
        """Call last: every key that nobody has asked for is unknown."""
        for key in [key for key in self._entries if key not in self._asked]:
            close = get_close_matches(key[:80], self._asked, 1, 0.7)
            wording = (
                _("“%(key)s” is not known here, and has no effect. Did you mean “%(close)s”?")
                if close
                else _("“%(key)s” is not known here. It is kept, and has no effect.")
            )
            self.complain(
                key, wording, code="unknown-key", severity="warning", close="".join(close)
            )

    def _value(self, key: str) -> Node | None:
        self._asked.add(key)
        node = self._entries[key][1] if key in self._entries else None
        return None if node is None or _is_null(node) else node

    def _items(self, key: str) -> list[Node]:
        node = self._value(key)
        items = node.value if isinstance(node, SequenceNode) else [node] if node else []
        if len(items) > _MOST_ITEMS:
            self.complain(key, _("“%(key)s” may hold at most %(limit)s items."), limit=_MOST_ITEMS)
        return [item for item in items[:_MOST_ITEMS] if not _is_null(item)]

    def _nested(self, key: str, node: Node | None) -> Self | None:
        if isinstance(node, MappingNode):
            return type(self)(self.document, node, self.problems)
        if node is not None:
            wording = _("“%(key)s” takes indented “name: value” lines here.")
            self.complain(key, wording, at=node)
        return None


def as_number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _is_null(node: Node) -> bool:
    return str(node.tag).endswith(":null")
