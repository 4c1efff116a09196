from collections.abc import Iterable
from typing import Any

from django.db import models
from django.db.models import F
from django.utils.translation import gettext_lazy as _

from characters.models import ChatGroup, Persona
from characters.models.attachments import attach_in_order
from rpstudio.fulltext.index import Indexed
from rpstudio.studio.models import USES, Content, Creation

#: A longer document becomes several entries, each small enough to edit in a browser.
MAX_ENTRY_CHARACTERS = 100_000


class KnowledgeBase(Creation):
    """Reference text that personas look things up in. Its revision rises with its entries'."""

    #: Keys of its source that mean nothing here.
    extras = models.JSONField(default=dict, blank=True)

    class Meta:
        verbose_name = _("knowledge base")
        verbose_name_plural = _("knowledge bases")

    def save(self, **options: Any) -> None:
        is_new = self._state.adding
        super().save(**options)
        if is_new:  # Its history starts with the empty base.
            self.history.create(content=self.content() | {"entries": {}}, size=0)

    def documents(self) -> Iterable[tuple[str, str]]:
        return self.entries.values_list("title", "text").iterator(chunk_size=50)

    @property
    def scope(self) -> str:
        """Short, since it is stored with every term. Results are filtered by the whole id."""
        return self.pk.hex[:8]


class KnowledgeEntry(models.Model):
    PARTS = ("title", "text", "extras")

    base = models.ForeignKey(
        KnowledgeBase, models.CASCADE, related_name="entries", verbose_name=_("knowledge base")
    )
    title = models.CharField(_("title"), max_length=200)
    text = models.TextField(_("text"), max_length=MAX_ENTRY_CHARACTERS)
    extras = models.JSONField(default=dict, blank=True)

    class Meta:
        verbose_name = _("knowledge entry")
        verbose_name_plural = _("knowledge entries")
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.title

    def content(self) -> Content:
        return {part: getattr(self, part) for part in self.PARTS}

    def as_source(self) -> Content:
        return {"title": self.title, "text": self.text, **self.extras}


class Passage(Indexed):
    """A few paragraphs of an entry: what a search finds."""

    entry = models.ForeignKey(KnowledgeEntry, models.CASCADE, related_name="passages")
    #: The entry's title, and the Markdown heading that the passage is under.
    heading = models.TextField()
    text = models.TextField()

    def __str__(self) -> str:
        return self.heading


class KnowledgeMount(models.Model):
    persona = models.ForeignKey(Persona, models.CASCADE, related_name="knowledge_mounts")
    base = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="mounts")
    position = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["position", "pk"]
        constraints = [models.UniqueConstraint(fields=["persona", "base"], name="known_once")]

    def __str__(self) -> str:
        return str(self.base)

    def save(self, **options: Any) -> None:
        super().save(**options)
        # That a persona has no knowledge is cached under its revision.
        Persona.objects.filter(pk=self.persona_id).update(revision=F("revision") + 1)


attach_in_order(Persona, "knowledge", _("Knowledge bases"), KnowledgeMount, "persona", "base")
USES[KnowledgeBase] += [
    (Persona, "knowledge_mounts__base"),
    (ChatGroup, "personas__knowledge_mounts__base"),
]
