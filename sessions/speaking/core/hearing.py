"""What a character does about a message."""

from dataclasses import replace
from datetime import timedelta
from random import Random
from typing import get_args
from zlib import crc32

from sessions.speaking.core.atmosphere import RATES, join_topic, observe
from sessions.speaking.core.batches import answer, is_lively, keep_listening
from sessions.speaking.core.events import CharacterSpoke, PersonSpoke, Picked, TurnKind
from sessions.speaking.core.mentions import find_mentions, fold, holds_any
from sessions.speaking.core.reasons import Reason, because
from sessions.speaking.core.situation import OWED, Decision, Situation, ms
from sessions.speaking.core.state import Follow, Line, SpeakingState

_EVERY_KIND = frozenset(get_args(TurnKind))
_LINES_KEPT = 50
_RIGHT_AFTER = timedelta(minutes=5)
_PUNCTUATION = " \t\n,:、"


class _Address:
    """Whom a message is for."""

    def __init__(self, here: Situation, message: PersonSpoke | CharacterSpoke) -> None:
        found = find_mentions(message.text, here.character, here.room.other_names)
        words, prefix = found.rest.strip(_PUNCTUATION), fold(here.scene.group_prefix)
        by_prefix = here.scene.group_trigger == "prefix"
        pointed_away = found.at_other or message.quotes == "other"
        prefixed = by_prefix and bool(prefix) and words.startswith(prefix) and not found.at_other
        # "@Ann, have you seen Lin?" is about Lin, and not for her.
        named = found.named_me and not by_prefix and not found.at_other
        self.to_me = here.room.private or found.at_me or message.quotes == "me" or prefixed or named
        self.to_other = not self.to_me and (pointed_away or (found.named_other and not by_prefix))
        commands = ("/reset", f"{prefix}reset", f"{prefix}/reset") if prefixed else ("/reset",)
        self.resets = self.to_me and words in commands


def person_spoke(here: Situation, message: PersonSpoke, dice: Random) -> Decision:
    address = _Address(here, message)
    after_me = bool(message.writing) or (
        here.state.spoke_last and here.within(_RIGHT_AFTER, here.state.last_spoke_at)
    )
    _note_person(here, message)
    if address.resets:
        return _reset(here) if message.may_reset else here.nothing(because("reset-refused"))
    if muted := here.muted():
        return here.nothing(muted)
    meant_for_me = address.to_me or (after_me and not address.to_other)
    if here.scene.mute and meant_for_me and holds_any(message.text, here.character.mute_phrases):
        return _mute(here)
    if message.directed:
        return here.nothing(because("not-picked"))
    # Someone chatting alone is not kept waiting, so a second message restarts the reply.
    alone = here.room.people == 1
    needs_no_call = here.scene.group_trigger == "all" or (alone and message.writing in OWED)
    if address.to_me or (needs_no_call and not address.to_other):
        follow = Follow(message.sender, here.now + ms(here.scene.active_window_ms))
        here.state = replace(here.state, engaged=True, follow=follow)
        return replace(answer(here, because("called"), "reply"), interrupts=alone)
    if address.to_other:
        return keep_listening(here) or here.nothing(because("for-someone-else"))
    return _overhear(here, message, dice)


def character_spoke(here: Situation, message: CharacterSpoke) -> Decision:
    state = here.state
    here.state = replace(
        state,
        last_message_at=here.now,
        spoke_last=False,
        follow=None,
        character_turns=state.character_turns + 1,
    )
    if message.directed:
        return here.nothing(because("not-picked"))
    if not _Address(here, message).to_me:
        return here.nothing(because("merged") if state.batch else _uncalled(here))
    if obstacle := here.muted() or here.asleep() or here.waiting_for_person() or here.dormant():
        return here.nothing(obstacle)
    return answer(here, because("called"), "banter")


def picked(here: Situation, event: Picked) -> Decision:
    if obstacle := here.muted() or (None if event.by_person else here.waiting_for_person()):
        return here.nothing(obstacle)
    answers_person = event.by_person or here.state.character_turns == 0
    return answer(here, because("picked"), "reply" if answers_person else "banter")


def _reset(here: Situation) -> Decision:
    fresh = SpeakingState(greeted=here.state.greeted)
    return Decision(fresh, because("reset"), "reset", _EVERY_KIND, interrupts=True)


