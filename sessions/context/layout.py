"""Pieces of a prompt that more than one engine lays out in the same way."""

from collections.abc import Callable, Sequence

from chatsettings.core.injections import Inserted
from sessions.context.core.markup import defused, element
from sessions.context.prompt import Part, Prompt
from sessions.context.transcript import Line
from sessions.models import Entry
from sessions.tools.steps import Step
from sessions.turns.play import Play

Escape = Callable[[str], str]


def injected(
    parts: list[Part], messages: Sequence[int], injections: Sequence[Inserted], escape: Escape = str
) -> tuple[list[Part], list[Part]]:
    """Put each injection before as many messages as its depth. `messages` index `parts`.

    Those that lie deeper than all the messages come back apart, to go where they stay cached.
    """
    ahead, result = [], list(parts)
    for each in sorted(injections, key=lambda injection: -injection.depth)[::-1]:
        part = Part("injection", "user", escape(each.text), each.title)
        if each.depth > len(messages):
            ahead.append(part)
        else:
            result.insert(messages[-each.depth] if each.depth else len(parts), part)
    return ahead[::-1], result


def unfinished(prompt: Prompt) -> list[Part]:
    return [Part("history", "assistant", prompt.continued_text)] if prompt.continues else []


def closing(prompt: Prompt, escape: Escape = str) -> list[Part]:
    texts = prompt.changing | {"notice": "\n\n".join(prompt.notice)}
    return Part.sections("user", {name: escape(text) for name, text in texts.items()})


def event(play: Play, line: Line, section: str = "history") -> Part:
    """A line as XML. A character's own words keep their tags, since it imitates them."""
    own = line.seat_id == play.seat.pk
    tags = {"thought": "thought", "tool_call": "action", "tool_result": "observation"}
    if line.kind in tags:
        text = element(tags[line.kind], line.text, tool=line.data.get("name"))
    else:
        moment = line.created_at.astimezone(play.stage.host.user.zone)
        text = element(
            "event",
            line.text,
            trusted=own,
            id=line.seq,
            # A card's story keeps a time of its own.
            time=f"{moment:%m-%d %H:%M}" if play.preset.kind == "character" else None,
            source="you" if own else line.source,
            sender=line.sender,
            reply_to=line.data.get("quote", {}).get("seq"),
        )
    return Part(section, "user", text, line.sender)


def observed(step: Step) -> list[Part]:
    """A step of this turn as XML: what was thought, done and seen."""
    thought = "\n".join(filter(None, [step.call.data["thought"], step.message["content"]]))
    texts = [element("thought", thought)] if thought else []
    for (call, _result), part in zip(step.outcomes, step.parts()[1:], strict=True):
        texts += [element("action", call["arguments"], tool=call["name"])]
        texts += [element("observation", part.text, tool=call["name"])]
    return [Part("steps", "user", "\n".join(texts))]


def setting(play: Play) -> Part:
    """Where the chat is held and who is there, which outranks whatever a persona assumes."""
    stage = play.stage
    people = [element("person", name=member.name) for member in stage.members]
    others = (seat for seat in stage.cast if seat != play.seat)
    people += [element("person", name=seat, kind="character") for seat in others]
    channel = element("channel", kind="private" if stage.is_private else "group", you=play.seat)
    return Part("company", "user", "\n".join([channel, "<people>", *people, "</people>"]))


def defuse_company(prompt: Prompt) -> None:
    """People write their own names and descriptions."""
    prompt.stable["company"] = defused(prompt.stable.get("company", ""))


def within(tag: str, parts: Sequence[Part], section: str = "structure") -> list[Part]:
    return [Part(section, "user", f"<{tag}>"), *parts, Part(section, "user", f"</{tag}>")]


def injected_among_events(
    parts: list[Part], injections: Sequence[Inserted]
) -> tuple[list[Part], list[Part]]:
    messages = [index for index, part in enumerate(parts) if part.text.startswith("<event ")]
    return injected(parts, messages, injections, defused)


def is_report(line: Line) -> bool:
    """An assistant's report, which no call of the turn before it is waiting for."""
    return line.kind == Entry.Kind.TOOL_RESULT and "call_id" not in line.data
