"""A file goes when the last message that holds it does."""

from typing import Any

from django.db.models import QuerySet
from django.dispatch import receiver

from sessions.attachments.models import Attachment
from sessions.attachments.sending import hold
from sessions.ledger import signals
from sessions.ledger.writing import amend
from sessions.models import Entry
from sessions.stage import Stage


@receiver(signals.message_reworded)
def drop_with_message(stage: Stage, entry: Entry, **kwargs: Any) -> None:
    if entry.erased and entry.data.pop("attachments", None):
        amend(stage, entry, data=entry.data)
        _let_go(Attachment.messages.through.objects.filter(entry=entry))


@receiver(signals.session_ending)
def drop_with_chat(stage: Stage, **kwargs: Any) -> None:
    _let_go(Attachment.messages.through.objects.filter(entry__session=stage.session))


@receiver(signals.story_branched)
def share_with_branch(stage: Stage, branch: Stage, **kwargs: Any) -> None:
    holders = stage.session.entries.filter(attachments__isnull=False)
    for copy in branch.session.entries.filter(seq__in=holders.values("seq")):
        hold(copy)


def _let_go(holds: QuerySet[Any]) -> None:
    if files := list(holds.values_list("attachment", flat=True)):
        holds.delete()
        Attachment.objects.filter(pk__in=files, messages=None).delete()
