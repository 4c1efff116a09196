"""The elements that one persona may use, how they are taught, and how a past reply is shown."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from characters.core.output.reply import ACTION_ATTRIBUTES, Action, Reply
from characters.core.presets import ActionKind, PresetText
from characters.core.scenes import PresetKind, Scene, Thinking
from characters.core.status import Variable, describe_variables

_LONGEST_EMOJI = 16
_ANGLE_BRACKET = re.compile(r"(?<!\(\?)<|\\(?:x|u00)3[cC]")


@dataclass(frozen=True)
class Protocol:
    kind: PresetKind = "character"
    name: str = ""
    thinking: Thinking = "native"
    actions: tuple[ActionKind, ...] = ()
    stickers: tuple[str, ...] = ()
    variables: tuple[Variable, ...] = ()
    later: bool = False
    #: A chat setting's rules may be waiting for tags of their own, so unknown ones are left alone.
    keeps_tags: bool = False

    @classmethod
    def of(
        cls,
        preset: PresetText,
        scene: Scene,
        *,
        name: str,
        private: bool,
        stickers: Iterable[str],
        rule_patterns: Iterable[str],
    ) -> Self:
        names = tuple(sorted(stickers))
        actions = preset.elements if scene.actions else ()
        return cls(
            kind=preset.kind,
            name=name,
            thinking=preset.thinking(scene),
            actions=tuple(kind for kind in actions if kind != "sticker" or names),
            stickers=names,
            variables=preset.variables(scene),
            later=scene.later and (private or scene.proactive),
            keeps_tags=any(map(_ANGLE_BRACKET.search, rule_patterns)),
        )

    @cached_property
    def status_keys(self) -> frozenset[str]:
        names = (name for each in self.variables for name in (each.key, each.label) if name)
        return frozenset(name.lower() for name in names if name.isidentifier())

    @cached_property
    def speaker_labels(self) -> tuple[str, ...]:
        """How a model signs its line when it copies the form of a group's history."""
        forms = ("{}:", "{}：", "**{}:**", "**{}**:")
        return tuple(form.format(self.name) for form in forms) if self.name else ()

    def admit(self, action: Action) -> Action | None:
        """The action as it may be performed, or None if it is to be ignored."""
        if action.kind not in self.actions:
            return None
        if action.kind == "sticker":
            named = (name for name in self.stickers if name.lower() == action.value.lower())
            return next((Action("sticker", name) for name in named), None)
        if action.kind == "react":
            wordless = not action.value.isascii() and not any(map(str.isalpha, action.value))
            return action if wordless and len(action.value) <= _LONGEST_EMOJI else None
        return action

    def instructions(self) -> str:
        """For the system prompt. They change only when the preset or the scene does."""
        think = "Begin with your private thoughts, briefly, inside <think></think>."
        if self.kind == "plain":
            return think if self.thinking == "tag" else ""
        lines = ["# How to reply"]
        if self.thinking == "tag":
            lines.append(think)
        lines.append(
            "Write as people do in a chat app, in the language of the chat: one to three short "
            "messages, each inside <message></message>. Write only your own lines."
        )
        if extras := list(self._extras()):
            lines += ["After the messages you may add, only when it fits:", *extras]
        if written := [each for each in self.variables if each.writer == "model"]:
            lines += [
                'If your status has changed, end with <status></status>, holding one "key: value" '
                "line for each change. Change a number with a sign, like +2 or -3. The keys:",
                describe_variables(written),
            ]
        if any(each.per_person for each in written):
            lines.append('For someone other than the person you answer: <status who="their name">.')
        lines.append("To say nothing at all, reply with only <silent/>.")
        return "\n".join(lines)

    def _extras(self) -> Iterable[str]:
        if "sticker" in self.actions:
            others = f" The stickers: {', '.join(self.stickers)}." if self.stickers[1:] else ""
            yield f"{_element(Action('sticker', self.stickers[0]))} sends a sticker.{others}"
        if "poke" in self.actions:
            yield '<poke who="their name"/> pokes someone.'
        if "react" in self.actions:
            yield '<react emoji="👍"/> reacts to the last message.'
        if self.later:
            yield '<later minutes="20">what about</later> reminds you to come back to something.'


def render_reply(reply: Reply) -> str:
    """A character's past reply, in the form that it should write the next one."""
    parts = [f"<think>{thought}</think>" for thought in reply.thoughts]
    parts += [f"<message>{bubble}</message>" for bubble in reply.bubbles]
    parts += map(_element, reply.actions)
    if reply.later:
        parts.append(f'<later minutes="{reply.later.minutes:g}">{reply.later.about}</later>')
    for who in dict.fromkeys(line.who for line in reply.status if line.key):
        lines = [f"{ln.key}: {ln.value}" for ln in reply.status if ln.key and ln.who == who]
        parts += [f"<status who={_quoted(who)}>" if who else "<status>", *lines, "</status>"]
    if not reply.bubbles:
        parts.append("<silent/>")
    return "\n".join(parts)


def _element(action: Action) -> str:
    return f"<{action.kind} {ACTION_ATTRIBUTES[action.kind]}={_quoted(action.value)}/>"


def _quoted(value: str) -> str:
    return '"{}"'.format(value.replace('"', "'"))
