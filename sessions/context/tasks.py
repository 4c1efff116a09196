from celery import shared_task

from sessions.context import summaries


@shared_task
def summarise(seat_id: int, payer: int) -> None:
    summaries.catch_up(seat_id, payer)
