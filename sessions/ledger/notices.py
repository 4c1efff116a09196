"""Announcements to a room, stored as codes so that each member reads them in their own language."""

from django.utils.translation import gettext_lazy as _

from sessions.ledger.writing import append
from sessions.models import Entry
from sessions.stage import Stage

WORDS = {
    "cohost": _("%(name)s is now a co-host."),
    "joined": _("%(name)s joined."),
    "left": _("%(name)s left."),
    "removed": _("%(name)s was removed."),
    "new-host": _("%(name)s is now the host."),
    "rewound": _("%(name)s rewound the story."),
    "regenerated": _("%(name)s asked for another reply."),
    "chose-variant": _("%(name)s chose another version of the reply."),
    "edited-reply": _("%(name)s changed a character's message."),
    "edited-state": _("%(name)s changed the story's state."),
    "narrated": _("%(name)s is narrating."),
    "moderated": _("A moderator removed a message."),
}


def tell_room(stage: Stage, code: str, name: str = "") -> None:
    """A person alone knows what they did, and is told nothing."""
    if stage.session.is_room:
        tell(stage, code, name)


def tell(stage: Stage, code: str, name: str = "") -> None:
    append(stage, Entry(kind=Entry.Kind.NOTICE, sender=name, data={"code": code}))
