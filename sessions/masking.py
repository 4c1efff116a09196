"""Lets a person edit a message without reading, or losing, the parts that rules keep from them."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Self

_TOKENS = re.compile(r"[A-Za-z0-9]+ ?|.", re.DOTALL)
_MARK = re.compile(r"⟦([0-9]{1,5})⟧")


@dataclass(frozen=True)
class Masked:
    #: The message as written, with ⟦1⟧, ⟦2⟧… in the place of whatever the person's view lacks.
    text: str
    parts: list[str]

    @classmethod
    def of(cls, written: str, seen: str) -> Self:
        tokens, pieces, parts = _TOKENS.findall(written), [], []
        comparison = SequenceMatcher(None, tokens, _TOKENS.findall(seen))
        for outcome, start, end, _, _ in comparison.get_opcodes():
            piece = "".join(tokens[start:end])
            if outcome != "equal" and piece.strip():
                parts.append(piece)
                piece = f"⟦{len(parts)}⟧"
            pieces.append(piece)
        return cls("".join(pieces), parts)

    def restore(self, edited: str) -> str:
        def part(mark: re.Match[str]) -> str:
            number = int(mark[1])
            return self.parts[number - 1] if 0 < number <= len(self.parts) else mark[0]

        return _MARK.sub(part, edited)
