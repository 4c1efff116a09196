from uuid import uuid4

from django.db import models
from django.utils import timezone

from rpstudio.accounts.models import User
from sessions.models import Entry


def attachment_path(attachment: "Attachment", filename: str) -> str:
    return f"attachments/{attachment.pk.hex}"


class Attachment(models.Model):
    """A picture, kept as JPEG, or a text file, kept as UTF-8."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    owner = models.ForeignKey(User, models.CASCADE, related_name="+")
    name = models.CharField(max_length=200)
    is_image = models.BooleanField()
    file = models.FileField(upload_to=attachment_path)
    #: The message that it was sent with, and that message's copies in branches.
    messages = models.ManyToManyField(Entry, related_name="attachments")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.name

    def read(self) -> bytes:
        with self.file.open("rb") as stored:
            return stored.read()
