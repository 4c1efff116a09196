from datetime import timedelta

from django.contrib.contenttypes.models import ContentType
from django.utils import timezone

from characters.models import ChatGroup, Persona, Upload
from characters.models.uploads import pictures_in, upload_path
from rpstudio.celery import every
from rpstudio.studio.models import Revision

UPLOADS_KEPT = timedelta(days=30)


@every(24 * 3600)
def drop_old_uploads() -> None:
    kinds = ContentType.objects.get_for_models(Persona, ChatGroup).values()
    drafts = Revision.objects.filter(kind__in=kinds).exclude(unpublished=[])
    contents = drafts.values_list("content", flat=True).iterator()
    needed = {upload_path(name) for content in contents for name in pictures_in(content)}
    for upload in Upload.objects.filter(created_at__lt=timezone.now() - UPLOADS_KEPT):
        if upload.image.name not in needed:
            upload.delete()
