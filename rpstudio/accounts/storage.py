"""Each account's storage quota.

Nothing needs to report a deletion: charges for rows that are gone are dropped whenever they could
matter, which is before a refusal and before the total is shown.
"""

from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.db.models import Model, Sum

from rpstudio.accounts.models import Holding, SitePolicy, User
from rpstudio.problems import Problem, Refused, gettext_noop

MB = 1024 * 1024
_BATCH = 500


def quota(user: User) -> int | None:
    if user.is_exempt:
        return None
    return MB * (SitePolicy.current().storage_mb if user.storage_mb is None else user.storage_mb)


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
    User.objects.select_for_update(no_key=True).get(pk=user.pk)
    kind = ContentType.objects.get_for_model(row)
    holding = Holding.objects.filter(kind=kind, row=str(row.pk)).first()
    holding = holding or Holding(kind=kind, row=str(row.pk), size=0)
    if size > holding.size:
        require_room(user, size - holding.size)
    holding.owner, holding.size = user, size
    holding.save()


def _charged(user: User) -> int:
    return user.holdings.aggregate(total=Sum("size", default=0))["total"]


def _drop_stale_charges(user: User) -> None:
    for kind_id in user.holdings.values_list("kind", flat=True).distinct():
        kind, holdings = ContentType.objects.get_for_id(kind_id), user.holdings.filter(kind=kind_id)
        rows = list(holdings.values_list("row", flat=True))
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            kept = kind.get_all_objects_for_this_type(pk__in=batch).values_list("pk", flat=True)
            holdings.filter(row__in={*batch} - {*map(str, kept)}).delete()
