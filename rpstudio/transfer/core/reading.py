from dataclasses import dataclass, field
from typing import Any, Literal

from chatsettings.core.documents import FIELDS, INJECTIONS, RULES, Document
from rpstudio.problems import Problem
from rpstudio.transfer.core.contents import Content
from rpstudio.transfer.core.notes import Notes

Kind = Literal[
    "card",
    "preset",
    "chat-setting",
    "lorebook",
    "regex",
    "chat",
    "completion-preset",
    "memory-block",
    "group",
    "account",
]
COUNTED = ("greetings", "fields", "rules", "injections", "messages")


@dataclass
class Reading:
    """All that is known of one file. Its reader fills it in, as far as it gets."""

    name: str
    kind: Kind | None = None
    #: None if the file was refused.
    content: Content | None = None
    #: The file's own JSON, which holds whatever has no place in `content`.
    original: Any = None
    counts: dict[str, int] = field(default_factory=lambda: dict.fromkeys(COUNTED, 0))
    notes: Notes = field(default_factory=Notes)
    refusal: tuple[Problem, ...] = ()

    @property
    def problems(self) -> list[Problem]:
        return list(self.refusal or self.notes)

    def count(self, document: Document, **otherwise: int) -> None:
        """Add a setting's parts. The file's own count of a part, if it differs, comes first."""
        for name, key in (("fields", FIELDS), ("rules", RULES), ("injections", INJECTIONS)):
            self.counts[name] += otherwise.get(name, len(document.get(key) or ()))
