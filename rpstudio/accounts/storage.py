"""Each account's storage quota.

Nothing needs to report a deletion: charges for rows that are gone are dropped whenever they could
matter, which is before a refusal and before the total is shown.
"""

from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.db.models import Model, QuerySet, Sum

from rpstudio.accounts.models import Holding, SitePolicy, User
from rpstudio.compiled import compiled
from rpstudio.problems import Problem, Refused, gettext_noop

MB = 1024 * 1024
_BATCH = 500


def quota(user: User) -> int | None:
    if user.is_exempt:
        return None
    if user.storage_mb is not None:
        return MB * user.storage_mb
    return MB * (_policies() or [SitePolicy()])[0].storage_mb


def used(user: User) -> int:
    _drop_stale_charges(user)
    return _charged(user)


def require_room(user: User, size: int) -> None:
    """For a form, which must refuse before it saves."""
    limit = quota(user)
    if limit is not None and _charged(user) + size > limit and used(user) + size > limit:
        wording = gettext_noop(
            "This would take you past your %(limit)s MB of storage. "
            "Delete some pictures, documents or chats first."
        )
        raise Refused(Problem("storage.full", wording, {"limit": limit // MB}))


@transaction.atomic
def charge_storage(user: User, row: Model, size: int) -> None:
    """Set what a saved row takes in all, or refuse. Call it in the transaction that saves it."""
    # Uploads that arrive together take turns here, so that they cannot all fit in the same room.
    _lock(user.pk)
    kind = ContentType.objects.get_for_model(row)
    [holding] = _holdings(kind.pk, str(row.pk)) or [Holding(kind=kind, row=str(row.pk), size=0)]
    if size > holding.size:
        require_room(user, size - holding.size)
    holding.owner, holding.size = user, size
    holding.save()


def _charged(user: User) -> int:
    return sum(total for (total,) in _totals(user.pk))


# An import charges for hundreds of rows, and writing these queries took longer than running them.


@compiled
def _lock(user: int) -> QuerySet[User, tuple[int]]:
    return User.objects.select_for_update(no_key=True).filter(pk=user).values_list("pk")


@compiled
def _holdings(kind: int, row: str) -> QuerySet[Holding]:
    return Holding.objects.filter(kind=kind, row=row)


@compiled
def _totals(user: int) -> QuerySet[Holding, tuple[int]]:
    own = Holding.objects.filter(owner=user).values("owner")
    return own.annotate(total=Sum("size")).values_list("total")


@compiled
def _policies() -> QuerySet[SitePolicy]:
    return SitePolicy.objects.order_by("pk")[:1]


def _drop_stale_charges(user: User) -> None:
    for kind_id in user.holdings.values_list("kind", flat=True).distinct():
        kind, holdings = ContentType.objects.get_for_id(kind_id), user.holdings.filter(kind=kind_id)
        rows = list(holdings.values_list("row", flat=True))
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            kept = kind.get_all_objects_for_this_type(pk__in=batch).values_list("pk", flat=True)
            holdings.filter(row__in={*batch} - {*map(str, kept)}).delete()
