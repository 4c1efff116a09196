from secrets import token_urlsafe

from django.db import models
from django.urls import reverse

from sessions.models import Session


def new_secret() -> str:
    return token_urlsafe(18)


class RoomLink(models.Model):
    """Lets whoever has it join a room, until the host revokes it."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="link")
    secret = models.CharField(max_length=40, unique=True, default=new_secret)

    def __str__(self) -> str:
        return f"link to {self.session_id}"

    def get_absolute_url(self) -> str:
        return reverse("rooms:join", args=[self.secret])
