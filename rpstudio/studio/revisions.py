"""The one way to change a creation: each save is kept, and others get only what is published."""

import json
from itertools import accumulate

from django.db import transaction
from django.db.models import F
from django.dispatch import Signal
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from rpstudio.accounts.models import User
from rpstudio.accounts.storage import charge_storage
from rpstudio.studio.models import C, Content, Creation, Revision

#: A creation's oldest revisions go once it has more than this many, or this many characters.
KEPT, KEPT_CHARACTERS = 200, 50_000_000

#: A `creation` was changed, in its draft or for everyone. It is sent in the transaction.
saved = Signal()


def draft_of(row: Creation) -> Content:
    """The saved changes that are not published yet."""
    newest = row.history.defer("content").first()
    return {key: newest.content[key] for key in newest.unpublished} if newest else {}


def working_content(row: Creation) -> Content:
    """What the owner is working on: the draft, over what was published."""
    return row.content() | draft_of(row)


@transaction.atomic
def save(row: Creation, changes: Content, *, publish: bool = False) -> bool:
    """Keep the changes as a revision. Returns False if they wait in a draft.

    `row` is saved as it is given, so it must not carry changes of its own.
    """
    if row._state.adding:
        row.adopt(row.content() | changes)
        _charge(row, record(row, row.content()))
        return True

    # Takes the row's lock, and leaves `revision` alone: a draft must not empty any cache.
    type(row)._base_manager.filter(pk=row.pk).update(revision=F("revision"))
    row.refresh_from_db()
    live, newest = row.content(), row.history.first()
    draft = {key: newest.content[key] for key in newest.unpublished} if newest else {}
    before = live | draft
    if newest is None or newest.content != before:
        record(row, before, list(draft))  # It was imported, or changed through the API.

    content = before | changes
    unpublished = [key for key in content if content[key] != live.get(key)]
    if unpublished and (publish or not row.is_shared):
        row.adopt(content)
        content, unpublished = row.content(), []
    if (content, set(unpublished)) != (before, set(draft)):
        revision = record(row, content, unpublished)
        # A draft was paid for when it was saved, so a full account can still hide or publish it.
        if before | changes != before:
            _charge(row, revision)
        saved.send(type(row), creation=row)
    return not unpublished


def discard_draft(row: Creation) -> None:
    """Go back to what is published. The draft stays in the history."""
    save(row, row.content())


@transaction.atomic
def duplicate(row: C, owner: User) -> C:
    """A private copy. Only the owner's own copy has the draft in it."""
    content = working_content(row) if row.owner_id == owner.pk else row.content()
    copy = row.blank_copy(owner)
    save(copy, content | {"name": name_of_copy(content["name"])})
    return copy


def name_of_copy(name: str) -> str:
    return _("%(name)s (copy)") % {"name": Truncator(name).chars(180)}


def record(row: Creation, content: Content, unpublished: list[str] | None = None) -> Revision:
    size = len(json.dumps(content, ensure_ascii=False))
    revision = row.history.create(content=content, unpublished=unpublished or [], size=size)
    ids, sizes = zip(*row.history.values_list("pk", "size"), strict=True)
    fitting = sum(total <= KEPT_CHARACTERS for total in accumulate(sizes[:KEPT]))
    if too_old := ids[max(fitting, 2) :]:
        Revision.objects.filter(pk__in=too_old).delete()
    return revision


def _charge(row: Creation, revision: Revision) -> None:
    if row.owner:
        charge_storage(row.owner, revision, revision.size)
