from typing import Any

from django.dispatch import receiver

from sessions.ledger.signals import message_reworded, story_branched
from sessions.models import Entry
from sessions.recall.models import IndexedMessage
from sessions.recall.tasks import index_later
from sessions.stage import Stage

#: A shorter chat is indexed in a moment, if it ever needs to be.
WORTH_INDEXING_AHEAD = 200


@receiver(message_reworded)
def forget_old_words(entry: Entry, **signal: Any) -> None:
    """At once, so that deleted words are not kept until somebody next searches."""
    IndexedMessage.objects.filter(entry=entry).delete()


@receiver(story_branched)
def index_branch(branch: Stage, seq: int, **signal: Any) -> None:
    if seq > WORTH_INDEXING_AHEAD:
        index_later(branch.session.pk)
