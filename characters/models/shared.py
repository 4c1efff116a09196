"""What personas and groups have in common."""

from pathlib import PurePath
from typing import Any, Self

from django.db import models
from django.db.models import Exists, Q
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django_cleanup.cache import CACHE_NAME

from characters.models.attachments import ATTACHMENTS
from characters.models.uploads import picture_path, show_picture
from chatsettings.models import ChatSetting
from rpstudio.accounts.models import SitePolicy, User
from rpstudio.studio.models import Content, Creation, CreationQuerySet, Visibility


class Rating(models.TextChoices):
    GENERAL = "general", _("General")
    MATURE = "mature", _("Mature")


def rated_mature(prefix: str = "") -> Q:
    """The staff's rating counts where they have given one, and else the creator's."""
    own, staff = f"{prefix}rating", f"{prefix}staff_rating"
    return Q(**{staff: Rating.MATURE}) | Q(**{staff: "", own: Rating.MATURE})


class PlayableQuerySet(CreationQuerySet[Any]):
    def known_to(self, user: User) -> Self:
        """What has a page for this person, if only one that asks their age."""
        return super().open_to(user).exclude(self.model.silenced_ones())

    def open_to(self, user: User) -> Self:
        rows = self.known_to(user)
        if user.age_confirmed_at:
            return rows
        return rows.filter(Q(owner=user) | ~self.model.mature_ones())

    def listed_for(self, user: User) -> Self:
        return super().listed_for(user).exclude(self.model.silenced_ones())

    def reusable_by(self, user: User) -> Self:
        # The cast of a starter group is unlisted, and a copy of the group needs it.
        shared = self._on_show(user) | Q(owner=None, visibility=Visibility.UNLISTED)
        return self.filter(Q(owner=user) | shared & Q(allow_reuse=True), trial_of=None)

    def _on_show(self, user: User) -> Q:
        suitable = ~self.model.mature_ones()
        if user.age_confirmed_at:
            suitable |= Q(Exists(SitePolicy.objects.filter(allow_mature=True)))
        return super()._on_show(user) & suitable & ~self.model.silenced_ones()


class Playable(Creation):
    """Something that the gallery shows and a chat starts from."""

    tagline = models.CharField(
        _("tagline"), max_length=200, blank=True, help_text=_("One line for the gallery.")
    )
    about = models.TextField(
        _("introduction"), blank=True, help_text=_("Notes for people. The model never reads them.")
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
    #: Keys of its source that mean nothing here.
    extras = models.JSONField(default=dict, blank=True)

    staff_rating = models.CharField(
        _("staff's rating"), max_length=10, choices=Rating, blank=True, editable=False
    )

    objects = PlayableQuerySet.as_manager()  # type: ignore[misc]

    class Meta(Creation.Meta):
        abstract = True

    def get_absolute_url(self) -> str:
        return reverse(f"characters:{self._meta.model_name}", args=[self.pk])

    @classmethod
    def from_db(cls, *args: Any, **kwargs: Any) -> Self:
        row = super().from_db(*args, **kwargs)
        # django-cleanup's note of the picture points back at the row, which would then stay in
        # memory until a full collection. Every turn loads such rows. A save reads the note anew.
        if vars(row).get(CACHE_NAME):
            del vars(row)[CACHE_NAME]
            vars(row)["avatar"] = row.avatar.name
        return row

    @property
    def avatar_url(self) -> str:
        # Not through `self.avatar`: see `from_db`.
        if not (name := PurePath(str(vars(self)["avatar"] or "")).name):
            return ""
        return reverse(f"characters:{self._meta.model_name}-avatar", args=[self.pk, name])

    @property
    def tag_list(self) -> list[str]:
        return [tag.strip() for tag in self.tags.replace("，", ",").split(",") if tag.strip()]

    # The public gallery

    @classmethod
    def mature_ones(cls) -> Q:
        return rated_mature()

    @property
    def is_mature(self) -> bool:
        return type(self).objects.filter(self.mature_ones(), pk=self.pk).exists()

    def asks_age_of(self, user: User) -> bool:
        return not user.age_confirmed_at and self.owner_id != user.pk and self.is_mature

    @classmethod
    def silenced_ones(cls) -> Q:
        """The database's side of `is_silenced`."""
        return Q(taken_down_at__isnull=False)

    @property
    def is_silenced(self) -> bool:
        """Whether staff took down it, or a part that it cannot speak without."""
        return self.is_taken_down

    def rate(self, staff_rating: str) -> None:
        self._set_standing(staff_rating=staff_rating)

    # The studio

    def content(self) -> Content:
        attached = {key: each.ids(self) for key, each in ATTACHMENTS[type(self)].items()}
        return {**super().content(), "picture": self.avatar.name or "", **attached}

    def adopt(self, content: Content) -> None:
        super().adopt(content)
        show_picture(self, "avatar", content["picture"], self.owner)
        for key, attachment in ATTACHMENTS[type(self)].items():
            attachment.replace(self, content[key])

    def blank_copy(self, owner: User) -> Self:
        copy = super().blank_copy(owner)
        copy.staff_rating = self.staff_rating
        return copy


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

    @classmethod
    def layer(cls) -> dict[str, Any] | None:
        return cls.objects.values_list("scene", flat=True).first()
