"""When a character speaks without being spoken to."""

from typing import Annotated

from characters.core.scenes.options import (
    HIGHER,
    HOUR,
    LOWER,
    MINUTE,
    PERSONAL,
    SECOND,
    Chance,
    DailyMax,
    Options,
    Switch,
    Wait,
    option,
)
from rpstudio.problems import gettext_noop as _


class SpeakingUp(Options):
    section = _("Speaking up")

    proactive: Switch = option(
        True,
        _("Speak up in groups"),
        _("When off, a group gets no openers, afterthoughts, greetings or remarks on a topic."),
    )
    proactive_opener: Switch = option(
        True,
        _("Break a silence"),
        _("Start a topic in a group that has gone quiet. This never happens in a private chat."),
    )
    proactive_chance: Chance = option(
        0.35,
        _("Chance to speak up"),
        _("It applies whenever it could break a silence or add an afterthought in a group."),
    )
    proactive_daily_max: DailyMax = option(
        4,
        _("Silences broken a day"),
        _("A try counts even if the model then has nothing to say."),
    )
    proactive_check_ms: Annotated[int, HIGHER] = option(
        10 * MINUTE,
        _("Time between looks at a quiet group"),
        _("At each look it may speak up, by the chance above."),
        ge=SECOND,
        le=24 * HOUR,
    )
    proactive_idle_ms: Wait = option(
        45 * MINUTE,
        _("Silence before speaking up"),
        _("How long the group must have been quiet."),
    )
    proactive_fresh_ms: Annotated[int, LOWER] = option(
        24 * HOUR,
        _("Silence after which it gives up"),
        _("A group where no person has spoken for this long is left alone."),
        ge=0,
        le=30 * 24 * HOUR,
    )
    proactive_gap_ms: Wait = option(
        2 * HOUR,
        _("Time between broken silences"),
        _("The least time from one try to the next in the same group."),
    )
    proactive_from_hour: Annotated[int, HIGHER] = option(
        9,
        _("Break silences from (hour)"),
        _("In the chat's time zone. The hours may cross midnight."),
        ge=0,
        le=24,
    )
    proactive_to_hour: Annotated[int, LOWER] = option(
        23,
        _("Break silences until (hour)"),
        _("It stops as this hour begins. The same hour twice means all day."),
        ge=0,
        le=24,
    )
    later: Switch = option(
        True,
        _("Come back to something later"),
        _("Let the character promise to go on in a while, and do so."),
    )
    later_daily_max: DailyMax = option(
        6,
        _("Times a day to come back to something"),
        _("Counted in each chat, by that chat's calendar day."),
    )
    greetings: Switch = option(
        True,
        _("Morning and night greetings"),
        _("Greet at the times in the preset's rhythm, once a day each."),
    )
    private_greetings: Annotated[bool, PERSONAL] = option(
        False,
        _("Greet me in this private chat"),
        _("Only the person in the chat can switch this on."),
    )
    dormant_days: Annotated[int, LOWER] = option(
        3,
        _("Days until a chat rests"),
        _("A chat that nobody has opened for this long gets no unprompted messages."),
        ge=1,
        le=365,
    )

    @property
    def proactive_hours(self) -> frozenset[int]:
        start = self.proactive_from_hour
        length = (self.proactive_to_hour - start) % 24 or 24
        return frozenset((start + passed) % 24 for passed in range(length))


class Afterthoughts(Options):
    section = _("Afterthoughts")

    active_chime: Switch = option(
        True,
        _("Afterthoughts in groups"),
        _("After answering in a group that then stays quiet, sometimes add one more thing."),
    )
    active_chime_idle_ms: Wait = option(
        20 * SECOND,
        _("Quiet before an afterthought in a group"),
        _("Any new message cancels the afterthought."),
    )
    active_chime_max: Annotated[int, LOWER] = option(
        1,
        _("Afterthoughts for one message"),
        _("The most in a group until a person writes again. One never leads to another."),
        ge=0,
        le=10,
    )
    active_chime_daily_max: DailyMax = option(
        12,
        _("Afterthoughts a day in a group"),
        _("A try counts even if the model then has nothing to say."),
    )
    private_afterthought: Switch = option(
        True,
        _("Afterthoughts in private chats"),
        _("After answering someone who then stays quiet, sometimes add one more thing."),
    )
    private_afterthought_idle_ms: Wait = option(
        15 * SECOND,
        _("Quiet before a private afterthought"),
        _("Any new message cancels the afterthought."),
    )
    private_afterthought_chance: Chance = option(
        0.3,
        _("Chance of a private afterthought"),
        _("This applies once after each answer."),
    )
    private_afterthought_daily_max: DailyMax = option(
        10,
        _("Private afterthoughts a day"),
        _("A try counts even if the model then has nothing to say."),
    )
