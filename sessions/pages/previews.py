"""The newest message of each chat in a list, as its reader has it, in a fixed number of queries."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any
from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from characters.models import GroupMount, PersonaMount
from chatsettings.core.options import replace_options
from chatsettings.models import ChatSetting
from rpstudio.accounts.models import User
from sessions.access import Visit
from sessions.display.items import sender_of
from sessions.display.markup import to_plain_text
from sessions.ledger.reading import Reader, view
from sessions.loading import mounts_in_force
from sessions.models import Entry, Member, PersonalMount, Seat, Session

LENGTH = 120
#: Only this much of a message's Markdown is read.
SOURCE_LENGTH = 600

#: HTML can fold or style text out of sight, so a preview ends where it begins.
_HTML = re.compile(r"<[A-Za-z!/]")


def previews(user: User, chats: Sequence[Session]) -> dict[UUID, str]:
    """For chats that `chats_of` gave. It is empty where the newest message is not for them."""
    rows = _Rows(user, chats)
    return {
        chat.pk: _preview(_Listed(chat, user, rows), entry)
        for chat in chats
        if (entry := rows.newest.get(chat.pk)) and rows.has_reader(chat)
    }


def _preview(chat: Visit, entry: Entry) -> str:
    seen = view(chat, entry, Reader.person(chat.member), depth=0).safe_text
    prose = replace_options(_HTML.split(seen, maxsplit=1)[0], lambda label, sends: label)
    text = _one_line(prose[:SOURCE_LENGTH])
    if text and entry.source == Entry.Source.USER and entry.author_id == chat.user.pk:
        return _("You: %(text)s") % {"text": text}
    if text and not chat.is_private:
        return _("%(name)s: %(text)s") % {"name": sender_of(entry), "text": text}
    return text


@lru_cache(maxsize=5000)
def _one_line(markdown: str) -> str:
    """Cached by the text itself, so it can be neither stale nor another reader's."""
    return Truncator(" ".join(to_plain_text(markdown).split())).chars(LENGTH, "…")


class _Rows:
    """What `sessions.loading` reads for one chat, for all of these at once."""

    def __init__(self, user: User, chats: Sequence[Session]) -> None:
        self._user, ids = user, [chat.pk for chat in chats]
        latest = Entry.objects.messages().filter(session=OuterRef("pk")).order_by("-seq")
        each = Session.objects.filter(pk__in=ids).values(entry=Subquery(latest.values("pk")[:1]))
        self.newest = {entry.session_id: entry for entry in Entry.objects.filter(pk__in=each)}
        members = Member.objects.filter(session__in=ids).select_related("user", "identity")
        self.members = _by("session_id", members)

        personas = {seat.persona_id for chat in chats for seat in chat.seats.all()} - {None}
        groups = {chat.group_id for chat in chats} - {None}
        own = PersonalMount.objects.filter(Q(session__in=ids) | Q(session=None), user=user)
        self.on_personas = _by(
            "persona_id", _in_force(PersonaMount.objects.filter(persona__in=personas))
        )
        self.on_groups = _by("group_id", _in_force(GroupMount.objects.filter(group__in=groups)))
        self.personal = list(_in_force(own))

    def has_reader(self, chat: Session) -> bool:
        """They may have been removed since the list was read."""
        return any(member.user_id == self._user.pk for member in self.members[chat.pk])


class _Listed(Visit):
    """A visit that reads nothing for itself."""

    def __init__(self, session: Session, user: User, rows: _Rows) -> None:
        super().__init__(session, user)
        self._rows = rows

    @cached_property
    def members(self) -> list[Member]:
        return self._told_apart(self._rows.members[self.session.pk])

    @cached_property
    def seats(self) -> list[Seat]:
        return list(self.session.seats.all())

    @cached_property
    def _creators_settings(self) -> list[ChatSetting]:
        if self.session.speaker_mode:
            return [mount.setting for mount in self._rows.on_groups[self.session.group_id]]
        seated = (seat.persona_id for seat in self.seats if not seat.has_left)
        return [mount.setting for pk in seated for mount in self._rows.on_personas[pk]]

    def _mounted_by_host(self) -> list[ChatSetting]:
        here = (None, self.session.pk)
        return [mount.setting for mount in self._rows.personal if mount.session_id in here]


def _in_force(mounts: QuerySet[Any]) -> QuerySet[Any]:
    headed = mounts.select_related("setting").defer("setting__document", "setting__rehearsals")
    return mounts_in_force(headed)


def _by(key: str, rows: Iterable[Any]) -> defaultdict[object, list[Any]]:
    grouped: defaultdict[object, list[Any]] = defaultdict(list)
    for row in rows:
        grouped[getattr(row, key)].append(row)
    return grouped
