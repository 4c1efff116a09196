from django.db import models


class Habit(models.Model):
    """What has been seen of a model's chat template opening its thought. See `core.habits`."""

    origin = models.CharField(max_length=16)
    may_think = models.BooleanField()
    evidence = models.PositiveSmallIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["origin", "may_think"], name="one_habit")]

    def __str__(self) -> str:
        return f"habit of {self.origin}"
