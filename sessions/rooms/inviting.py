"""Opening a chat to other people, and coming in by its link."""

from django.http import Http404
from django.shortcuts import get_object_or_404

from rpstudio.accounts.models import User
from rpstudio.problems import Problem, Refused, gettext_noop
from sessions.access import Visit
from sessions.ledger.notices import tell
from sessions.ledger.signals import room_opened
from sessions.models import Entry, Member, Session
from sessions.rooms.cast import require_free_name
from sessions.rooms.models import RoomLink
from sessions.speaking import waking
from sessions.stage import Stage
from sessions.starting import start_session
from sessions.turns.queue import cancel

MOST_PEOPLE = 50

#: What a character thought and looked up, which no member has seen.
_UNSEEN = (Entry.Kind.THOUGHT, Entry.Kind.TOOL_CALL, Entry.Kind.TOOL_RESULT, Entry.Kind.NARRATIVE)


def has_private_past(stage: Stage) -> bool:
    """Whether guests would read something that was said with nobody else there."""
    said = stage.session.entries.filter(kind=Entry.Kind.MESSAGE).exclude(data__has_key="greeting")
    return not stage.session.is_room and said.exists()


def invite(chat: Visit, *, share_past: bool = False) -> Visit:
    """Make a link. Unless its host shares it, a private chat stays so and a new room starts."""
    chat.require_host()
    if has_private_past(chat) and not share_past:
        chat = _start_afresh(chat)
    with chat.changing():
        chat.require_host()
        if not chat.session.is_room:
            _open(chat)
        RoomLink.objects.get_or_create(session=chat.session)
    return chat


def _start_afresh(chat: Visit) -> Visit:
    if not chat.cast:
        raise Refused(Problem("speaker.none", gettext_noop("No character here can speak now.")))
    subject = chat.session.group or chat.cast[0].persona
    assert subject
    return start_session(chat.user, subject, is_room=True)


def _open(stage: Stage) -> None:
    """From now on, so that nothing more is written in confidence while the link waits."""
    session = stage.session
    cancel(stage, stage.turns)
    unseen = session.entries.filter(kind__in=_UNSEEN)
    unseen.update(hidden_from_model=True, revision=session.revision)
    session.is_room = True
    stage.forget()
    room_opened.send(Session, stage=stage)
    waking.reschedule(stage)


def revoke(chat: Visit) -> None:
    with chat.changing(quietly=True):
        chat.require_host()
        RoomLink.objects.filter(session=chat.session).delete()


def room_behind(secret: str) -> Stage:
    return Stage(get_object_or_404(Session, link__secret=secret, host__is_active=True))


def join(user: User, secret: str, name: str) -> Stage:
    """`name` is one of the person's identities, or becomes one."""
    room = room_behind(secret)
    with room.changing():
        if not RoomLink.objects.filter(secret=secret).exists():
            raise Http404
        if room.member_for(user.pk):
            return room
        if len(room.members) >= MOST_PEOPLE:
            wording = gettext_noop("This room is full: it holds %(most)s people.")
            raise Refused(Problem("room.full", wording, {"most": MOST_PEOPLE}))
        require_free_name(room, name)
        identity = user.identities.filter(name=name).first()
        if identity is None and name != user.username:
            identity = user.identities.create(name=name)
        Member.objects.create(session=room.session, user=user, identity=identity)
        room.session.last_opened_at = room.now
        tell(room, "joined", name)
    return room
