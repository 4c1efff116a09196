from celery import shared_task
from django.utils import timezone

from rpstudio.celery import every
from sessions.tools import errands
from sessions.tools.models import Errand, ToolServer
from sessions.tools.servers import list_tools


@shared_task
def run_errand(errand_id: int) -> None:
    errands.run(errand_id)


@every(30)
def resume_errands() -> None:
    """Those whose worker died, or whose task was lost in a restart."""
    for errand in Errand.objects.filter(lease_until__lt=timezone.now()):
        run_errand.delay(errand.pk)


@every(3600)
def refresh_tool_lists() -> None:
    for server in ToolServer.objects.filter(enabled=True):
        list_tools(server)
