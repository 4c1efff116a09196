"""Lets a person edit a message without reading, or losing, the parts that rules keep from them."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Self

from rpstudio.problems import Problem, Refused
from rpstudio.problems import gettext_noop as _

_TOKENS = re.compile(r"[A-Za-z0-9]+ ?|.", re.DOTALL)
_MARK = re.compile(r"⟦([0-9]{1,5})⟧")


@dataclass(frozen=True)
class Masked:
    #: The message as written, with ⟦1⟧, ⟦2⟧… in the place of whatever the person's view lacks.
    text: str
    parts: list[str]
    #: The person's view of the message, if it had this text.
    read: Callable[[str], str] = str

    @classmethod
    def of(cls, written: str, read: Callable[[str], str]) -> Self:
        tokens, pieces, parts = _TOKENS.findall(written), [], []
        comparison = SequenceMatcher(None, tokens, _TOKENS.findall(read(written)))
        for outcome, start, end, *_seen in comparison.get_opcodes():
            piece = "".join(tokens[start:end])
            if outcome != "equal" and piece.strip():
                parts.append(piece)
                piece = f"⟦{len(parts)}⟧"
            pieces.append(piece)
        return cls("".join(pieces), parts, read)

    def restore(self, edited: str) -> str:
        """Raises `Refused` if a part has been moved to where the rules no longer hide it."""
        restored = self._filled(edited)
        if restored != edited:
            uncovered = self._due_to_parts(edited) - self._due_to_parts(self.text)
            if uncovered & _characters("".join(self.parts)):
                wording = _(
                    "This edit would uncover a hidden part. Leave each ⟦mark⟧ with the signs "
                    "around it, or remove it."
                )
                raise Refused(Problem("edit.uncovers", wording))
        return restored

    def _filled(self, text: str) -> str:
        def part(mark: re.Match[str]) -> str:
            number = int(mark[1])
            return self.parts[number - 1] if 0 < number <= len(self.parts) else mark[0]

        return _MARK.sub(part, text)

    def _due_to_parts(self, text: str) -> Counter[str]:
        """What the view of this text gains when its marks are filled in."""
        return _characters(self.read(self._filled(text))) - _characters(
            self.read(_MARK.sub("", text))
        )


def _characters(text: str) -> Counter[str]:
    return Counter("".join(text.split()))
