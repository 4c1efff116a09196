"""The XML that the world-state and narrative engines put a chat in. No text can add to it."""

import re
from html import escape

_STRUCTURE = (
    "world_state|channel|people|person|pinned_events|processed_events|recent_events|new_events|"
    "event|current_turn|thought|action|observation|memory_block|script|intent"
)
_STRUCTURAL_BRACKET = re.compile(rf"<(?=\s{{0,9}}/?\s{{0,9}}(?:{_STRUCTURE})\b)", re.IGNORECASE)


def element(tag: str, text: str = "", /, *, trusted: bool = False, **attributes: object) -> str:
    """`trusted` text keeps tags of its own, which a character's rules may be waiting for."""
    pairs = "".join(
        f' {name}="{escape(str(value))}"' for name, value in attributes.items() if value
    )
    if not text:
        return f"<{tag}{pairs}/>"
    return f"<{tag}{pairs}>{defused(text) if trusted else escape(text, quote=False)}</{tag}>"


def defused(text: str) -> str:
    """For a creator's text, which may quote a person's: only the structure's tags are escaped."""
    return _STRUCTURAL_BRACKET.sub("&lt;", text)
