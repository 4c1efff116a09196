"""Turns what a model has written so far into a reply.

The parser keeps nothing between calls. On an unfinished text it holds back whatever might still
turn out to be hidden, so that a draft only ever grows.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile

from characters.core.output.protocol import Protocol
from characters.core.output.reply import ACTION_ATTRIBUTES, Action, Later, Reply
from characters.core.output.status_lines import is_sentence, status_line, status_lines
from characters.core.output.tags import Tag, TagSet, without_invented
from characters.core.output.thoughts import part_thoughts
from characters.core.status import StatusLine
from characters.core.status.prompts import HEADING

_MESSAGE = ("message", "messages", "msg", "reply", "response", "answer", "output")
_THINK = ("think", "thinking", "thought", "thoughts", "reasoning")
_SILENT = ("silent", "skip")
_ELEMENTS = (*_MESSAGE, *ACTION_ATTRIBUTES, "status", "later", *_SILENT)
_CHARACTER_THOUGHTS = TagSet(_THINK)
# A card's own rules may be waiting for any other tag, <status> and <thought> included.
_PLAIN_THOUGHTS = TagSet(("think", "thinking"))

_FIRST_MESSAGE = re.compile(
    r"^[ \t]*< ?message ?>|< ?message ?>(?![ \t`])", re.IGNORECASE | re.MULTILINE
)
_NOTE = r"[(（\[【][^)）\]】]*[)）\]】][.。]?"
_NOTE_SO_FAR = r"[(（\[【][^)）\]】]*(?:[)）\]】][.。]?)?"
_BEFORE, _AFTER = r"""[*`"\[]*""", r"""[*`"\].。!]*\s*"""
_SKIP = re.compile(rf"{_BEFORE}(skip){_AFTER}(?:{_NOTE})?", re.IGNORECASE)
_SKIP_SO_FAR = re.compile(rf"{_BEFORE}(?:s|sk|ski|skip{_AFTER}(?:{_NOTE_SO_FAR})?)?", re.IGNORECASE)
#: What is left between elements when a model wraps them in a code fence or a list.
_WRAPPING = re.compile(r"`{1,3}[a-z]*|[-*,]|\d\.?")
#: What is left where hidden lines stood.
_BLANK_LINES = re.compile(r"\n{3,}")
_USUAL_MINUTES, _MOST_MINUTES = 20, 24 * 60


def parse_reply(text: str, *, finished: bool, protocol: Protocol | None = None) -> Reply:
    protocol = protocol or Protocol()
    plain = protocol.kind == "plain"
    every_tag = _PLAIN_THOUGHTS if plain else _tags(protocol.status_keys, _THINK)
    answer, thoughts, unclosed = part_thoughts(
        every_tag.without_cut_tag(text, finished=finished),
        _PLAIN_THOUGHTS if plain else _CHARACTER_THOUGHTS,
    )
    reading = _Reading(protocol, finished, thoughts)
    if plain:
        reading.say(answer, growing=not finished)
        reading.thoughts.append(unclosed)
        return reading.reply()
    reading.read(answer)
    # Only at the end is it clear that the messages in an open thought were not drafts.
    first = _FIRST_MESSAGE.search(unclosed) if finished else None
    reading.thoughts.append(unclosed[: first.start()] if first else unclosed)
    if first:
        reading.read(unclosed[first.start() :], in_thought=True)
    return reading.reply()


@lru_cache(maxsize=256)
def _tags(status_keys: frozenset[str], others: tuple[str, ...] = ()) -> TagSet:
    return TagSet([*_ELEMENTS, *status_keys, *others])


@dataclass
class _Reading:
    protocol: Protocol
    finished: bool
    thoughts: list[str]
    bubbles: list[str] = field(default_factory=list)
    status: list[StatusLine] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)
    later: Later | None = None
    silent: bool = False
    used_message_tags: bool = False
    #: It has begun to copy the end of its prompt, and is at it until it starts another message.
    reciting: bool = False

    def read(self, text: str, *, in_thought: bool = False) -> None:
        tags = _outside_status(_tags(self.protocol.status_keys).find(text))
        in_message = False
        for tag, following in zip([None, *tags], [*tags, None], strict=True):
            body = text[tag.end if tag else 0 : following.start if following else None]
            growing = not (following or self.finished)
            closed = bool(tag and following and following.closing and following.name == tag.name)
            if tag and tag.name in _MESSAGE:
                in_message = self._message(tag)
                self.silent |= in_message and closed and not body.strip()
            elif tag and not tag.closing:
                body = self._element(tag, body, closed=closed, growing=growing)
            body = self._without_recital(body, growing=growing)
            if in_message:
                self.say(self._without_listed_status(body, growing=growing), growing=growing)
            elif in_thought:
                self.thoughts.append(body)
            elif not ((tags or growing) and _WRAPPING.fullmatch(body.strip())):
                self.say(self._loose_text(body, growing=growing), growing=growing)

    def say(self, text: str, *, growing: bool) -> None:
        text = text.strip()
        if self.protocol.kind == "character":
            text = _BLANK_LINES.sub("\n\n", text)
        for label in self.protocol.speaker_labels:
            text = "" if growing and label.startswith(text) else text.removeprefix(label).lstrip()
        if text:
            self.bubbles.append(text)

    def reply(self) -> Reply:
        words = " ".join(self.bubbles)
        skipped = _SKIP.fullmatch(words)
        # In a message, or from a model that was never told of SKIP, "skip" is only a word.
        if skipped and (self.used_message_tags or self.protocol.kind == "plain"):
            skipped = skipped if skipped[1].isupper() else None
        declined = bool(skipped or (self.silent and re.fullmatch(f"(?:{_NOTE})?", words)))
        undecided = not self.finished and (
            _SKIP_SO_FAR.fullmatch(words) or (self.silent and re.fullmatch(_NOTE_SO_FAR, words))
        )
        return Reply(
            bubbles=() if declined or undecided else tuple(self.bubbles),
            thoughts=tuple(filter(None, map(str.strip, self.thoughts))),
            status=tuple(self.status),
            actions=tuple(dict.fromkeys(self.actions)),
            later=self.later,
            silent=declined and self.finished,
        )

    def _message(self, tag: Tag) -> bool:
        self.used_message_tags, self.reciting = True, False
        if sticker := tag.attributes.get("sticker"):
            self.actions.append(Action("sticker", sticker))
        return not (tag.closing or tag.empty)

    def _element(self, tag: Tag, body: str, *, closed: bool, growing: bool) -> str:
        """Take in a hidden element. Returns the part of the text after its tag that is not its."""
        if tag.empty:
            content, rest = "", body
        elif closed or growing:
            content, rest = body, ""
        else:
            content, rest = _unclosed(tag, body, spoken=bool(self.bubbles))
        content = content.strip()
        if tag.name in ACTION_ATTRIBUTES:
            named = tag.value(ACTION_ATTRIBUTES[tag.name])
            self.actions.append(Action(tag.name, named or content))
            return body if named else rest.removeprefix(":")
        if tag.name == "status":
            attributes = tag.attributes
            who = attributes.pop("who", "")
            self.status += [StatusLine(key, value, who) for key, value in attributes.items()]
            self.status += status_lines(content, who, self.protocol.status_keys)
        elif tag.name == "later":
            self.later = Later(_minutes(tag), content)
        elif tag.name in _SILENT:
            self.silent = True
            self.thoughts.append(content)
        else:
            self.status.append(StatusLine(tag.name, content or tag.value("value")))
        return rest

    def _without_recital(self, text: str, *, growing: bool) -> str:
        if self.reciting:
            return ""
        said, heading, _ = text.partition(HEADING)
        self.reciting = bool(heading)
        earlier, _, last = said.rpartition("\n")
        return earlier if growing and not heading and HEADING.startswith(last) else said

    def _without_listed_status(self, text: str, *, growing: bool) -> str:
        """In a message, "- mood: calm" is the prompt's own list, copied. It changes nothing."""
        keys, lines = self.protocol.status_keys, text.split("\n")
        if growing and any(f"- {key}".startswith(lines[-1].lower()) for key in keys):
            lines.pop()
        listed = {f"- {key}" for key in keys}
        return "\n".join(line for line in lines if line.partition(":")[0].lower() not in listed)

    def _loose_text(self, text: str, *, growing: bool) -> str:
        """The words in text that is outside every element, less status lines and invented tags."""
        keys, kept = self.protocol.status_keys, []
        tidy = not self.protocol.keeps_tags
        lines = text.split("\n")
        if growing:
            begun = lines[-1].lstrip("-*• \t{\"'").rstrip("*\"' \t+-").lower()
            undecided = any(key.startswith(begun) for key in keys) or self._has_key(lines[-1])
            if undecided or (tidy and begun.startswith("<")):
                lines.pop()
        for line in lines:
            tidy = tidy and "```" not in line
            more_status = tidy and self.status and line.lstrip().startswith("<")
            if self._has_key(line) and not self._is_speech(line):
                self.status += status_lines(line, keys=keys)
            elif more_status and without_invented(line) != line:
                self.status += status_lines(line)
            else:
                kept.append(without_invented(line) if tidy else line)
        return "\n".join(kept)

    def _has_key(self, line: str) -> bool:
        found = status_line(line)
        return found is not None and found.key.lower() in self.protocol.status_keys

    def _is_speech(self, line: str) -> bool:
        """As in "Energy: is what I lack". A list item, or a text's exact key, is never speech."""
        first = status_lines(line, keys=self.protocol.status_keys)[0]
        takes_prose = any(v.key == first.key and not v.is_number for v in self.protocol.variables)
        return line.lstrip()[0].isalpha() and not takes_prose and is_sentence(first.value)


