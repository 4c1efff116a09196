from typing import Any

from django.dispatch import receiver

from sessions.ledger.reading import Reader
from sessions.ledger.signals import message_reworded, story_branched, turn_spoken
from sessions.models import Entry, Turn
from sessions.recall.indexing import is_worth_indexing, shelf_for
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


@receiver(turn_spoken)
def index_ahead(stage: Stage, turn: Turn, **signal: Any) -> None:
    """After the reply, with which a worker would otherwise compete."""
    seat = stage.seat_for(turn.seat_id) if stage.session.last_seq > WORTH_INDEXING_AHEAD else None
    if seat and is_worth_indexing(stage, shelf_for(stage, Reader.character(seat))):
        index_later(stage.session.pk)
