"""The facts behind the built-in names, for a message and for a request."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from chatsettings.core.language.values import Value
from chatsettings.core.schema import Rule

LANGUAGES = {"en": "English", "zh-hans": "简体中文"}
WEEKDAYS = {
    "en": ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    "zh-hans": ("星期一", "星期二", "星期三", "星期四", "星期五", "星期六", "星期日"),
}
#: `ReaderName` where the reader is no person or character.
SYSTEM_READER, SPEECH_READER, MEMORY_READER = "system", "Speech", "longTermMemory"


@dataclass(frozen=True, slots=True)
class Rewritten:
    """The start of a message that was imported, and so holds some rules' work already."""

    #: None if nothing has been added to it since.
    length: int | None
    #: It is a person's view, so it has passed every rule for `user`, and not just the scripts.
    as_shown: bool
    #: Whether the setting with this id has no secret to keep from whoever brought the file.
    is_open: Callable[[Any], bool]

    def has_passed(self, rule: Rule) -> bool:
        return rule.skips_imported or (self.as_shown and "user" in rule.target_channels)


@dataclass(frozen=True, slots=True)
class Message:
    source: str
    sender: str
    text: str
    #: Already in the time zone that it is to be shown in.
    sent_at: datetime
    language: str = "en"
    #: From 0 up to 1, and the same on every read.
    random: float = 0.0
    #: The person and the character who talk to each other. The sender need not be given again.
    user_name: str = ""
    character_name: str = ""
    rewritten: Rewritten | None = None

    def names(self) -> dict[str, Value]:
        date, time, weekday = _moment(self.sent_at, self.language)
        return {
            "messagedatetime": f"{date} {time}",
            "messagedate": date,
            "messagetime": time,
            "messagedayofweek": weekday,
            "random": self.random,
            **self.parties(),
        }

    def parties(self) -> dict[str, str]:
        return {
            "sendername": self.sender,
            "username": self.sender if self.source == "user" else self.user_name,
            "charactername": self.sender if self.source == "character" else self.character_name,
        }


@dataclass(frozen=True, slots=True)
class PromptVariables:
    user: str
    target: str
    #: Already in the time zone that it is to be shown in.
    now: datetime
    language: str = "en"
    knowledge_base_count: int = 0
    knowledge_entry_titles: Sequence[str] = ()
    has_long_term_memory: bool = False

    def names(self) -> dict[str, Value]:
        date, time, weekday = _moment(self.now, self.language)
        return {
            "user": self.user,
            "target": self.target,
            "datetime": f"{date} {time}",
            "dayofweek": weekday,
            "language": LANGUAGES.get(self.language, self.language),
            "hasknowledge": self.knowledge_base_count > 0,
            "knowledgebasecount": self.knowledge_base_count,
            "knowledgeentrytitles": ", ".join(self.knowledge_entry_titles),
            "haslongtermmemory": self.has_long_term_memory,
        }


def _moment(moment: datetime, language: str) -> tuple[str, str, str]:
    weekday = WEEKDAYS.get(language, WEEKDAYS["en"])[moment.weekday()]
    return moment.date().isoformat(), f"{moment.hour:02}:{moment.minute:02}", weekday
