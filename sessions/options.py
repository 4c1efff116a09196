"""What can be changed about a chat, apart from its story."""

from django.db import transaction

from characters.core.scenes import (
    Layer,
    PresetKind,
    check_overrides,
    louder_keys,
    merge,
    patched,
)
from rpstudio.problems import Problem, Refused, gettext_noop, refuse_errors
from sessions.access import Visit
from sessions.ledger.signals import session_ending
from sessions.ledger.writing import storable
from sessions.models import Session
from sessions.speaking import waking
from sessions.turns.queue import cancel


def rename(chat: Visit, title: str) -> None:
    chat.require_host()
    if not (title := storable(title).strip()):
        raise Refused(Problem("title.empty", gettext_noop("Give the chat a name."), path="title"))
    with chat.changing():
        chat.session.title = title


def change_scene(chat: Visit, patch: Layer) -> None:
    """Add to the chat's own overrides. A null takes one out."""
    with chat.changing():
        personas = [seat.persona for seat in chat.cast] or [None]
        for persona in personas:
            *beneath, current = chat.layers(persona).values()
            proposed = check_overrides(patched(current, patch), beneath)
            kind = persona.preset.text.kind if persona else None
            if kind:
                merge(*beneath, proposed).require_kind(kind)
            if not chat.may_set_any_option:
                _refuse_louder(chat, beneath, proposed, kind)
        chat.session.scene = proposed
        waking.reschedule(chat)


def _refuse_louder(
    chat: Visit, beneath: list[Layer | None], proposed: Layer, kind: PresetKind | None
) -> None:
    scene = merge(*beneath, proposed)
    louder = louder_keys(merge(*beneath, chat.session.scene), scene, kind)
    if chat.can_direct:
        # Going back towards what the creator chose undoes one's own change, and is no louder.
        louder = [key for key in louder if key in louder_keys(merge(*beneath, {}), scene, kind)]
    wording = gettext_noop(
        "Only the creator can change “%(key)s” that way. You can make a chat quieter or cheaper."
    )
    refuse_errors(Problem("scene.not-allowed", wording, {"key": key}, path=key) for key in louder)


def delete_session(chat: Visit, *, keep_memories: bool = False) -> None:
    chat.require_host()
    with transaction.atomic():
        with chat.changing():
            cancel(chat, chat.turns)
            session_ending.send(Session, stage=chat, keep_memories=keep_memories)
        Session.objects.filter(pk=chat.session.pk).delete()
