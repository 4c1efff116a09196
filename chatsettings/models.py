from collections.abc import Collection
from typing import Any, Self

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from chatsettings.core.documents import parse_setting
from rpstudio.problems import Refused
from rpstudio.studio.models import Creation


class ChatSetting(Creation):
    """State fields, message rules and prompt injections, to mount on a persona or a group."""

    #: The whole source as it was written, keys that we do not know included.
    document = models.JSONField(_("source"), default=dict, blank=True)
    #: Scripts from the bench, each with a `name` and what it expects. Every save plays them.
    rehearsals = models.JSONField(_("saved rehearsals"), default=list, blank=True)

    #: The name that the row and its document last agreed on.
    _agreed_name: str | None = ""

    class Meta(Creation.Meta):
        verbose_name = _("chat setting")
        verbose_name_plural = _("chat settings")

    def save(self, **options: Any) -> None:
        self._agree_on_name()
        if {"name", "document"}.intersection(options.get("update_fields") or ()):
            options["update_fields"] = {*options["update_fields"], "name", "document"}
        super().save(**options)

    @classmethod
    def from_db(cls, *args: Any, **kwargs: Any) -> Self:
        setting = super().from_db(*args, **kwargs)
        setting._agreed_name = setting.__dict__.get("name")
        return setting

    def clean_fields(self, exclude: Collection[str] | None = None) -> None:
        self._agree_on_name()
        super().clean_fields(exclude)

    def clean(self) -> None:
        self._agree_on_name()
        try:
            parse_setting(self.document)
        except Refused as refusal:
            raise ValidationError(
                [
                    ValidationError(f"{p.message(gettext)} ({p.path or 'JSON'})", code=p.code)
                    for p in refusal.problems
                    if p.severity == "error"
                ]
            ) from None

    def _agree_on_name(self) -> None:
        """The name is both a column and a key of the document. Whichever was changed counts."""
        if not isinstance(self.document, dict):
            return
        document = self.document or {"version": 1}
        renamed = self.name and self._agreed_name not in (None, self.name)
        if not renamed and document.get("name"):
            self.name = str(document["name"])
        self.document = {**document, "name": self.name}
        self._agreed_name = self.name


class Edition(models.Model):
    """The fields and rules that some chats had at one time. It outlives their settings."""

    #: `Rulebook.edition`, so that all those chats share one row.
    id = models.CharField(primary_key=True, max_length=32)
    #: Each setting's id and document, in mount order.
    settings = models.JSONField()
    kept_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.id
