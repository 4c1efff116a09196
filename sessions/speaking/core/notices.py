"""Tells the model why it has this turn. The notice is for one step, and is never stored."""

from datetime import datetime

from characters.core.scenes import Scene
from sessions.speaking.core.events import Character, Room, TurnKind
from sessions.speaking.core.situation import Situation
from sessions.speaking.core.state import SpeakingState

_OCCASIONS: dict[TurnKind, str] = {
    "reply": "{speaker} is talking to you. Answer them.",
    "follow": "{speaker} has gone on talking, probably to you.",
    "join": "The group is lively. Nobody called you, but you may join in.",
    "interject": "The talk has touched on something you care about. You may join in.",
    "banter": "{speaker} has just spoken, and it is your turn.",
    "afterthought": "You have already answered, and nobody has written since. "
    "Add one short thing only if it is new.",
    "opener": "The group has been quiet for about {minutes} minutes. You may say something "
    "of your own, best of all about what people were discussing.",
    "later": "Earlier you meant to come back to something{about}. Now is the time.",
    "morning": "Your day is starting. Say good morning in your own way.",
    "night": "Your day is ending. Say good night in your own way.",
}
_WAY_OUT = "If you have nothing worth saying, reply with SKIP alone. That is perfectly normal."
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def turn_notice(
    kind: TurnKind,
    state: SpeakingState,
    room: Room,
    character: Character,
    scene: Scene,
    now: datetime,
    *,
    speaker: str = "",
    quote: str = "",
    about: str = "",
    recent_speakers: tuple[str, ...] = (),
) -> str:
    """`speaker` wrote `quote`, the message being answered. `about` is a later element's note."""
    here = Situation(state, room, character, scene, now)
    local = here.local_now
    lines = [
        f"It is {_WEEKDAYS[local.weekday()]}, {local:%Y-%m-%d %H:%M}.",
        f"You are {character.name}, in a {'private' if room.private else 'group'} chat. "
        "Write in the language that it is held in.",
    ]
    if recent_speakers and not room.private:
        lines.append(f"Recently speaking: {', '.join(map(_one_line, recent_speakers))}.")
    if here.phase.activity == "asleep" and kind != "night":
        lines.append("You were asleep and have just been woken. Answer as someone woken would.")
    elif here.phase.activity == "busy":
        lines.append("You are busy with something else, so keep it brief.")
    occasion = _OCCASIONS[kind].format(
        speaker=_one_line(speaker) or "Someone",
        minutes=here.quiet_minutes,
        about=f" ({_one_line(about)})" if about else "",
    )
    lines.append(occasion)
    if quote and not room.private:
        lines.append(f"The message you are answering: “{_one_line(quote)}”")
    if kind != "reply" and character.kind == "character":
        lines.append(_WAY_OUT)
    return "\n".join(lines)


def _one_line(text: str) -> str:
    """People's words cannot start a line of the notice."""
    line = " ".join(text.split())
    return line if len(line) <= 200 else f"{line[:200]}…"
