from typing import Any, Self, TypeVar
from uuid import uuid4

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from rpstudio.accounts.models import User

C = TypeVar("C", bound="Creation")


class Visibility(models.TextChoices):
    PRIVATE = "private", _("Private: only me")
    UNLISTED = "unlisted", _("Unlisted: anyone with the link")
    PUBLIC = "public", _("Public: listed for everyone")


class CreationQuerySet(models.QuerySet[C]):
    def owned_by(self, user: User) -> Self:
        return self.filter(owner=user)

    def open_to(self, user: User) -> Self:
        """What a person may chat with, given its address."""
        return self.filter(Q(owner=user) | ~Q(visibility=Visibility.PRIVATE))

    def listed_for(self, user: User) -> Self:
        return self.filter(Q(owner=user) | Q(visibility=Visibility.PUBLIC))

    def reusable_by(self, user: User) -> Self:
        """What a person may read the source of, duplicate, and build into their own work."""
        return self.filter(Q(owner=user) | Q(visibility=Visibility.PUBLIC, allow_reuse=True))


class Creation(models.Model):
    """Something made in the studio. Its id is random, because an unlisted one hides behind it."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    #: Empty for the starters that ship with the site.
    owner = models.ForeignKey(User, models.CASCADE, null=True, editable=False, related_name="+")
    name = models.CharField(_("name"), max_length=200)
    visibility = models.CharField(
        _("visibility"), max_length=10, choices=Visibility, default=Visibility.PRIVATE
    )
    allow_reuse = models.BooleanField(
        _("let others reuse it"),
        default=False,
        help_text=_("Once it is public, other creators may read its source and build on it."),
    )
    #: Raised by every save. Whatever is compiled from the row is cached under this number.
    revision = models.PositiveIntegerField(default=0, editable=False)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    updated_at = models.DateTimeField(_("changed"), auto_now=True)

    objects = CreationQuerySet.as_manager()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    def is_reusable_by(self, user_id: int) -> bool:
        shared = self.visibility == Visibility.PUBLIC and self.allow_reuse
        return shared or self.owner_id == user_id

    def save(self, **options: Any) -> None:
        self.revision += 1
        if options.get("update_fields"):
            options["update_fields"] = {*options["update_fields"], "revision", "updated_at"}
        super().save(**options)