def _outside_status(tags: list[Tag]) -> list[Tag]:
    """Within a status element, a variable's own tag is one of its lines."""
    kept: list[Tag] = []
    for tag in tags:
        last = kept[-1] if kept else None
        in_status = last and last.name == "status" and not (last.closing or last.empty)
        if tag.name in _ELEMENTS or not in_status:
            kept.append(tag)
    return kept


def _unclosed(tag: Tag, body: str, *, spoken: bool) -> tuple[str, str]:
    """Guess where an element with no closing tag ends: its content, and the text after it."""
    lines = body.splitlines(keepends=True)
    if tag.name == "status":
        own = list(takewhile(lambda line: all(found.key for found in status_lines(line)), lines))
        # After the messages, a status that starts in prose is still a status.
        if spoken and not "".join(own).strip():
            own = lines
    else:
        own = [] if tag.name in (*_SILENT, *ACTION_ATTRIBUTES) else lines[:1]
    return "".join(own), "".join(lines[len(own) :])


def _minutes(tag: Tag) -> float:
    number = re.search(r"\d+(?:\.\d+)?", tag.inside)
    if not number:
        return _USUAL_MINUTES
    in_hours = re.search(r"hour|\d ?h|小时", tag.inside, re.IGNORECASE)
    return min(float(number[0]) * (60 if in_hours else 1), _MOST_MINUTES)
