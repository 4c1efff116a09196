"""The hidden copies in which a creator chats with their drafts before anyone else gets them."""

from collections.abc import Iterator
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.dispatch import receiver

from characters.models import Preset
from characters.models.attachments import ATTACHMENTS
from rpstudio.studio import revisions
from rpstudio.studio.models import C, Content, Creation, CreationQuerySet


@transaction.atomic
def with_drafts(row: C) -> C:
    """The row itself or, if it or one of its owner's parts has a draft, a copy that has them."""
    content = _drafted(row)
    return row if content == row.content() else _trial(row, content)


@receiver(revisions.saved)
def _follow_saves(creation: Creation, **signal: Any) -> None:
    """A chat with a copy gets each later save, as a chat with a private persona does."""
    itself = type(creation).objects.filter(pk=creation.pk)
    for rows in (itself, *creation.uses_of(creation.pk)):
        # A part that only the draft mounts is used by the copy, and not yet by its original.
        using = Q(trial_of__in=rows) | Q(pk__in=rows, trial_of__isnull=False)
        tried = rows.model.objects.filter(using, owner=creation.owner_id)
        for trial in tried.select_related("trial_of"):
            _trial(trial.trial_of, _drafted(trial.trial_of))


def drafted_parts(row: Creation) -> Iterator[Creation]:
    """Publishing the row does not publish these."""
    content = revisions.working_content(row)
    lists = (_own_parts(row, key, content) for key in ATTACHMENTS[type(row)])
    for parts in (_followed_preset(row, content), *lists):
        named = parts.with_unpublished().only("name", "trial_of")
        yield from (part for part in named if part.unpublished)


def _drafted(row: Creation) -> Content:
    content = revisions.working_content(row)
    for preset in _followed_preset(row, content):
        content["source"] = revisions.working_content(preset)["source"]
    for key in ATTACHMENTS.get(type(row), ()):
        tried = {str(part.pk): str(with_drafts(part).pk) for part in _own_parts(row, key, content)}
        content[key] = [tried.get(pk, pk) for pk in content[key]]
    return content


def _followed_preset(row: Creation, content: Content) -> CreationQuerySet[Any]:
    if not content.get("from_preset"):
        return Preset.objects.none()
    own = Preset.objects.filter(pk=content["from_preset"], owner=row.owner_id)
    return own.filter(source=content["source"])


def _own_parts(row: Creation, key: str, content: Content) -> CreationQuerySet[Any]:
    kind = ATTACHMENTS[type(row)][key].target
    return kind.objects.filter(pk__in=content[key], owner=row.owner_id)


def _trial(row: C, content: Content) -> C:
    assert row.owner
    trial = type(row).objects.filter(trial_of=row).first() or row.blank_copy(row.owner)
    trial.trial_of = row
    # It takes only what changed, or each save would copy its picture files anew.
    taken = trial.history.values_list("content", flat=True).first() or {}
    if changes := {key: value for key, value in content.items() if value != taken.get(key)}:
        trial.adopt(trial.content() | changes | {"from_preset": ""})
        trial.history.all().delete()
        revisions.record(trial, content)
    return trial
