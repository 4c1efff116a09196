from django.contrib.contenttypes.models import ContentType
from django.db import models

from rpstudio.accounts.models.people import User


class Holding(models.Model):
    """The bytes that one row of any model takes from its owner's storage quota."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="holdings")
    kind = models.ForeignKey(ContentType, models.CASCADE, related_name="+", db_index=False)
    row = models.CharField(max_length=64)
    size = models.PositiveBigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "row"], name="charged_once")]

    def __str__(self) -> str:
        return f"{self.size} bytes"
