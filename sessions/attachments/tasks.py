from datetime import timedelta

from django.utils import timezone

from rpstudio.celery import every
from sessions.attachments.models import Attachment


@every(3600)
def drop_unsent_attachments() -> None:
    yesterday = timezone.now() - timedelta(days=1)
    Attachment.objects.filter(messages=None, created_at__lt=yesterday).delete()
