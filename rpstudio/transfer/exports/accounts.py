"""A whole account as a ZIP of ordinary files, each of which could be imported by itself."""

from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import IO
from uuid import UUID
from zipfile import ZIP_DEFLATED, ZipFile

from django.db.models import Q
from django.forms import model_to_dict

from characters.knowledge.models import KnowledgeBase
from characters.models import ChatGroup, Persona, Preset
from chatsettings.models import ChatSetting
from rpstudio.accounts.models import User
from rpstudio.transfer.core.card_writing import write_charx
from rpstudio.transfer.core.contents import Account
from rpstudio.transfer.core.names import file_name, stem_of
from rpstudio.transfer.core.ours import GROUP_SUFFIX, write_ours
from rpstudio.transfer.core.text import json_bytes
from rpstudio.transfer.exports.chats import ChatFile
from rpstudio.transfer.exports.creations import (
    character_of,
    definition_of,
    knowledge_of,
    original_of,
    readable,
)
from sessions.access import Visit
from sessions.models import PersonalMount, Session


def account_zip(user: User) -> IO[bytes]:
    file = TemporaryFile()  # noqa: SIM115
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        for path, pieces in _Bundle(user).files():
            with archive.open(path, "w") as member:
                member.writelines(pieces)
    return file


class _Bundle:
    def __init__(self, user: User) -> None:
        self.user = user
        #: What chats and groups call the files that they depend on.
        self.stems: dict[UUID, str] = {}
        self.taken: set[str] = set()

    def files(self) -> Iterator[tuple[str, Iterable[bytes]]]:
        user = self.user
        yield "account.json", [write_ours(self._account())]
        for setting in ChatSetting.objects.owned_by(user).order_by("created_at").iterator(20):
            yield self._path("settings", setting, ".json"), [json_bytes(setting.document, indent=2)]

        # With those of other people's that they use and may copy. Starters are on every site.
        wanted = Q(owner=user) | Q(seats__session__members__user=user) | Q(groups__owner=user)
        personas = Persona.objects.reusable_by(user).filter(pk__in=Persona.objects.filter(wanted))
        for persona in personas.exclude(owner=None).order_by("created_at").iterator(20):
            card = write_charx(character_of(persona, user), original_of(persona, user))
            yield self._path("personas", persona, ".charx"), [card]
        for group in ChatGroup.objects.reusable_by(user).filter(owner=user).order_by("created_at"):
            definition = definition_of(group, user, self.stems)
            yield self._path("groups", group, GROUP_SUFFIX), [write_ours(definition)]
        for session in Session.objects.filter(members__user=user).order_by("created_at"):
            yield self._path("chats", session, ".jsonl"), ChatFile(Visit(session, user), self.stems)

    def _account(self) -> Account:
        user = self.user
        mounts = PersonalMount.objects.filter(user=user, session=None).select_related("setting")
        presets = Preset.objects.owned_by(user).filter(is_implicit=False).order_by("created_at")
        unmounted = KnowledgeBase.objects.owned_by(user).exclude(mounts__persona__owner=user)
        return Account(
            identities=list(user.identities.values("name", "description", "is_default")),
            profiles=[model_to_dict(one, exclude=["id"]) for one in user.sampling_profiles.all()],
            presets=list(presets.values("name", "source")),
            knowledge=list(map(knowledge_of, unmounted)),
            settings=readable(mounts, user),
        )

    def _path(self, folder: str, row: ChatSetting | Persona | ChatGroup | Session, end: str) -> str:
        """Two things of one name get two files, even where letter case makes no difference."""
        name, number = file_name(str(row)), 1
        while (
            path := f"{folder}/{name}{f' ({number})' * (number > 1)}{end}"
        ).lower() in self.taken:
            number += 1
        self.taken.add(path.lower())
        self.stems[row.pk] = stem_of(path)
        return path
