"""Which characters are in a chat, and how they take turns."""

from django.db.models import Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from characters.models import Persona, SpeakerMode
from chatsettings.core.variables import MEMORY_READER, SPEECH_READER, SYSTEM_READER
from rpstudio.problems import Problem, Refused, gettext_noop
from sessions.access import Visit
from sessions.ledger.notices import tell
from sessions.ledger.signals import seat_vacated
from sessions.models import Seat
from sessions.speaking import waking
from sessions.speaking.core.mentions import fold
from sessions.stage import Stage
from sessions.turns.queue import cancel

MOST_CHARACTERS = 30


def require_free_name(stage: Stage, name: str) -> None:
    """Rules keep secrets by the reader's name, so no two in a chat may share one."""
    taken = (*waking.names_in(stage), SYSTEM_READER, SPEECH_READER, MEMORY_READER)
    if fold(name) in map(fold, taken):
        wording = gettext_noop("Someone here is already called %(name)s.")
        raise Refused(Problem("room.name-taken", wording, {"name": name}))


def newcomers(chat: Visit) -> QuerySet[Persona]:
    """The personas that the host may bring in: their own, the starters, and those they know."""
    user, group = chat.user, chat.session.group
    known = Seat.objects.filter(session__members__user=user).values("persona")
    familiar = Q(owner=user) | Q(owner=None) | Q(pk__in=known)
    if not chat.session.speaker_mode:
        allowed = Persona.objects.open_to(user).filter(familiar, trial_of=None)
    elif group is None:
        allowed = Persona.objects.none()
    else:
        allowed = Persona.objects.filter(pk__in=group.castings.values("persona"))
        # A stranger in the cast would be told the group's prompt, and could repeat it.
        if group.is_reusable_by(user.pk):
            allowed |= Persona.objects.reusable_by(user).filter(familiar)
    if not all(each.user.age_confirmed_at for each in chat.members if each != chat.member):
        allowed = allowed.exclude(Persona.mature_ones())
    return allowed.exclude(pk__in=[seat.persona_id for seat in chat.cast]).order_by("name")


def may_replace(chat: Visit) -> bool:
    """A persona's rules leave with it, and whatever they hid in old messages would show."""
    is_own_business = chat.is_private or not chat.settings
    return (
        not chat.session.speaker_mode and is_own_business and chat.may_read_settings(chat.user.pk)
    )


def bring_in(chat: Visit, persona: Persona) -> None:
    """Add a character to a group. In a chat with one character, it takes that one's place."""
    with chat.changing():
        chat.require_host()
        persona = get_object_or_404(newcomers(chat), pk=persona.pk)
        if not chat.session.speaker_mode:
            _make_way(chat, persona)
        if len(chat.cast) >= MOST_CHARACTERS:
            wording = gettext_noop("A chat holds at most %(most)s characters.")
            raise Refused(Problem("cast.full", wording, {"most": MOST_CHARACTERS}))
        require_free_name(chat, persona.name)
        chat.session.seats.update_or_create(
            persona=persona, defaults={"name": persona.name, "has_left": False}
        )
        chat.forget()
        tell(chat, "joined", persona.name)
        waking.reschedule(chat)


def _make_way(chat: Visit, successor: Persona) -> None:
    if not may_replace(chat):
        wording = gettext_noop("This chat's rules belong to its character. Start a new chat.")
        raise Refused(Problem("cast.has-rules", wording))
    for seat in chat.seats:
        if not seat.has_left:
            if chat.session.title == seat.name:
                chat.session.title = successor.name
            _vacate(chat, seat)
    # The options were allowed by one creator, and made for one kind of preset.
    chat.session.scene, chat.session.failure = {}, None


def send_off(chat: Visit, seat_id: int) -> None:
    with chat.changing():
        chat.require_host()
        seated = [seat for seat in chat.seats if not seat.has_left]
        seat = next((seat for seat in seated if seat.pk == seat_id), None)
        if seat is None:
            raise Http404
        if [seat] in (seated, chat.cast):
            wording = gettext_noop("A chat needs at least one character.")
            raise Refused(Problem("cast.empty", wording))
        _vacate(chat, seat)


def _vacate(stage: Stage, seat: Seat) -> None:
    cancel(stage, (turn for turn in stage.turns if turn.seat_id == seat.pk))
    seat.has_left, seat.check_at = True, None
    seat.save(update_fields=["has_left", "check_at"])
    seat_vacated.send(Seat, stage=stage, seat=seat)
    tell(stage, "left", str(seat))


def set_speaker_mode(chat: Visit, mode: SpeakerMode) -> None:
    with chat.changing():
        chat.require_host()
        if not chat.session.speaker_mode:
            raise Http404
        chat.session.speaker_mode = mode
        waking.reschedule(chat)