def _note_person(here: Situation, message: PersonSpoke) -> None:
    state, scene = here.state, here.scene
    warm = here.within(ms(scene.active_window_ms), state.last_person_at)
    follow = state.follow
    if follow and (follow.person != message.sender or follow.until <= here.now):
        follow = None
    here.state = replace(
        state,
        last_message_at=here.now,
        last_person_at=here.now,
        spoke_last=False,
        character_turns=0,
        afterthoughts=0,
        follow=follow,
        lines=() if here.room.private else _with_line(here, message),
    )
    if not (warm and (follow or is_lively(here))):
        here.state = replace(here.state, misses=0)


def _with_line(here: Situation, message: PersonSpoke) -> tuple[Line, ...]:
    scene, text = here.scene, message.text.strip()
    repeatable = 0 < len(text) <= scene.repeat_max_chars and not text.startswith("/")
    checksum = crc32(text.encode(errors="replace")) if repeatable else None
    repeated = any(line.repeated for line in _same_lines(here, checksum))
    span = max(*RATES, ms(scene.active_window_ms), ms(scene.repeat_window_ms))
    recent = [line for line in here.state.lines if here.within(span, line.at)]
    return (*recent, Line(here.now, message.sender, checksum, repeated))[-_LINES_KEPT:]


def _same_lines(here: Situation, checksum: int | None) -> list[Line]:
    window = ms(here.scene.repeat_window_ms)
    return [
        line
        for line in here.state.lines
        if checksum is not None and line.checksum == checksum and here.within(window, line.at)
    ]


def _mute(here: Situation) -> Decision:
    until = here.now + timedelta(minutes=here.scene.mute_minutes)
    state = replace(here.state, follow=None, batch=None, misses=0)
    reason = because("hushed", minutes=f"{here.scene.mute_minutes:g}")
    return Decision(state, reason, "mute", _EVERY_KIND, interrupts=True, mute_until=until)


def _overhear(here: Situation, message: PersonSpoke, dice: Random) -> Decision:
    """A group message that calls nobody."""
    if here.character.kind == "plain":
        return keep_listening(here) or here.nothing(_uncalled(here))
    qualified = _qualify(here)
    if waiting := keep_listening(here):
        return waiting
    if asleep := here.asleep():
        return here.nothing(asleep)
    echo = _repeat(here, message.text) if message.may_repeat else None
    if decision := echo or join_topic(here, message.text):
        return decision
    if qualified:
        return _draw(here, qualified, dice)
    followed_enough = here.state.follow and here.scene.active_follow
    reason = because("followed-enough") if followed_enough else _uncalled(here)
    return observe(here, message.text) or here.nothing(reason)


def _qualify(here: Situation) -> TurnKind | None:
    """On what ground the message may be answered. It keeps its sender's conversation open."""
    follow, scene, lively = here.state.follow, here.scene, is_lively(here)
    if follow and scene.active_follow and follow.messages < scene.active_max_turns:
        until = here.now + ms(scene.active_window_ms)
        # The limit is for one person who keeps at it, so a lively room does not use it up.
        follow = replace(follow, until=until, messages=follow.messages + (not lively))
        here.state = replace(here.state, follow=follow)
        return "follow"
    return "join" if lively else None


def _draw(here: Situation, kind: TurnKind, dice: Random) -> Decision:
    scene, misses = here.scene, here.state.misses

    def chance(lost: int) -> float:
        rising = scene.active_talk_chance + lost * scene.active_talk_chance_step
        return here.odds(min(rising, scene.active_talk_chance_max))

    if spent := here.out_of("talk"):
        return here.nothing(spent)
    percent = round(100 * chance(misses))
    if dice.random() < chance(misses):
        here.spend("talk")
        return answer(here, because("won-draw", percent=percent), kind)
    here.state = replace(here.state, misses=misses + 1)
    return here.nothing(because("lost-draw", percent=percent, next=round(100 * chance(misses + 1))))


def _repeat(here: Situation, text: str) -> Decision | None:
    *earlier, line = here.state.lines
    people = {same.sender for same in _same_lines(here, line.checksum)}
    if not here.scene.repeat or len(people) < 2 or line.repeated or here.out_of("repeat"):
        return None
    here.spend("repeat")
    here.state = replace(here.state, lines=(*earlier, replace(line, repeated=True)))
    here.note_own_message()
    return Decision(here.state, because("repeating"), "repeat", repeat=text.strip())


def _uncalled(here: Situation) -> Reason:
    if here.scene.group_trigger == "prefix":
        return because("needs-prefix", prefix=here.scene.group_prefix)
    return because("not-addressed")
