"""What can be changed about a chat, apart from its story."""

from collections.abc import Iterable

from django.db import transaction
from django.dispatch import receiver

from characters.core.scenes import (
    Layer,
    PresetKind,
    check_overrides,
    louder_keys,
    merge,
    patched,
)
from chatsettings.models import ChatSetting
from rpstudio.accounts.leaving import account_closing
from rpstudio.accounts.models import Identity, User
from rpstudio.llm.models import SamplingProfile
from rpstudio.problems import Problem, Refused, gettext_noop, refuse_errors
from sessions.access import Visit
from sessions.ledger.signals import session_ending
from sessions.ledger.writing import storable
from sessions.models import PersonalMount, Session
from sessions.speaking import waking
from sessions.stage import Stage
from sessions.turns.queue import cancel


def rename(chat: Visit, title: str) -> None:
    chat.require_host()
    if not (title := storable(title).strip()):
        raise Refused(Problem("title.empty", gettext_noop("Give the chat a name."), path="title"))
    with chat.changing():
        chat.session.title = title


def play_as(chat: Visit, identity: Identity | None) -> None:
    with chat.changing():
        chat.member.identity = identity
        chat.member.save(update_fields=["identity"])


def shape_replies(chat: Visit, note: str, model: str, profile: SamplingProfile | None) -> None:
    chat.require_host()
    with chat.changing():
        chat.session.note, chat.session.model, chat.session.profile = note, model, profile


def mount_own(chat: Visit, here: Iterable[ChatSetting], everywhere: Iterable[ChatSetting]) -> None:
    with chat.changing():
        for session, settings in ((chat.session, here), (None, everywhere)):
            PersonalMount.objects.filter(user=chat.user, session=session).delete()
            PersonalMount.objects.bulk_create(
                PersonalMount(user=chat.user, session=session, setting=setting, position=position)
                for position, setting in enumerate(settings)
            )


def change_scene(chat: Visit, patch: Layer, *, whole: bool = False) -> None:
    """Add to the chat's own overrides, where a null takes one out, or replace them whole."""
    with chat.changing():
        personas = [seat.persona for seat in chat.cast] or [None]
        for persona in personas:
            *beneath, current = chat.layers(persona).values()
            proposed = check_overrides(patched(None if whole else current, patch), beneath)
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
    end_session(chat, keep_memories=keep_memories)


@transaction.atomic
def end_session(stage: Stage, *, keep_memories: bool = False) -> None:
    with stage.changing():
        cancel(stage, stage.turns)
        session_ending.send(Session, stage=stage, keep_memories=keep_memories)
    Session.objects.filter(pk=stage.session.pk).delete()


@receiver(account_closing)
def end_private_chats(user: User, **_: object) -> None:
    for session in Session.objects.filter(host=user, is_room=False):
        end_session(Stage(session))
