"""Access that ends: a sign-out, a revoked token, a suspension, a deleted account."""

from typing import Any

from django.contrib.auth.signals import user_logged_out
from django.db import transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import Signal, receiver

from rpstudio.accounts.models import ApiToken, User
from rpstudio.problems import Problem, Refused, gettext_noop
from rpstudio.realtime import publish

#: `user` is about to be deleted, in this transaction. Undo what a cascade would leave behind.
account_closing = Signal()


def sockets_of(user_id: int) -> str:
    """The channel-layer group that each of a person's sockets joins."""
    return f"user.{user_id}"


def hang_up(user_id: int) -> None:
    """Close a person's sockets. Those that are still entitled connect again."""
    publish(sockets_of(user_id), {"type": "hang_up"})


def is_last_owner(user: User) -> bool:
    owners = User.objects.filter(is_superuser=True, is_active=True)
    return user.is_superuser and not owners.exclude(pk=user.pk).exists()


@transaction.atomic
def close_account(user: User) -> None:
    if is_last_owner(user):
        wording = gettext_noop("This is the site's only owner. Make somebody else an owner first.")
        raise Refused(Problem("account.last-owner", wording))
    account_closing.send(User, user=user)
    hang_up(user.pk)
    user.delete()


@receiver(user_logged_out)
def _signed_out(user: User | None, **details: Any) -> None:
    if user:
        hang_up(user.pk)


@receiver(post_delete, sender=ApiToken)
def _token_revoked(instance: ApiToken, **details: Any) -> None:
    hang_up(instance.user_id)


@receiver(post_save, sender=User)
def _account_changed(
    instance: User, created: bool, update_fields: frozenset[str] | None, **details: Any
) -> None:
    if not created and (update_fields is None or update_fields & {"password", "is_active"}):
        hang_up(instance.pk)
