from datetime import timedelta

from django.utils import timezone

from rpstudio.celery import every
from rpstudio.llm.models import Call, Tally

KEEP_DAYS = 90


@every(6 * 3600)
def prune_meter() -> int:
    """Delete old calls and tallies, and return how many calls went."""
    cutoff = timezone.now() - timedelta(days=KEEP_DAYS)
    Tally.objects.filter(day__lt=cutoff.date()).delete()
    old, total = Call.objects.filter(at__lt=cutoff).values("pk"), 0
    # In batches, because SQLite lets no reply be stored while a delete runs.
    while deleted := Call.objects.filter(pk__in=old[:5000]).delete()[0]:
        total += deleted
    return total
