"""Why a character spoke or kept quiet, in words for the people in the chat.

They never give away the preset: no keyword, interest or mute phrase is named.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rpstudio.problems import Translate
from rpstudio.problems import gettext_noop as _

_CALL = _("Call it by name, with an @, or by replying to one of its messages.")
_WRITE = _("Write something new.")
_LIFT = _("Wait, or lift the mute. Only staff can lift a mute that staff set.")
_SETTING = _("The creator can change this in the scene.")

#: For each code: what happened, and what would change it.
WORDS: dict[str, tuple[str, str]] = {
    "called": (_("It was spoken to, and is answering."), ""),
    "picked": (_("It was chosen to speak next."), ""),
    "merged": (_("It is waiting for people to finish, and will answer them together."), ""),
    "won-draw": (_("It decided to speak, on a chance of %(percent)s%%."), ""),
    "breaking-silence": (
        _("It is breaking a silence of %(minutes)s minutes, on a chance of %(percent)s%%."),
        "",
    ),
    "afterthought": (
        _("It has answered, and will add something if nobody writes for %(seconds)s seconds."),
        "",
    ),
    "no-afterthought": (
        _("It has answered, and lost the draw for an afterthought at %(percent)s%%."),
        _WRITE,
    ),
    "topic": (_("The talk turned to something that it cares about."), ""),
    "judge-asked": (_("It is weighing whether to join in."), _CALL),
    "judge-agreed": (_("It judged this a good moment to join in."), ""),
    "repeating": (_("Two people said the same thing, and it joined in."), ""),
    "greeting": (_("It is time for its greeting."), ""),
    "later": (_("It means to come back to this at %(time)s."), ""),
    "starting": (_("It is writing."), ""),
    "spoke": (_("It has spoken, and is waiting for someone else to."), _WRITE),
    "spoke-up": (_("It spoke up unasked, and is waiting for someone else to speak."), _WRITE),
    "reset": (_("The conversation has started afresh."), _WRITE),
    "nothing-yet": (_("Nothing has been said that it could answer."), _WRITE),
    "hushed": (_("It was told to be quiet, and is muted for %(minutes)s minutes."), _LIFT),
    "muted": (_("It is muted. Minutes left: %(minutes)s."), _LIFT),
    "muted-long": (_("It is muted until %(time)s."), _LIFT),
    "was-muted": (_("It was muted at the time, but no longer is."), _WRITE),
    "asleep": (_("It is asleep until %(time)s."), _("It still answers when it is called.")),
    "always-asleep": (_("Its sleeping hours last all day."), _CALL),
    "was-asleep": (_("It was asleep at the time, but is awake now."), _CALL),
    "not-addressed": (_("The last message did not call it."), _CALL),
    "needs-prefix": (
        _("The last message did not call it."),
        _("Start a message with %(prefix)s, or @ it."),
    ),
    "for-someone-else": (_("The last message was meant for someone else."), _CALL),
    "not-picked": (
        _("It has not been picked to speak."),
        _("Call it with an @, or press its name above the message box."),
    ),
    "directing": (_("The director is choosing who speaks."), ""),
    "withheld": (_("A rule of this chat kept it from answering the last message."), _WRITE),
    "host-suspended": (
        _("The host's account is suspended, so the characters here do not speak."),
        _("Start a chat of your own."),
    ),
    "left": (_("The host has taken it out of this chat."), _("Ask the host.")),
    "taken-down": (_("Staff have taken it, its preset or its group down."), ""),
    "withdrawn": (_("Its creator has deleted it or its group, or no longer shares it."), ""),
    "followed-enough": (_("It has followed as many messages as it will without a call."), _CALL),
    "lost-draw": (
        _("It could have joined in, but lost the draw at %(percent)s%%."),
        _("Keep talking: the next chance is %(next)s%%. It always answers when it is called."),
    ),
    "lost-own-draw": (_("It could have spoken up, but lost the draw at %(percent)s%%."), _CALL),
    "just-spoke": (_("It spoke a moment ago, and is letting others talk."), _CALL),
    "busy": (_("It is busy, and less ready to join in."), _CALL),
    "judge-declined": (_("It judged this a poor moment to join in."), _CALL),
    "judge-failed": (_("The model that judges when to join in gave no answer."), _CALL),
    "quota-spent": (
        _("It has spoken up like this as often as it may today (%(limit)s)."),
        _("The count starts again at midnight. It always answers when it is called."),
    ),
    "characters-wait": (
        _("The characters have had their turns in a row (%(limit)s), and wait for a person."),
        _("Write something, or ask them to go on."),
    ),
    "chose-silence": (_("It read the chat, and chose to say nothing."), _WRITE),
    "failed": (_("The model failed to give a reply."), _("Try again.")),
    "stopped": (_("Its reply was stopped."), _WRITE),
    "reset-refused": (_("Only the host may start this chat afresh."), _("Ask the host.")),
    "switched-off": (_("Speaking up like this is switched off."), _SETTING),
    "plain-preset": (_("This character speaks only when it is spoken to."), _CALL),
    "private-chat": (_("It never starts a conversation in a private chat."), _WRITE),
    "not-opted-in": (
        _("It greets in a private chat only when asked to."),
        _("Switch on greetings in this chat's options."),
    ),
    "dormant": (_("Nobody has opened this chat for days."), _("Open the chat.")),
    "never-engaged": (_("Nobody has spoken to it here yet."), _CALL),
    "stale-room": (_("No person has written here for a long time."), _WRITE),
    "not-idle": (_("The group has not been quiet for long enough."), _CALL),
    "off-hours": (_("It breaks a silence only from %(start)s:00 to %(end)s:00."), _CALL),
    "too-soon": (_("It had a chance to break the silence not long ago."), _CALL),
    "opened-elsewhere": (_("It has just spoken up in another group."), _CALL),
    "already-greeted": (_("It has given this greeting today."), ""),
    "too-late": (_("The moment for it has passed."), _CALL),
    "unchanged": (_("Nothing has changed."), ""),
}


@dataclass(frozen=True, slots=True)
class Reason:
    code: str
    blanks: Mapping[str, str | int] = field(default_factory=dict)

    def message(self, translate: Translate = str) -> str:
        return translate(WORDS[self.code][0]) % self.blanks

    def remedy(self, translate: Translate = str) -> str:
        """What would change it. Empty when nothing needs to."""
        wording = WORDS[self.code][1]
        return wording and translate(wording) % self.blanks


def because(code: str, **blanks: str | int) -> Reason:
    return Reason(code, blanks)
