from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Self, TypeVar
from uuid import UUID, uuid4

from django.contrib.contenttypes.fields import GenericForeignKey, GenericRelation
from django.contrib.contenttypes.models import ContentType
from django.db import models
from django.db.models import Exists, OuterRef, Q, Subquery
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from rpstudio.accounts.models import SitePolicy, User

C = TypeVar("C", bound="Creation")

#: All that an editor changes in a creation, as JSON. Drafts, revisions and copies are made of it.
Content = dict[str, Any]

#: Who may see a creation is no part of its content: hiding one cannot wait in a draft.
SHARING = ("visibility", "allow_reuse")

#: For a kind of creation, each kind that can be built from it, with the lookup that leads back.
USES: dict[type["Creation"], list[tuple[type["Creation"], str]]] = defaultdict(list)


class Visibility(models.TextChoices):
    PRIVATE = "private", _("Private: only me")
    UNLISTED = "unlisted", _("Unlisted: anyone with the link")
    PUBLIC = "public", _("Public: listed for everyone")


class Revision(models.Model):
    """A creation's content after one save. The newest is its draft, if it has `unpublished`."""

    kind = models.ForeignKey(ContentType, models.CASCADE, related_name="+")
    creation_id = models.UUIDField(db_index=True)
    creation = GenericForeignKey("kind", "creation_id")
    content = models.JSONField()
    #: The keys of `content` that differ from what other people get.
    unpublished = models.JSONField(default=list)
    size = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.creation_id} at {self.created_at}"


class CreationQuerySet(models.QuerySet[C]):
    def owned_by(self, user: User) -> Self:
        return self.filter(owner=user, trial_of=None)

    def open_to(self, user: User) -> Self:
        """What a person may chat with, given its address."""
        return self.filter(Q(owner=user) | ~Q(visibility=Visibility.PRIVATE))

    def listed_for(self, user: User) -> Self:
        return self.filter(Q(owner=user) | self._on_show(user), trial_of=None)

    def reusable_by(self, user: User) -> Self:
        """What a person may read the source of, duplicate, and build into their own work."""
        shared = self._on_show(user) & Q(allow_reuse=True)
        return self.filter(Q(owner=user) | shared, trial_of=None)

    def _on_show(self, user: User) -> Q:
        """What this person may come across of other people's work."""
        reviewed = Q(is_approved=True) | Q(owner=None)
        reviewed |= ~Q(Exists(SitePolicy.objects.filter(require_review=True)))
        return Q(visibility=Visibility.PUBLIC) & reviewed & ~Q(owner__is_active=False)

    def reviewable(self) -> Self:
        """Private work is not for staff to read, unless they took it down."""
        return self.exclude(visibility=Visibility.PRIVATE, taken_down_at=None)

    def with_unpublished(self) -> Self:
        """Each row gets the keys that wait in its draft, as `unpublished`."""
        newest = Revision.objects.filter(creation_id=OuterRef("pk")).values("unpublished")[:1]
        return self.annotate(unpublished=Subquery(newest))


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
    #: It counts where the site reviews before listing, until anything in it changes.
    is_approved = models.BooleanField(_("approved"), default=False, editable=False)
    taken_down_at = models.DateTimeField(_("taken down"), null=True, editable=False)
    takedown_reason = models.TextField(_("reason"), blank=True, editable=False)
    #: Raised by every save. Whatever is compiled from the row is cached under this number.
    revision = models.PositiveIntegerField(default=0, editable=False)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    updated_at = models.DateTimeField(_("changed"), auto_now=True)
    #: Set on the hidden copy in which a creator chats with a draft.
    trial_of = models.OneToOneField(
        "self", models.CASCADE, null=True, editable=False, related_name="+"
    )
    trial_of_id: UUID | None
    history = GenericRelation(Revision, "creation_id", "kind")

    objects = CreationQuerySet.as_manager()

    class Meta:
        abstract = True
        constraints = [
            models.CheckConstraint(
                condition=Q(taken_down_at=None) | Q(visibility=Visibility.PRIVATE),
                name="%(class)s_stays_down",
                violation_error_message=_("Staff took this down, so it cannot be shared again."),
            )
        ]

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        self.revision += 1
        if options.get("update_fields"):
            options["update_fields"] = {*options["update_fields"], "revision", "updated_at"}
        super().save(**options)

    @property
    def editor_url(self) -> str:
        page = f"studio:{self._meta.app_label}_{self._meta.model_name}_change"
        return reverse(page, args=[self.trial_of_id or self.pk])

    def is_reusable_by(self, user_id: int) -> bool:
        shared = self.visibility == Visibility.PUBLIC and self.allow_reuse
        return shared or self.owner_id == user_id

    @property
    def is_shared(self) -> bool:
        """Whether other people may be chatting with it, or with something built from it."""
        if self.visibility != Visibility.PRIVATE:
            return True
        # Another creator keeps what they built in while it was shared, in private work too.
        own = Q(visibility=Visibility.PRIVATE, owner=self.owner_id)
        return any(rows.exclude(own).exists() for rows in self.uses_of(self.pk))

    @property
    def is_taken_down(self) -> bool:
        return self.taken_down_at is not None

    def take_down(self, reason: str = "") -> None:
        """It stops working. Neither it nor a copy can be shared until staff `reinstate` it."""
        self._set_standing(
            taken_down_at=timezone.now(),
            takedown_reason=reason,
            visibility=Visibility.PRIVATE,
            is_approved=False,
        )

    def reinstate(self) -> None:
        """It stays private until its creator shares it again."""
        self._set_standing(taken_down_at=None, takedown_reason="")

    def _set_standing(self, **values: Any) -> None:
        for name, value in values.items():
            setattr(self, name, value)
        self.save(update_fields=list(values))
        type(self).objects.filter(trial_of=self).update(**values)

    @classmethod
    def uses_of(cls, pk: UUID) -> list[models.QuerySet[Any]]:
        """The creations that are built from this one, by kind."""
        return [kind.objects.filter(**{lookup: pk}) for kind, lookup in USES[cls]]

    def own_uses(self) -> list["Creation"]:
        """Its owner's creations that are built from it."""
        own = (rows.filter(owner=self.owner_id, trial_of=None) for rows in self.uses_of(self.pk))
        return [row for rows in own for row in rows.only("name", "trial_of").distinct()[:20]]

    @classmethod
    def content_columns(cls) -> list[str]:
        return [
            field.name
            for field in cls._meta.concrete_fields
            if field.editable
            and not (field.is_relation or field.name in SHARING)
            and not isinstance(field, models.FileField)
        ]

    def content(self) -> Content:
        """A model with related rows or files adds them here, and writes them in `adopt`."""
        return {name: getattr(self, name) for name in self.content_columns()}

    def documents(self) -> Iterable[tuple[str, str]]:
        """The title and text of whatever it holds that is too large to be part of its content."""
        return ()

    def wear(self, content: Content) -> None:
        """Take on the content's columns, in memory alone."""
        for name in content.keys() & self.content_columns():
            setattr(self, name, content[name])

    def adopt(self, content: Content) -> None:
        """Save the content. Call it through `revisions.save`, which knows about drafts."""
        self.wear(content)
        self.save()

    def blank_copy(self, owner: User) -> Self:
        """An unsaved private row, ready to adopt this one's content."""
        return type(self)(
            owner=owner, taken_down_at=self.taken_down_at, takedown_reason=self.takedown_reason
        )
