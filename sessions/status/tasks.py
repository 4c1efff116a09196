from celery import shared_task
from django.utils import timezone

from rpstudio.celery import every
from sessions.status import queue, reviewing
from sessions.status.models import Review


@shared_task
def run_review(review_id: int) -> None:
    reviewing.run(review_id)


@every(20)
def start_due_reviews() -> None:
    """Retries, reviews that waited out a rewind, and those that a restart interrupted."""
    for review in Review.objects.filter(due_at__lte=timezone.now()).order_by("due_at")[:200]:
        queue.start(review)
