"""What personas and groups have in common."""

from pathlib import PurePath
from uuid import uuid4

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from chatsettings.models import ChatSetting
from rpstudio.studio.models import Creation


def picture_path(row: models.Model, filename: str) -> str:
    """A new name for every upload, so that a browser may keep a picture for good."""
    return f"pictures/{uuid4().hex}{PurePath(filename).suffix.lower()}"


class Rating(models.TextChoices):
    GENERAL = "general", _("General")
    MATURE = "mature", _("Mature")


class Playable(Creation):
    """Something that the gallery shows and a chat starts from."""

    tagline = models.CharField(
        _("tagline"), max_length=200, blank=True, help_text=_("One line for the gallery.")
    )
    about = models.TextField(
        _("about"), blank=True, help_text=_("Notes for people. The model never reads them.")
    )
    tags = models.CharField(
        _("tags"), max_length=1000, blank=True, help_text=_("Separate them with commas.")
    )
    avatar = models.ImageField(_("picture"), upload_to=picture_path, blank=True)
    rating = models.CharField(_("rating"), max_length=10, choices=Rating, default=Rating.GENERAL)
    model = models.CharField(
        _("model"), max_length=200, blank=True, help_text=_("Leave it empty to use the site's own.")
    )
    scene = models.JSONField(_("behaviour"), default=dict, blank=True)

    class Meta:
        abstract = True

    def get_absolute_url(self) -> str:
        return reverse(f"characters:{self._meta.model_name}", args=[self.pk])

    @property
    def avatar_url(self) -> str:
        if not self.avatar:
            return ""
        name = PurePath(str(self.avatar.name)).name
        return reverse(f"characters:{self._meta.model_name}-avatar", args=[self.pk, name])

    @property
    def tag_list(self) -> list[str]:
        return [tag.strip() for tag in self.tags.replace("，", ",").split(",") if tag.strip()]


class Mount(models.Model):
    """A chat setting's place in an ordered list."""

    setting = models.ForeignKey(
        ChatSetting, models.CASCADE, related_name="%(class)ss", verbose_name=_("chat setting")
    )
    position = models.PositiveIntegerField(default=0)

    class Meta:
        abstract = True
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return str(self.setting)


class SiteScene(models.Model):
    """The one row of behaviour options that lies beneath every persona's, group's and chat's."""

    scene = models.JSONField(_("behaviour"), default=dict, blank=True)

    class Meta:
        verbose_name = verbose_name_plural = _("site-wide behaviour")

    def __str__(self) -> str:
        return str(self._meta.verbose_name)
