from celery import shared_task

from rpstudio.celery import every
from sessions.speaking import judge, schedule


@every(10)
def check_due_seats() -> None:
    schedule.check_due_seats()


@shared_task(name="sessions.judge_atmosphere")
def judge_atmosphere(seat_id: int) -> None:
    judge.judge_atmosphere(seat_id)
