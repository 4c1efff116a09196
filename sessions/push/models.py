from django.db import models
from django.utils import timezone

from rpstudio.accounts.models import User


class Device(models.Model):
    """One browser that a person has asked to be notified on, as its push service knows it."""

    user = models.ForeignKey(User, models.CASCADE, related_name="devices")
    endpoint = models.URLField(max_length=2000, unique=True)
    p256dh = models.CharField(max_length=100)
    auth = models.CharField(max_length=30)
    #: Off, a notification tells neither who wrote nor what, since anyone may see a lock screen.
    shows_text = models.BooleanField(default=False)
    #: Ties it to the password of its time: a new one signs other browsers out, and silences them.
    sign_in = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"device {self.pk}"
