"""Ordered lists of other creations that a persona or a group is built from."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Model, Q, QuerySet
from django.utils.functional import Promise

from rpstudio.accounts.models import User
from rpstudio.studio.models import Creation


@dataclass(frozen=True)
class Attachment:
    label: str | Promise
    target: type[Creation]
    read: Callable[[Any], Iterable[object]]
    write: Callable[[Any, list[str]], object]

    def ids(self, row: Creation) -> list[str]:
        return [str(pk) for pk in self.read(row)]

    def choices(self, row: Creation, user: User) -> QuerySet[Any]:
        """What it already has stays, even if that is no longer shared for reuse."""
        reusable = self.target.objects.reusable_by(user).values("pk")
        held = self.ids(row) if row.owner_id == user.pk else []
        return self.target.objects.filter(Q(pk__in=reusable) | Q(pk__in=held))

    def replace(self, row: Creation, ids: list[str]) -> None:
        """Leaves out whatever has been deleted, or is not the owner's to use."""
        if ids != self.ids(row):
            assert row.owner
            found = self.choices(row.trial_of or row, row.owner)
            if row.trial_of:
                found |= self.target.objects.filter(owner=row.owner)
            allowed = set(map(str, found.filter(pk__in=ids).values_list("pk", flat=True)))
            self.write(row, [pk for pk in dict.fromkeys(ids) if pk in allowed])


#: By model, and then by the key that the list has in its content.
ATTACHMENTS: dict[type[Model], dict[str, Attachment]] = defaultdict(dict)


def attach(
    model: type[Model],
    key: str,
    label: str | Promise,
    target: type[Creation],
    *,
    read: Callable[[Any], Iterable[object]],
    write: Callable[[Any, list[str]], object],
) -> None:
    """Give the model's editor a picker, whose list is part of its drafts, revisions and copies."""
    ATTACHMENTS[model][key] = Attachment(label, target, read, write)


def attach_in_order(
    model: type[Model], key: str, label: str | Promise, link: Any, holder: str, held: str
) -> None:
    """For a `link` model with the foreign keys `holder` and `held`, and a `position`."""

    def read(row: Creation) -> Iterable[object]:
        return link.objects.filter(**{holder: row.pk}).values_list(held, flat=True)

    def write(row: Creation, ids: list[str]) -> None:
        link.objects.filter(**{holder: row}).exclude(**{f"{held}__in": ids}).delete()
        for position, pk in enumerate(ids):
            link.objects.update_or_create({"position": position}, **{holder: row, f"{held}_id": pk})

    attach(model, key, label, getattr(link, held).field.remote_field.model, read=read, write=write)
