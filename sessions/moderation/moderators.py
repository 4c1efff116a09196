from typing import Any

from django.apps import AppConfig, apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission
from django.db.models import Q

GROUP = "Moderators"
_REVIEWING = ("view_persona", "change_persona", "view_chatgroup", "change_chatgroup")


def create_group(app_config: AppConfig, using: str, **details: Any) -> None:
    """It may moderate and review the gallery, and nothing else unless an owner says so."""
    # Django's own receiver, which makes the permissions, runs after this one.
    for app in (app_config, apps.get_app_config("characters")):
        create_permissions(app, verbosity=0, using=using)
    granted = Q(content_type__app_label=app_config.label) | Q(codename__in=_REVIEWING)
    permissions = Permission.objects.using(using).filter(granted)
    Group.objects.using(using).get_or_create(name=GROUP)[0].permissions.add(*permissions)
