"""Turns a parsed reply into the entries that will be stored."""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

from characters.core.output import Action, limit_bubbles, reveal_offsets
from chatsettings.core.failures import for_trace, warning
from rpstudio.problems import Problem, Refused, gettext_noop
from sessions import dice
from sessions.context.windows import HISTORY_FROM
from sessions.ledger.writing import new_message, storable
from sessions.models import Entry
from sessions.rewritten import marks_for_continuing
from sessions.turns.play import EndTurn, Play

_IGNORED = gettext_noop(
    "The action “%(action)s” was ignored. It must be among the preset's elements, and name a "
    "sticker that the persona has or one emoji."
)


def bubble(play: Play, text: str) -> Entry:
    """The first bubble is made here for its drafts too, so that they read as it will."""
    earlier, text = play.prompt.continues, bubble_text(play, text)
    data = marks_for_continuing(earlier) if earlier else {}
    return new_message(play.stage.host.user, text=text, data=data, **_signature(play))


def bubble_text(play: Play, written: str) -> str:
    earlier = play.prompt.continues
    return _joined(earlier, storable(written)) if earlier else storable(written)


def entries_for(play: Play) -> list[Entry]:
    reply = play.reply
    admitted = _admitted(play)
    if not (reply.bubbles or admitted):
        # A whole reply of hidden elements is a silence that the model forgot to mark.
        has_acted = (reply.later or any(line.key for line in reply.status)) and not play.cut_short
        if not (reply.silent or has_acted):
            wording = gettext_noop("The model answered with nothing that could be shown.")
            raise Refused(Problem("reply.empty", wording))
        if play.turn.replaces is not None:
            raise EndTurn
    messages = _messages(play)
    last_at = messages[-1].reveal_at if messages else None
    actions = [_action(play, action, reveal_at=last_at) for action in admitted]
    # A turn that says nothing still needs an entry, for a rewind to find its changes by.
    needs_thought = reply.thoughts or reply.status or play.prompt.effect or not messages
    entries = [*([_thought(play)] if needs_thought else []), *messages, *actions]
    if play.prompt.history_from:
        (messages or entries)[0].data[HISTORY_FROM] = play.prompt.history_from
    return entries


def aftermath(play: Play, *, ends_round: bool) -> dict[str, Any]:
    """What the speaking rules are told once the last bubble has appeared."""
    later = play.reply.later
    stopped = ends_round or play.turn.options.get("stopped", False)
    return {"ends_round": stopped, "later": asdict(later) if later and not stopped else None}


def _admitted(play: Play) -> list[Action]:
    """An action that the preset does not declare is ignored, and only the trace tells of it."""
    verdicts = {action: play.protocol.admit(action) for action in play.reply.actions}
    for action in (action for action, admitted in verdicts.items() if not admitted):
        ignored = warning(
            "action.ignored", _IGNORED, action=f"{action.kind} {action.value}".strip()
        )
        play.trace.setdefault("warnings", []).append(for_trace(ignored))
    return list(dict.fromkeys(filter(None, verdicts.values())))[: play.scene.max_bubbles]


def _messages(play: Play) -> list[Entry]:
    texts, scene = play.reply.bubbles, play.scene
    if not texts:
        return []
    texts = ("\n\n".join(texts),) if play.preset.kind == "plain" else limit_bubbles(texts, scene)
    messages = [bubble(play, text) for text in texts]
    messages[0].random = play.prompt.first_random
    for message, wait in zip(messages, reveal_offsets(texts, scene, dice.source), strict=True):
        message.created_at = play.stage.now + wait
        message.reveal_at = message.created_at if wait > timedelta() else None
    if play.cut_short:
        messages[-1].data["cut_short"] = True
    return messages


def _thought(play: Play) -> Entry:
    text = storable("\n\n".join(play.reply.thoughts))
    return Entry(kind=Entry.Kind.THOUGHT, text=text, **_signature(play))


def _action(play: Play, action: Action, **fields: object) -> Entry:
    data = {"action": action.kind, "value": storable(action.value)}
    if action.kind == "sticker":
        sticker = play.persona.pictures.filter(name=action.value).first()
        data["picture"] = sticker.get_absolute_url() if sticker else ""
    elif action.kind == "poke":
        here = [*play.stage.members, *play.stage.cast]
        named = (str(who) for who in here if str(who).casefold() == action.value.casefold())
        data["value"] = next(named, play.person.name)
    return Entry(kind=Entry.Kind.ACTION, data=data, **_signature(play), **fields)


def _signature(play: Play) -> dict[str, Any]:
    return {
        "source": Entry.Source.CHARACTER,
        "seat": play.seat,
        "sender": str(play.seat),
        "slot": play.turn.slot,
        "variant": play.turn.variant,
    }


def _joined(earlier: Entry, more: str) -> str:
    if not earlier.data.get("cut_short"):
        return f"{earlier.text}\n\n{more}"
    spaced = earlier.text[-1:].isascii() and more[:1].isascii() and more[:1] not in ",.;:!?"
    return f"{earlier.text}{' ' if spaced else ''}{more}"
