"""Option links, `[label](rengeguan://chat/send?text=…)`, which a page shows as buttons.

Rules build them from captured text with no escaping, so Markdown's own link syntax would cut the
text at a space or a bracket. They are found here first.
"""

import re
from collections.abc import Callable

_JOINT = "](rengeguan://chat/send?text="
_BRACKETS = re.compile(r"[()]")


def replace_options(text: str, button: Callable[[str, str], str]) -> str:
    """Put `button(label, text to send)` in the place of each option link."""
    if _JOINT not in text:
        return text
    return "\n".join(_replace_in_line(line, button) for line in text.split("\n"))


def _replace_in_line(line: str, button: Callable[[str, str], str]) -> str:
    before, *rests = line.split(_JOINT)
    done = []
    for rest in rests:
        start, end = _echoed(before, rest) or (_label_start(before), _text_end(rest))
        if start < 0 or end < 0:
            done.append(before + _JOINT)
            before = rest
        else:
            done += [before[:start], button(before[start + 1 :], rest[:end])]
            before = rest[end + 1 :]
    return "".join(done) + before


def _echoed(before: str, rest: str) -> tuple[int, int] | None:
    """Most links send their own label, which settles both ends whatever the text holds."""
    for opening in list(re.finditer(r"\[", before))[-8:]:
        label = before[opening.end() :]
        if label and rest.startswith(f"{label})"):
            return opening.start(), len(label)
    return None


def _label_start(before: str) -> int:
    depth = 0
    for index in range(len(before) - 1, -1, -1):
        depth += {"]": 1, "[": -1}.get(before[index], 0)
        if depth < 0:
            return index
    return -1


def _text_end(rest: str) -> int:
    """The last bracket that closes nothing, so that `:)` can be sent; failing that, the last."""
    depth, end = 0, rest.rfind(")")
    for bracket in _BRACKETS.finditer(rest):
        if bracket[0] == "(":
            depth += 1
        elif depth:
            depth -= 1
        else:
            end = bracket.start()
    return end
