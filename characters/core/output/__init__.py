"""The element protocol in which a character answers."""

from characters.core.output.bubbles import jittered, limit_bubbles, reveal_offsets
from characters.core.output.parser import parse_reply
from characters.core.output.protocol import Protocol, render_reply
from characters.core.output.reply import Action, Later, Reply

__all__ = [
    "Action",
    "Later",
    "Protocol",
    "Reply",
    "jittered",
    "limit_bubbles",
    "parse_reply",
    "render_reply",
    "reveal_offsets",
]
