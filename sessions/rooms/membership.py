"""Who stays in a room, and who runs it."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.dispatch import receiver
from django.http import Http404
from django.utils.translation import gettext as _

from rpstudio.accounts.leaving import account_closing
from rpstudio.accounts.models import User
from rpstudio.problems import Problem, Refused, gettext_noop
from sessions.access import Visit
from sessions.editing import erase
from sessions.ledger.notices import tell
from sessions.models import Entry, Member, Session
from sessions.options import end_session
from sessions.rooms.models import RoomLink, new_secret
from sessions.speaking import waking
from sessions.stage import Stage


def leave(chat: Visit) -> None:
    """What the person wrote stays. A host who leaves is followed by a co-host, if there is one."""
    with chat.changing():
        if len(chat.members) == 1:
            wording = gettext_noop("You are the only one here. Delete the chat instead.")
            raise Refused(Problem("room.last-member", wording))
        _see_out(chat, chat.member, "left")


def may_remove(chat: Visit, member: Member) -> bool:
    """The host may remove anyone else, and a co-host ordinary members."""
    is_plain = not member.is_cohost and member.user_id != chat.session.host_id
    return member != chat.member and (chat.is_host or (chat.can_direct and is_plain))


def remove(chat: Visit, member_id: int) -> None:
    with chat.changing():
        member = _other(chat, member_id)
        if not chat.is_host:
            chat.require_director()
        if not may_remove(chat, member):
            raise PermissionDenied(_("Only the host can do that."))
        _see_out(chat, member, "removed")
        # They know the old link.
        RoomLink.objects.filter(session=chat.session).update(secret=new_secret())


def set_cohost(chat: Visit, member_id: int, is_cohost: bool) -> None:
    with chat.changing():
        chat.require_host()
        member = _other(chat, member_id)
        member.is_cohost = is_cohost
        member.save(update_fields=["is_cohost"])
        if is_cohost:
            tell(chat, "cohost", member.name)


def hand_over(chat: Visit, member_id: int) -> None:
    with chat.changing():
        chat.require_host()
        member = _other(chat, member_id)
        if not member.user.is_active:
            wording = gettext_noop("That account is suspended.")
            raise Refused(Problem("room.host-suspended", wording))
        _make_host(chat, member)


def _other(chat: Visit, member_id: int) -> Member:
    for member in chat.members:
        if member.pk == member_id and member != chat.member:
            return member
    raise Http404


def _see_out(stage: Stage, member: Member, how: str) -> None:
    tell(stage, how, member.name)
    if member.user_id == stage.session.host_id:
        others = (other for other in stage.members if other != member)
        _make_host(stage, max(others, key=lambda other: (other.user.is_active, other.is_cohost)))
    member.delete()
    stage.forget()


def _make_host(stage: Stage, member: Member) -> None:
    """The old host's reply profile and link are their own, and do not pass on."""
    stage.session.host, stage.session.profile = member.user, None
    RoomLink.objects.filter(session=stage.session).delete()
    tell(stage, "new-host", member.name)
    waking.reschedule(stage)


@receiver(account_closing)
def _leave_every_room(user: User, **details: Any) -> None:
    rooms = Session.objects.filter(is_room=True)
    for session in rooms.filter(pk__in=Entry.objects.filter(author=user).values("session")):
        stage = Stage(session)
        with stage.changing():
            for message in session.entries.filter(author=user, kind=Entry.Kind.MESSAGE):
                erase(stage, message)
    for session in rooms.filter(members__user=user):
        stage = Stage(session)
        if len(stage.members) == 1:
            end_session(stage)
        elif member := stage.member_for(user.pk):
            with stage.changing():
                _see_out(stage, member, "left")
