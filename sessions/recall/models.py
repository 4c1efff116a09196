from django.db import models

from rpstudio.fulltext.index import Indexed
from sessions.models import Entry, Session


class Shelf(models.Model):
    """The index of one view of a chat. All whom the rules treat alike share one."""

    #: Emptying a long shelf takes seconds, so it is let go of here and swept up in the background.
    session = models.ForeignKey(Session, models.SET_NULL, "+", null=True, db_index=False)
    #: A digest of whatever decides how messages read. Empty where they read as they were written.
    view = models.CharField(max_length=40, blank=True)
    #: It holds every change up to this revision of the session.
    revision = models.IntegerField(default=-1)
    #: The last place in use.
    size = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "view"], name="one_shelf_a_view")]

    def __str__(self) -> str:
        return f"{self.session_id}: {self.view}"


class IndexedMessage(Indexed):
    shelf = models.ForeignKey(Shelf, models.CASCADE, related_name="messages", db_index=False)
    entry = models.ForeignKey(Entry, models.DO_NOTHING, "+", db_constraint=False)
    seq = models.PositiveIntegerField()
    #: Counts shown messages alone, so that neighbours are one apart.
    place = models.PositiveIntegerField()
    #: The entry's, when it was read.
    revision = models.PositiveIntegerField()
    terms = models.TextField()  # Named again, to stay the last column.

    PLACE, POSITION = "place", "seq"

    class Meta:
        constraints = [models.UniqueConstraint(fields=["shelf", "seq"], name="indexed_once")]
        indexes = [models.Index(fields=["shelf", "place"], name="places")]

    def __str__(self) -> str:
        return f"{self.shelf_id} #{self.seq}"
