from datetime import timedelta

from django.utils import timezone

from rpstudio.celery import every
from rpstudio.transfer.models import Batch, Report

KEPT_FOR = timedelta(days=30)


@every(24 * 3600)
def forget_old_reports() -> None:
    """Those of files that made nothing new. The others go with what they made."""
    long_ago = timezone.now() - KEPT_FOR
    Report.objects.filter(created_at__lt=long_ago, digest="").delete()
    Batch.objects.filter(updated_at__lt=long_ago, reports=None).delete()
