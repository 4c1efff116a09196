import os
from collections.abc import Callable
from typing import Any

from celery import Celery, Task

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rpstudio.settings")

app = Celery("rpstudio")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()


def every(seconds: float) -> Callable[[Callable[[], object]], "Task[Any, Any]"]:
    """Make a task that Beat sends this often. Staff can change the pace in the admin."""

    def schedule(function: Callable[[], object]) -> "Task[Any, Any]":
        name = f"{function.__module__}.{function.__name__}"
        # A tick that waited for a worker past the next one is of no use any more.
        options = {"expire_seconds": max(seconds, 30)}
        app.conf.beat_schedule[name] = {"task": name, "schedule": seconds, "options": options}
        return app.task(name=name)(function)

    return schedule
