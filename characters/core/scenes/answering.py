"""When a character answers what people say."""

from typing import Annotated, Literal

from characters.core.scenes.options import (
    HIGHER,
    HOUR,
    LOWER,
    MINUTE,
    SECOND,
    Chance,
    DailyMax,
    Labels,
    ModelName,
    Options,
    Quieter,
    Switch,
    Wait,
    option,
    towards,
)
from rpstudio.problems import gettext_noop as _

_HIGHER_OR_OFF = Quieter(lambda proposed, current: proposed == 0 or proposed > current > 0)


class Answering(Options):
    section = _("Answering in a group")

    group_trigger: Annotated[
        Literal["mention", "prefix", "all"],
        Labels(
            mention=_("Its name, an @ or a reply"),
            prefix=_("The prefix, an @ or a reply"),
            all=_("Every message that is not for someone else"),
        ),
        towards("prefix", "mention"),
    ] = option(
        "mention",
        _("What calls the character"),
        _("In a private chat, every message does."),
    )
    group_prefix: str = option(
        "!",
        _("Prefix"),
        _("With the prefix trigger, a message that starts like this calls the character."),
        max_length=20,
    )
    batch_ms: Annotated[int, HIGHER] = option(
        2 * SECOND,
        _("Wait for more messages"),
        _("Where several people chat, messages this close together get one answer."),
        ge=0,
        le=MINUTE,
    )
    batch_max_ms: Annotated[int, HIGHER] = option(
        5 * SECOND,
        _("Longest wait for more messages"),
        _("The answer starts after this long, even if people are still typing."),
        ge=0,
        le=2 * MINUTE,
    )
    backfill: Annotated[int, LOWER] = option(
        40,
        _("Messages to catch up on"),
        _("How many of the messages that it sat out the character reads when it wakes."),
        ge=1,
        le=1000,
    )
    max_character_turns: Annotated[int, LOWER] = option(
        4,
        _("Character turns in a row"),
        _("After this many, the characters wait for a person."),
        ge=1,
        le=50,
    )


class Following(Options):
    section = _("Staying in a conversation")

    active_window_ms: Annotated[int, LOWER] = option(
        MINUTE,
        _("Attention span"),
        _("How long a conversation stays warm. A room's liveliness is measured over it too."),
        ge=0,
        le=24 * HOUR,
    )
    active_follow: Switch = option(
        True,
        _("Follow on without an @"),
        _("Someone who has just called the character may go on without naming it again."),
    )
    active_max_turns: Annotated[int, LOWER] = option(
        10,
        _("Messages to follow"),
        _("After this many messages without an @, the character must be called again."),
        ge=0,
        le=1000,
    )
    active_group_lines: Annotated[int, _HIGHER_OR_OFF] = option(
        6,
        _("Messages that make a room lively"),
        _("With this many in one attention span, it may answer anyone. 0 switches this off."),
        ge=0,
        le=50,
    )
    active_group_speakers: Annotated[int, HIGHER] = option(
        2,
        _("People who make a room lively"),
        _("Those messages must come from at least this many people."),
        ge=1,
        le=50,
    )
    active_group_batch_scale: Annotated[float, HIGHER] = option(
        2,
        _("Longer listening in a lively room"),
        _("Both waits for more messages are multiplied by this."),
        ge=1,
        le=10,
    )
    active_talk_chance: Chance = option(
        0.05,
        _("Starting chance to join in"),
        _("The chance of answering a message that it may answer but was not called by."),
    )
    active_talk_chance_step: Chance = option(
        0.1,
        _("Rise in that chance"),
        _("Added for each message that it lets pass, until it answers or the talk dies down."),
    )
    active_talk_chance_max: Chance = option(
        0.8,
        _("Highest chance to join in"),
        _("The chance stops rising here."),
    )
    active_talk_daily_max: DailyMax = option(
        100,
        _("Times a day to join in"),
        _("The most answers to messages that did not call it, in each chat."),
    )


class Atmosphere(Options):
    section = _("Reading the room")

    interject: Switch = option(
        True,
        _("Join in on its interests"),
        _("Speak up in a group when the preset's keywords or interests come up."),
    )
    interject_gap_ms: Wait = option(
        30 * SECOND,
        _("Pause before joining in again"),
        _("It does not join in on a topic this soon after it last spoke."),
    )
    interject_daily_max: DailyMax = option(
        20,
        _("Times a day to join in on a topic"),
        _("Counted in each chat, by that chat's calendar day."),
    )
    judge_model: Annotated[ModelName, towards("")] = option(
        "",
        _("Judge model"),
        _("A small, cheap model that decides unclear moments to join in. It needs none."),
    )
    judge_threshold: Annotated[float, HIGHER] = option(
        0.55,
        _("Judge's score needed"),
        _("The character speaks when the judge rates the moment at least this high."),
        ge=0,
        le=1,
    )
    judge_messages: Annotated[int, LOWER] = option(
        12,
        _("Messages that the judge reads"),
        _("The newest messages, as the character sees them."),
        ge=1,
        le=100,
    )
    judge_gap_ms: Wait = option(
        MINUTE,
        _("Pause between questions to the judge"),
        _("The judge is asked at most once in this time."),
    )
    judge_daily_max: DailyMax = option(
        200,
        _("Questions to the judge a day"),
        _("Counted in each chat, by that chat's calendar day."),
    )


class Repeating(Options):
    section = _("Repeating")

    repeat: Switch = option(
        True,
        _("Join in a repeat"),
        _("When two people send the same short text, send it too, once. It costs no model call."),
    )
    repeat_window_ms: Annotated[int, LOWER] = option(
        5 * MINUTE,
        _("Time for a repeat"),
        _("The two messages must be this close together."),
        ge=0,
        le=HOUR,
    )
    repeat_max_chars: Annotated[int, LOWER] = option(
        100,
        _("Longest text to repeat"),
        _("Longer messages are never repeated."),
        ge=1,
        le=1000,
    )
    repeat_daily_max: DailyMax = option(
        20,
        _("Repeats a day"),
        _("Counted in each chat, by that chat's calendar day."),
    )
