from uuid import UUID

from celery import shared_task
from django.core.cache import cache
from django.db import transaction

from rpstudio.celery import every
from sessions.ledger.reading import Reader
from sessions.models import Session
from sessions.recall.indexing import BATCH, catch_up, shelf_for
from sessions.recall.models import IndexedMessage, Shelf
from sessions.stage import Stage

#: How long a job that was lost keeps another from being sent.
PENDING_SECONDS = 120


def index_later(session_id: UUID) -> None:
    """So that the next turn finds the index ready."""

    def send() -> None:
        if cache.add(f"indexing:{session_id}", True, PENDING_SECONDS):
            index_chat.delay(str(session_id))

    transaction.on_commit(send, robust=True)


@shared_task
def index_chat(session_id: str) -> None:
    """The characters' views. A person's is indexed when they first search, if it differs."""
    if session := Session.objects.filter(pk=session_id).first():
        stage = Stage(session)
        for reader in map(Reader.character, stage.cast):
            catch_up(stage, shelf_for(stage, reader), reader)
    cache.delete(f"indexing:{session_id}")


@every(60)
def sweep_shelves() -> None:
    """A batch at a time, since on SQLite nobody's message is stored during one."""
    for shelf in Shelf.objects.filter(session=None):
        while IndexedMessage.objects.filter(pk__in=shelf.messages.all()[:BATCH]).delete()[0]:
            pass
        shelf.delete()
