"""Whether scheduled work gets done. A tick counts once Beat has sent it and a worker has run it."""

import time

from django.core.cache import cache
from django.utils.translation import gettext_lazy as _

from rpstudio.llm.alerts import alert_staff

TICK_SECONDS = 30
STALLED_SECONDS = 300
_KEY = "beat:last-tick"


def tick() -> None:
    cache.set(_KEY, time.time(), None)


def silence() -> float:
    """With no tick on record, as after a restart of Redis, the count starts now."""
    return max(0, time.time() - (cache.get_or_set(_KEY, time.time, None) or 0))


def alert_if_stalled() -> None:
    if silence() > STALLED_SECONDS:
        alert_staff(
            "beat-stalled",
            _("RP Studio's scheduled work has stopped"),
            _(
                "No scheduled task has run for five minutes. Replies still work, but greetings, "
                "memory and summaries are waiting. Check that Beat and a worker are running."
            ),
        )
