from datetime import timedelta
from threading import Thread

import time_machine
from celery.beat import Service
from django.db import connection
from django.utils import timezone
from django_celery_beat.models import PeriodicTask

from rpstudio.celery import app
from tests.sessions.speaking.company import character, troupe
from tests.waiting import wait_until


def test_the_real_beat_fires_a_greeting(talk, ming, model):
    model.always("Morning, all.")
    now = timezone.now()
    ada = character(ming, "Ada", f"rhythm: {{greet: {{morning: '{now:%H:%M}'}}}}")
    with time_machine.travel(now - timedelta(minutes=5)):
        chat = talk(troupe(ming, ada))
    beat = Service(app, max_interval=0.2, scheduler_cls=app.conf.beat_scheduler)

    def run():
        beat.start()
        beat.scheduler._finalize.cancel()  # It would write once more as the process exits.
        connection.close()

    thread = Thread(target=run)
    thread.start()
    try:
        wait_until(lambda: chat.session.last_message_seq, "the greeting", timeout=60)
    finally:
        beat.stop()
        thread.join()
    chat.wait()
    assert chat.texts == ["Morning, all."]
    assert PeriodicTask.objects.get(task="sessions.speaking.tasks.check_due_seats").total_run_count
