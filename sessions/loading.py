"""The rows that a stage is made of. Every message and every open page reads them.

They are sorted here: for so few, that is quicker than the database is at it.
"""

from datetime import datetime
from operator import attrgetter
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Q, QuerySet

from characters.core.scenes import Layer
from characters.models import GroupMount, PersonaMount, SiteScene
from chatsettings.models import ChatSetting
from rpstudio.compiled import compiled
from sessions.models import Member, Mute, PersonalMount, Seat, Session, Turn

Part = TypeVar("Part", Member, Seat, Turn)

#: What a turn needs of a setting besides its compiled rules, in the order of the model's fields.
_HEADING = ("id", "owner_id", "name", "visibility", "allow_reuse", "revision")


def session(session_id: UUID) -> Session:
    for found in _session(session_id):
        return found
    raise Session.DoesNotExist


def members(of: Session) -> list[Member]:
    return _parts(of, _members(of.pk), "pk")


def seats(of: Session) -> list[Seat]:
    return _parts(of, _seats(of.pk), "pk")


def unfinished_turns(of: Session) -> list[Turn]:
    return _parts(of, _turns(of.pk), "due_at", "pk")


def site_scene() -> Layer | None:
    return next((scene for (scene,) in _site_scene()), None)


def creators_settings(of: Session) -> list[ChatSetting]:
    if of.speaker_mode:
        return _settings(_group_mounts(of.group_id) if of.group_id else [])
    return _settings(_persona_mounts(of.pk))


def personal_settings(of: Session) -> list[ChatSetting]:
    return _settings(_personal_mounts(of.pk, of.host_id))


@compiled
def mutes(session_id: UUID, now: datetime) -> QuerySet[Mute]:
    in_force = Mute.objects.in_force(now)
    personas = Seat.objects.filter(session=session_id).values("persona")
    people = Member.objects.filter(session=session_id).values("user")
    return in_force.filter(session=session_id).union(
        in_force.filter(session=None, persona__in=personas),
        in_force.filter(session=None, person__in=people),
        all=True,
    )


def _parts(of: Session, rows: list[Part], *order: str) -> list[Part]:
    for row in rows:
        row.session = of
    return sorted(rows, key=attrgetter(*order))


def _settings(headings: list[Any]) -> list[ChatSetting]:
    return [ChatSetting.from_db("default", _HEADING, row[2:]) for row in sorted(headings)]


@compiled
def _session(pk: UUID) -> QuerySet[Session]:
    return Session.objects.filter(pk=pk)


@compiled
def _members(session_id: UUID) -> QuerySet[Member]:
    return Member.objects.filter(session=session_id).select_related("user", "identity").order_by()


@compiled
def _seats(session_id: UUID) -> QuerySet[Seat]:
    return Seat.objects.filter(session=session_id).select_related("persona__preset").order_by()


@compiled
def _turns(session_id: UUID) -> QuerySet[Turn]:
    return Turn.objects.unfinished().filter(session=session_id)


@compiled
def _site_scene() -> QuerySet[SiteScene, tuple[Layer]]:
    return SiteScene.objects.values_list("scene")


@compiled
def _group_mounts(group_id: UUID) -> QuerySet[Any]:
    return _headings(GroupMount.objects.filter(group=group_id))


@compiled
def _persona_mounts(session_id: UUID) -> QuerySet[Any]:
    seated = Seat.objects.filter(session=session_id, has_left=False).values("persona")
    return _headings(PersonaMount.objects.filter(persona__in=seated))


@compiled
def _personal_mounts(session_id: UUID, user_id: int) -> QuerySet[Any]:
    here = Q(session=session_id) | Q(session=None)
    return _headings(PersonalMount.objects.filter(here, user=user_id))


def mounts_in_force(mounts: QuerySet[Any]) -> QuerySet[Any]:
    return mounts.filter(setting__taken_down_at=None)


def _headings(mounts: QuerySet[Any]) -> QuerySet[Any]:
    in_force = mounts_in_force(mounts).order_by()
    return in_force.values_list("position", "pk", *(f"setting__{n}" for n in _HEADING))
