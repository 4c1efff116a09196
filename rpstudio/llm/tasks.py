from datetime import timedelta

from celery import shared_task
from celery.signals import beat_init
from django.utils import timezone

from rpstudio.celery import every
from rpstudio.llm.core.habits import may_open_thoughts, presumed
from rpstudio.llm.models import Call, Habit, Tally
from rpstudio.llm.probing import check
from rpstudio.llm.routing import environment_target

KEEP_DAYS = 90
#: Seconds before each further try at a model whose server may be starting along with the site.
EXAMINE_AGAIN_AFTER = (10, 30, 60, 300, 900)


@beat_init.connect
def _examine_at_start(**signal: object) -> None:
    examine_environment_model.delay()


@shared_task
def examine_environment_model() -> None:
    """Give it the connection test that other models get when they are added, for its habit."""
    target = environment_target()
    if not (target and may_open_thoughts(target)):
        return
    habit = {"origin": target.origin, "may_think": True}
    if Habit.objects.filter(**habit).exists():
        return
    if check(target).works:
        # A model that did as expected left no row, and would be tested at every start.
        Habit.objects.get_or_create({"evidence": presumed(target)}, **habit)
    elif waits := EXAMINE_AGAIN_AFTER[examine_environment_model.request.retries :]:
        raise examine_environment_model.retry(
            countdown=waits[0], max_retries=len(EXAMINE_AGAIN_AFTER)
        )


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
