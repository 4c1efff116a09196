"""The one gate between a person and a session, for pages, the API and the socket alike."""

from typing import Self
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from chatsettings.core.language.values import Value
from chatsettings.core.schema import StateField
from rpstudio.accounts.models import User
from sessions import loading
from sessions.models import Entry, Member, Session
from sessions.stage import Stage


class Visit(Stage):
    """A session as one of its members has it."""

    def __init__(self, session: Session, user: User) -> None:
        super().__init__(session)
        self.user = user

    def as_seen_by(self, user: User) -> Self:
        """Hand all that is loaded to this member, whose account is then the one just read."""
        self.user = user
        self.user = self.member.user
        return self

    @property
    def member(self) -> Member:
        member = self.member_for(self.user.pk)
        if member is None or not member.user.is_active:
            raise Http404
        return member

    @property
    def is_host(self) -> bool:
        return self.member.user_id == self.session.host_id

    @property
    def can_direct(self) -> bool:
        """Rewind, regenerate, edit state, narrate and reset."""
        return self.is_host or self.member.is_cohost

    @property
    def may_set_any_option(self) -> bool:
        subjects = (
            [self.session.group] if self.session.speaker_mode else [s.persona for s in self.cast]
        )
        return self.user.is_staff or any(
            each and each.owner_id == self.user.pk for each in subjects
        )

    @property
    def visible_fields(self) -> dict[str, StateField]:
        return {name: f for name, f in self.book.fields.items() if f.visibility == "visible"}

    @property
    def visible_state(self) -> dict[str, Value]:
        values = self.book.values(self.state)
        return {name: values[name] for name in self.visible_fields}

    def mark_read(self) -> None:
        if self.member.read_seq < (seq := self.session.last_message_seq):
            Member.objects.filter(pk=self.member.pk).update(read_seq=seq)

    def can_edit(self, entry: Entry) -> bool:
        if entry.source == Entry.Source.USER:
            return entry.author_id == self.user.pk
        return self.can_direct

    def require_host(self) -> None:
        if not self.is_host:
            raise PermissionDenied(_("Only the host can do that."))

    def require_voice(self) -> None:
        if self.muted_until(self.member.user):
            raise PermissionDenied(_("A moderator has muted you here for now."))

    def require_director(self) -> None:
        self.require_voice()
        if not self.can_direct:
            raise PermissionDenied(_("Only the host and co-hosts can do that."))

    def message(self, entry_id: int) -> Entry:
        return get_object_or_404(self.session.entries.messages(), pk=entry_id)

    def own_message(self, entry_id: int) -> Entry:
        entry = self.message(entry_id)
        if not self.can_edit(entry):
            raise PermissionDenied(_("You can change only your own messages."))
        return entry


def visit(user: User, session_id: UUID) -> Visit:
    """To anyone but a member, the session does not exist."""
    try:
        return Visit(loading.session(session_id), user).as_seen_by(user)
    except Session.DoesNotExist:
        raise Http404 from None
