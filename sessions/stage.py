"""A session with who and what is in it, loaded for one piece of work."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property, lru_cache
from itertools import chain
from typing import Self
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from pydantic_core import from_json, to_json

from characters.core.scenes import Layer, Scene, merge
from characters.knowledge.library import library_of
from characters.models import Persona, Playable
from chatsettings.core.rulebook import Rulebook
from chatsettings.core.state import State
from chatsettings.core.variables import MEMORY_READER, SPEECH_READER, SYSTEM_READER
from chatsettings.models import ChatSetting
from chatsettings.rulebooks import Mount, rulebook_for
from rpstudio.accounts.models import User
from rpstudio.llm.routing import Route, route_for
from rpstudio.studio.models import Creation, Visibility
from sessions import events, kept_rules, loading
from sessions.models import Member, Mute, Seat, Session, Turn
from sessions.speaking.core.mentions import fold


class Stage:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.now = timezone.now()
        self._is_changing = False

    @classmethod
    def load(cls, session_id: UUID) -> Self:
        return cls(loading.session(session_id))

    @contextmanager
    def changing(self, *, quietly: bool = False) -> Iterator[None]:
        """The one way to write to a session: in order, under a new revision, then announced.

        Slow work, such as running rules, is done before this, since on SQLite the lock is the
        whole site's. What was loaded for that work is kept unless somebody else wrote meanwhile.
        """
        if self._is_changing:
            yield
            return
        with transaction.atomic():
            self._lock()
            self._is_changing = True
            try:
                yield
            finally:
                self._is_changing = False
            self.session.save()
            if not quietly:
                self.announce()
            if any(turn.is_waiting for turn in self.turns):
                events.wake_dispatchers()

    def announce(self) -> None:
        events.announce(self.session.pk, self.session.revision)

    def _lock(self) -> None:
        row = Session.objects.filter(pk=self.session.pk)
        if not row.filter(revision=self.session.revision).update(revision=F("revision") + 1):
            self.session = row.select_for_update().get()
            self.forget()
        self.session.revision += 1
        self.now = timezone.now()

    def forget(self) -> None:
        """Load everything but the session's own row again when it is next needed."""
        for name in list(vars(self)):
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(self, name)

    # People

    @cached_property
    def members(self) -> list[Member]:
        return self._told_apart(loading.members(self.session))

    def _told_apart(self, members: list[Member]) -> list[Member]:
        seated = [] if self.is_private else [seat for seat in self.seats if not seat.has_left]
        readers = (*members, *seated, SYSTEM_READER, SPEECH_READER, MEMORY_READER)
        names = Counter(fold(str(reader)) for reader in readers)
        for member in members:
            member.shares_name = names[fold(member.name)] > 1
        return members

    def member_for(self, user_id: int | None) -> Member | None:
        return next((member for member in self.members if member.user_id == user_id), None)

    @property
    def host(self) -> Member:
        return self.member_for(self.session.host_id) or self.members[0]

    @property
    def is_private(self) -> bool:
        """One person with one persona."""
        return not (self.session.is_room or self.session.speaker_mode)

    # Characters

    @cached_property
    def seats(self) -> list[Seat]:
        """Everyone who has ever sat here, since old messages still show their faces."""
        return loading.seats(self.session)

    @property
    def cast(self) -> list[Seat]:
        """The seats that can speak: their persona is still there, and still shared."""
        group = self.session.group
        if self.session.speaker_mode and not (
            group and self._is_open(group) and not group.is_taken_down
        ):
            return []
        return [
            seat
            for seat in self.seats
            if seat.persona
            and not (seat.has_left or seat.persona.is_silenced)
            and (self._is_open(seat.persona) or (group and seat.persona.owner_id == group.owner_id))
        ]

    def seat_for(self, seat_id: int | None) -> Seat | None:
        return next((seat for seat in self.cast if seat.pk == seat_id), None)

    def _is_open(self, creation: Creation) -> bool:
        shared = creation.visibility != Visibility.PRIVATE
        return shared or creation.owner_id == self.session.host_id

    # Behaviour

    @cached_property
    def _site_scene(self) -> Layer | None:
        return loading.site_scene()

    def layers(self, persona: Persona | None) -> dict[str, Layer | None]:
        group = self.session.group
        return {
            "site": self._site_scene,
            "persona": persona.scene if persona else None,
            "group": group.scene if group else None,
            "session": self.session.scene,
        }

    def scene(self, seat: Seat | None) -> Scene:
        return _merged(to_json([*self.layers(seat.persona if seat else None).values()]))

    @cached_property
    def _creators_settings(self) -> list[ChatSetting]:
        return loading.creators_settings(self.session)

    @cached_property
    def _personal_settings(self) -> list[ChatSetting]:
        if not self.is_private:
            return []
        mounted = self._mounted_by_host()
        return [setting for setting in mounted if setting not in self._creators_settings]

    def _mounted_by_host(self) -> list[ChatSetting]:
        return loading.personal_settings(self.session)

    @property
    def settings(self) -> list[ChatSetting]:
        """The chat settings in force, without their sources. In a group, only the group's own."""
        return [*self._creators_settings, *self._personal_settings]

    @property
    def _subject(self) -> Playable | None:
        """The group or persona that the chat was started from, while it exists."""
        if self.session.speaker_mode:
            return self.session.group
        return next((seat.persona for seat in self.seats if not seat.has_left), None)

    @property
    def _creators_mounts(self) -> list[Mount]:
        return [(setting.pk, setting.revision) for setting in self._creators_settings]

    @cached_property
    def _creators_book(self) -> Rulebook:
        return rulebook_for(self._creators_mounts)

    @cached_property
    def book(self) -> Rulebook:
        personal = {setting.pk: setting.revision for setting in self._personal_settings}
        guests = () if self.may_read_settings(self.session.host_id) else personal
        return rulebook_for([*self._creators_mounts, *personal.items()], guests=frozenset(guests))

    @cached_property
    def earlier_rules(self) -> kept_rules.Earlier:
        """Rules that have gone and still guard old messages. A creator's own chat has none."""
        if not self.session.kept_rules:
            return []
        eras = list(kept_rules.earlier(self.session, self._creators_book))
        subject = self._subject if eras and not self.session.is_room else None
        return [] if subject and subject.owner_id == self.session.host_id else eras

    def note_rules(self, seq: int) -> None:
        """From this position on, messages are written under the rules of now."""
        kept_rules.note(self.session, seq, self._creators_book, self._creators_settings)
        vars(self).pop("earlier_rules", None)

    @property
    def state(self) -> State:
        return State.from_json(self.session.state)

    @property
    def seed(self) -> str:
        return self.session.seed.hex

    # Who may look behind the scenes

    def owns_setting(self, user_id: int | None, setting_id: UUID) -> bool:
        owners = (setting.owner_id for setting in self.settings if setting.pk == setting_id)
        return user_id is not None and user_id in owners

    def may_read_settings(self, user_id: int) -> bool:
        readable = (setting.is_reusable_by(user_id) for setting in self.settings)
        closed_by = {owner for _span, era in self.earlier_rules for owner in era.closed_by}
        return all(readable) and closed_by <= {user_id}

    @cached_property
    def shows_traces(self) -> bool:
        """A trace reveals prompts and thoughts: it is for a host who may read all their sources."""
        host = self.session.host_id
        personas = [seat.persona for seat in self.seats if seat.persona]
        bases = (base for persona in personas for base in library_of(persona).bases)
        parts = chain([self.session.group], personas, bases)
        readable = all(part.is_reusable_by(host) for part in parts if part)
        return readable and self.may_read_settings(host) and not self.session.is_room

    def route(self, seat: Seat | None, payer: User, *preferred: str) -> Route:
        """The model for this seat's calls: the first named that the payer may use."""
        chosen = (self.session, self.session.group, seat and seat.persona)
        models = (*preferred, *(part.model for part in chosen if part))
        return route_for(payer, *models, confidential=not self.shows_traces)

    # What is going on

    @cached_property
    def turns(self) -> list[Turn]:
        """The unfinished turns. Whoever queues or ends one keeps this list true."""
        return loading.unfinished_turns(self.session)

    @property
    def is_busy(self) -> bool:
        return any(turn.keeps_busy for turn in self.turns)

    @cached_property
    def mutes(self) -> list[Mute]:
        return loading.mutes(self.session.pk, self.now)

    def muted_until(self, who: Seat | User) -> datetime | None:
        key = (who.persona_id, None) if isinstance(who, Seat) else (None, who.pk)
        ends = (mute.until for mute in self.mutes if (mute.persona_id, mute.person_id) == key)
        return max(ends, default=None)


@lru_cache(maxsize=500)
def _merged(layers: bytes) -> Scene:
    """Cached by the layers themselves, so it cannot be stale."""
    return merge(*from_json(layers))
