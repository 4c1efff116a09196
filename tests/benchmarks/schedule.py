"""What Beat's look at the chats costs: `python -m tests.benchmarks.schedule`."""

import os
from datetime import timedelta
from statistics import median
from time import thread_time

import django
import time_machine
from django.core.management import call_command

DUE = 200


def milliseconds(work):
    started = thread_time()
    work()
    return 1000 * (thread_time() - started)


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from rpstudio.accounts.models import User
    from sessions.models import Seat, Session, Turn
    from sessions.speaking.schedule import check_due_seats
    from sessions.starting import start_session
    from tests.sessions.speaking.company import NOON, character, troupe

    call_command("migrate", verbosity=0)
    host = User.objects.create_user("host", is_staff=True)
    ada = character(host, "Ada", "rhythm: {greet: {morning: '12:00'}}")
    for more in (1_000, 9_000, 90_000):
        chats = Session.objects.bulk_create(Session(host=host) for _ in range(more))
        Seat.objects.bulk_create(
            Seat(session=chat, persona=ada, check_at=NOON + timedelta(days=1)) for chat in chats
        )
        idle = median(milliseconds(check_due_seats) for _ in range(50))
        print(f"{Seat.objects.count():>7,} chats, none due: {idle:.2f} ms of CPU a tick")

    group = troupe(host, ada)
    with time_machine.travel(NOON - timedelta(minutes=30)) as clock:
        for _ in range(DUE):
            start_session(host, group)
        clock.move_to(NOON)
        busy = milliseconds(check_due_seats)
    assert Turn.objects.count() == DUE
    print(f"{DUE} greetings due among them: {busy / DUE:.1f} ms of CPU each")


if __name__ == "__main__":
    main()
