"""A new chat, with its greetings."""

from django.db import transaction

from characters.core.scenes import Layer
from characters.models import ChatGroup, Persona
from chatsettings.core.prompts import Place, render_prompt
from chatsettings.core.state import Effect, State
from rpstudio.accounts.models import User
from rpstudio.accounts.rates import throttle
from sessions.access import Visit
from sessions.context.composing import variables_for
from sessions.ledger import rewinding
from sessions.ledger.writing import append, commit, new_message, next_seq, plan, storable
from sessions.models import Entry, Member, Seat, Session
from sessions.options import change_scene
from sessions.speaking import waking


def start_session(
    user: User, subject: Persona | ChatGroup, scene: Layer | None = None, *, is_room: bool = False
) -> Visit:
    throttle(user, "chat")
    with transaction.atomic():
        chat = seat_everyone(user, subject, is_room=is_room)
        if scene:
            change_scene(chat, scene)
    if isinstance(subject, ChatGroup):
        _greet(chat, None, subject.name, [subject.opening])
    else:
        _greet(chat, chat.seats[0], subject.name, subject.greetings)
    return chat


def seat_everyone(user: User, subject: Persona | ChatGroup, *, is_room: bool = False) -> Visit:
    """A session in which nothing has been said yet."""
    session = Session(title=subject.name, host=user, is_room=is_room)
    if isinstance(subject, ChatGroup):
        session.group, session.speaker_mode = subject, subject.speaker_mode
        personas = [casting.persona for casting in subject.castings.select_related("persona")]
    else:
        personas = [subject]
    session.save(force_insert=True)
    identity = user.identities.filter(is_default=True).first()
    Member.objects.create(session=session, user=user, identity=identity)
    Seat.objects.bulk_create(Seat(session=session, persona=p, name=p.name) for p in personas)
    return Visit(session, user)


def _greet(chat: Visit, seat: Seat | None, name: str, sources: list[str]) -> None:
    """Each greeting is a variant of one reply, so only the one that is showing counts."""
    signature = {"source": Entry.Source.SYSTEM, "sender": "system"}
    if seat:
        signature = {"source": Entry.Source.CHARACTER, "sender": name}
    variables = variables_for(chat, chat.member, name)
    # Written down, so that a creator who later changes a default moves nothing in this chat.
    defaults = chat.book.values(State())
    opening = Effect(changes=defaults, defaults=defaults)
    start = State().after(opening)
    greetings = []
    for source in filter(str.strip, sources):
        text, effect = render_prompt(
            source, Place.GREETING, variables, chat.book, start, seed=chat.seed
        )
        message = new_message(chat.user, text=storable(text), seat=seat, **signature)
        message.data["greeting"] = True
        greetings.append((effect, plan(chat, [message], start.after(effect))))

    with chat.changing():
        if opening:
            append(chat, Entry(kind=Entry.Kind.EDIT), opening)
        slot = next_seq(chat)
        for index, (effect, planned) in enumerate(greetings):
            if index:
                rewinding.set_aside(chat, greetings[index - 1][1].messages[0])
            [message] = planned.messages
            message.slot, message.variant = slot, next_seq(chat) if index else slot
            if effect:
                thought = Entry(kind=Entry.Kind.THOUGHT, slot=slot, variant=message.variant)
                append(chat, thought, effect)
            commit(chat, planned)
        if len(greetings) > 1:
            rewinding.set_aside(chat, message)
            rewinding.bring_back(chat, slot, slot)
        waking.reschedule(chat)
    chat.mark_read()
