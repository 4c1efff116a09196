"""Finds the macros in a text, and what each holds. It never fails."""

import re
from collections import defaultdict
from dataclasses import dataclass

from rpstudio.transfer.core import limits

TOKEN = re.compile(r"(\{\{(?!\{)|\}\}|<(?:user|bot|char)>)", re.IGNORECASE)
#: The flag `#` keeps the whitespace of a macro's body, and `/` ends that body.
HEAD = re.compile(r"\s*+([#/]??)\s*+(//|[a-z_]+)(?:\s*::?|\s+|\Z|(?<=//))", re.IGNORECASE)
#: How many arguments are written before a body, which is the last one.
BEFORE_A_BODY = {
    "if": 1,
    "trim": 0,
    "//": 0,
    **dict.fromkeys(("setvar", "addvar", "setglobalvar", "addglobalvar"), 1),
}


@dataclass(slots=True)
class Macro:
    #: All that stands between its braces.
    inner: list["Node"]
    #: In lower case. Empty if it does not start with one.
    name: str = ""
    flag: str = ""
    #: What follows the name.
    rest: list["Node"] | None = None
    body: list["Node"] | None = None

    @property
    def awaits_body(self) -> bool:
        texts = [node for node in self.rest or () if isinstance(node, str)]
        count = 0 if self.rest is None else 1 + sum(text.count("::") for text in texts)
        return BEFORE_A_BODY.get(self.name) == count


Node = str | Macro


def parse(text: str) -> list[Node]:
    levels: list[list[Node]] = [[]]
    for index, token in enumerate(TOKEN.split(text)):
        if token == "{{":
            if len(levels) > limits.MACRO_NESTING:
                # So many were never closed that the outermost is surely plain text.
                levels[0] += ["{{", *levels.pop(1)]
            levels.append([])
        elif token == "}}" and len(levels) > 1:
            inner = levels.pop()
            levels[-1].append(_macro(_with_bodies(inner)))
        elif index % 2 and token != "}}":
            levels[-1].append(_macro([token[1:-1]]))
        elif token:
            levels[-1].append(token)
    return _with_bodies(levels[0] + [node for level in levels[1:] for node in ("{{", *level)])


def _macro(inner: list[Node]) -> Macro:
    if not (inner and isinstance(inner[0], str) and (head := HEAD.match(inner[0]))):
        return Macro(inner)
    flag, name, after = head[1], head[2].lower(), inner[0][head.end() :]
    if (name, after.strip()) == ("//", "/"):
        flag, after = "/", ""
    rest: list[Node] = [after, *inner[1:]]
    return Macro(inner, name, flag, None if rest == [""] else rest)


def _with_bodies(nodes: list[Node]) -> list[Node]:
    """What stands between a macro and its end, such as `{{/if}}`, moves into it."""
    kept: list[Node] = []
    waiting: dict[str, list[tuple[int, Macro]]] = defaultdict(list)
    for node in nodes:
        if isinstance(node, Macro) and node.flag == "/" and waiting.get(node.name):
            index, opening = waiting[node.name].pop()
            opening.body, kept[index + 1 :] = kept[index + 1 :], []
            for others in waiting.values():
                while others and others[-1][0] > index:
                    others.pop()
            continue
        if isinstance(node, Macro) and node.flag != "/" and node.awaits_body:
            waiting[node.name].append((len(kept), node))
        kept.append(node)
    return kept
